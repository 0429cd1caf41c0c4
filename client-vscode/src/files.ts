/** Finds, compares and saves files. */

import { Uri, workspace } from "vscode";

import { pick } from "./display";
import { ZeldaError } from "./protocol";

export const PROJECT_FILES = "**/{zelda.config,zelda}.{yaml,yml}";
/** Opening one of these starts the server, even where there is no project. */
export const SETUP_FILES = [
  "**/{CLAUDE.md,CLAUDE.local.md,AGENTS.md,AGENTS.override.md,.mcp.json}",
  "**/{.agents,.codex}/**/*.md",
  "**/.codex/**/*.toml",
  "**/.claude/**/*.{md,mdc}",
  "**/.claude/{settings.json,settings.local.json}",
];

export async function hasProjectFile(): Promise<boolean> {
  const found = await workspace.findFiles(PROJECT_FILES, "**/{node_modules,.venv,.git}/**", 1);
  return found.length > 0;
}

/** Ask only if the window has several folders. */
export async function chooseFolder(): Promise<Uri | undefined> {
  const folders = (workspace.workspaceFolders ?? []).map(({ name, uri }) => ({ label: name, uri }));
  if (folders.length === 0) {
    throw new ZeldaError("NO_FOLDER", "No folder is open", "Open your project's folder first.");
  }
  return (folders.length === 1 ? folders[0] : await pick("Choose a folder", folders))?.uri;
}

/** Compare paths, not URIs: Python and VS Code escape different characters. */
export function holds(place: string, file: Uri | undefined): boolean {
  const spelt = (uri: Uri) => `${Uri.file(uri.fsPath).path}/`;
  return file?.scheme === "file" && spelt(file).startsWith(spelt(Uri.parse(place)));
}

let saving: PromiseLike<unknown> = Promise.resolve();

/** Zelda works on the files on disk, so an unsaved edit would silently go untested. */
export async function saveFiles(): Promise<void> {
  // After a double click, a second save would end before the first, and find the file unsaved.
  const save = () => workspace.saveAll(false);
  await (saving = saving.then(save, save));
  const unsaved = workspace.textDocuments.find(
    ({ isDirty, uri }) => isDirty && uri.scheme === "file",
  );
  if (unsaved) {
    throw new ZeldaError(
      "FILE_ACCESS_FAILED",
      `${workspace.asRelativePath(unsaved.uri)} could not be saved`,
      "Save or revert it, then try again.",
    );
  }
}
