/** Finds the window's projects. The server says what is in them. */

import { Uri, window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import { describeProject, explain, type Project, ZeldaError } from "./protocol";

export const PROJECT_FILES = "**/{zelda.config,zelda}.{yaml,yml}";

export async function findProjectFiles(limit?: number): Promise<Uri[]> {
  return workspace.findFiles(PROJECT_FILES, "**/{node_modules,.venv,.git,.zelda}/**", limit);
}

/** Give at least one project, the active file's first. A broken one does not hide the others. */
export async function findProjects(client: LanguageClient): Promise<Project[]> {
  // The active file and the open folders may lie in a project whose file is above the workspace.
  const places = [
    ...(window.activeTextEditor ? [window.activeTextEditor.document.uri] : []),
    ...(workspace.workspaceFolders ?? []).map((folder) => folder.uri),
    ...(await findProjectFiles()).sort((a, b) => a.path.localeCompare(b.path)),
  ].filter((uri) => uri.scheme === "file");
  const answers = await Promise.allSettled(
    places.map((uri) => describeProject(client, uri.toString())),
  );

  const projects = new Map<string, Project>();
  const errors: unknown[] = [];
  for (const answer of answers) {
    if (answer.status === "fulfilled") {
      projects.set(answer.value.uri, answer.value);
    } else if (explain(answer.reason).code !== "CONFIG_NOT_FOUND") {
      errors.push(answer.reason);
    }
  }
  if (projects.size > 0) {
    return [...projects.values()];
  }
  throw errors.length > 0
    ? errors[0]
    : new ZeldaError(
        "CONFIG_NOT_FOUND",
        "This workspace has no zelda.config.yaml",
        "Run 'zelda init' in your project's folder.",
      );
}

/** Compare paths, not URIs: Python and VS Code escape different characters. */
export function isActiveFile(uri: string): boolean {
  return Uri.parse(uri).fsPath === window.activeTextEditor?.document.uri.fsPath;
}
