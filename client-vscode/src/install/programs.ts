/** Finds programs on disk, and none that an untrusted workspace supplies. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { Uri, workspace } from "vscode";

export const WINDOWS = process.platform === "win32";

export function programIn(folder: string, name: string): string {
  return join(folder, WINDOWS && !name.endsWith(".exe") ? `${name}.exe` : name);
}

/** Give every program of this name, in the order of PATH. */
export function findOnPath(name: string): string[] {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => programIn(folder, name))
    .filter((path) => workspace.isTrusted || !workspace.getWorkspaceFolder(Uri.file(path)))
    .filter(isProgram);
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=[/\\])/, homedir);
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
