/** Finds the `zelda-lsp` program. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { workspace } from "vscode";

import { ZeldaError } from "./protocol";

const PROGRAM = process.platform === "win32" ? "zelda-lsp.exe" : "zelda-lsp";

export function locateServer(): string {
  // package.json restricts this setting: VS Code leaves out an untrusted workspace's value.
  const configured = workspace.getConfiguration("zelda").get<string>("serverPath");
  return configured ? fromSetting(configured) : fromPath();
}

function fromSetting(configured: string): string {
  // The user's own relative path, too, would name a program that the workspace supplies.
  const folder = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  const expanded = configured.replace(/^~(?=[/\\])/, homedir);
  const path = folder ? resolve(folder, expanded) : expanded;
  if (!isAbsolute(path)) {
    return fromPath();
  }
  if (!isProgram(path)) {
    throw new ZeldaError(
      "SERVER_NOT_FOUND",
      `The setting zelda.serverPath does not name a program: ${path}`,
      "Set it to the path of zelda-lsp, or clear it to look on PATH.",
    );
  }
  return path;
}

function fromPath(): string {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, PROGRAM))
    .find(isProgram);
  if (!found) {
    throw new ZeldaError(
      "SERVER_NOT_FOUND",
      "Zelda's language server, zelda-lsp, is not on PATH",
      "Run 'pip install .' in a clone of Zelda, then set zelda.serverPath to the zelda-lsp that it installs.",
    );
  }
  return found;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
