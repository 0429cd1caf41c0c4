/** Finds the `zelda-lsp` program: the configured one, the one on PATH, or the extension's own. */

import { isAbsolute, resolve } from "node:path";
import { type ExtensionContext, workspace } from "vscode";

import type { Attempt } from "./install/attempt";
import { ownServer } from "./install/ownServer";
import { expandHome, findOnPath, isProgram } from "./install/programs";
import { WITH_CODEX } from "./install/wheel";
import { ZeldaError } from "./protocol";

export async function locateServer(attempt: Attempt): Promise<string> {
  return fromSetting() ?? findOnPath("zelda-lsp")[0] ?? (await ownServer(attempt));
}

/** Have the extension's own environment include Codex from the next start of the server on. */
export async function wantCodex(context: ExtensionContext): Promise<void> {
  const theirs = fromSetting() ?? findOnPath("zelda-lsp")[0];
  if (theirs) {
    throw new ZeldaError(
      "SERVER_NOT_FOUND",
      `The extension did not install ${theirs}, and leaves it alone`,
      "Install that Zelda again with its extra `codex`, then restart the server.",
    );
  }
  await context.globalState.update(WITH_CODEX, true);
}

function fromSetting(): string | undefined {
  // package.json restricts this setting: VS Code leaves out an untrusted workspace's value.
  const configured = workspace.getConfiguration("zelda").get<string>("serverPath");
  if (!configured) {
    return undefined;
  }
  // The user's own relative path, too, would name a program that the workspace supplies.
  const folder = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  const path = folder ? resolve(folder, expandHome(configured)) : expandHome(configured);
  if (!isAbsolute(path)) {
    return undefined;
  }
  if (!isProgram(path)) {
    throw new ZeldaError(
      "SERVER_NOT_FOUND",
      `The setting zelda.serverPath does not name a program: ${path}`,
      "Set it to the path of zelda-lsp, or clear it to let Zelda find or install one.",
    );
  }
  return path;
}
