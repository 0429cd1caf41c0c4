/** The little that the client knows of files. */

import { Uri, workspace } from "vscode";

import { ZeldaError } from "./protocol";

export const PROJECT_FILES = "**/{zelda.config,zelda}.{yaml,yml}";

export async function hasProjectFile(): Promise<boolean> {
  const found = await workspace.findFiles(PROJECT_FILES, "**/{node_modules,.venv,.git}/**", 1);
  return found.length > 0;
}

/** Compare paths, not URIs: Python and VS Code escape different characters. */
export function holds(place: string, file: Uri | undefined): boolean {
  const spelt = (uri: Uri) => `${Uri.file(uri.fsPath).path}/`;
  return file?.scheme === "file" && spelt(file).startsWith(spelt(Uri.parse(place)));
}

/** Zelda works on the files on disk, so an unsaved edit would silently go untested. */
export async function saveFiles(): Promise<void> {
  await workspace.saveAll(false);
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
