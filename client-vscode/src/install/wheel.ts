/** Describes the wheel that the extension carries. */

import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type ExtensionContext, workspace } from "vscode";

import { ZeldaError } from "../protocol";

/** Codex is several hundred megabytes, so it is installed only once a project has needed it. */
export const WITH_CODEX = "withCodex";

export interface Wheel {
  /** pip always gets a path. On a registry, Zelda's names would give a stranger's package. */
  requirement: string;
  /** This differs whenever the requirement would install something else. */
  key: string;
}

export async function findWheel(context: ExtensionContext): Promise<Wheel> {
  const folder = context.asAbsolutePath("dist");
  const name = (await readdir(folder).catch(() => [])).find((file) => file.endsWith(".whl"));
  if (!name) {
    throw new ZeldaError(
      "SERVER_NOT_FOUND",
      "zelda-lsp is not on PATH, and this copy of the extension does not carry it",
      "Install the extension again, or set zelda.serverPath to the path of zelda-lsp.",
    );
  }
  const path = join(folder, name);
  const wanted = [
    ...(workspace.getConfiguration("zelda").get<string>("scheduler") ? ["cluster"] : []),
    ...(context.globalState.get(WITH_CODEX) ? ["codex"] : []),
  ];
  const extras = wanted.length > 0 ? `[${wanted.join(",")}]` : "";
  const hash = createHash("sha256")
    .update(await readFile(path))
    .update(extras);
  // The name is short, because Windows limits a path to 260 characters.
  return { requirement: path + extras, key: hash.digest("hex").slice(0, 10) };
}
