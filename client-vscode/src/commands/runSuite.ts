import { window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import { pick } from "../display";
import { findProjects, isActiveFile } from "../projects";
import { execute, ZeldaError } from "../protocol";

/** Start the suite that the user picks. The server reports its progress and its result. */
export async function runSuite(client: LanguageClient): Promise<void> {
  await saveFiles();
  const projects = await findProjects(client);
  const choices = projects
    .flatMap((project) =>
      project.suites.map((suite) => ({
        label: suite.name,
        description: project.name,
        detail: suite.summary,
        suite,
        project,
      })),
    )
    .sort((a, b) => Number(isActiveFile(b.suite.uri)) - Number(isActiveFile(a.suite.uri)));
  if (choices.length === 0) {
    throw new ZeldaError(
      "SUITE_NOT_FOUND",
      "There is no suite to run",
      "Add zelda/test-<name>.yaml to the project, with a prompt and acceptanceCriteria.",
    );
  }
  const choice = await pick("Choose a suite to run", choices);
  if (choice) {
    const started = execute(client, "run", {
      uri: choice.project.uri,
      suites: [choice.suite.name],
    });
    // Progress begins with the run, and looking for a runtime can take seconds before that.
    window.setStatusBarMessage("$(sync~spin) Zelda: preparing the run", started);
    await started;
  }
}

/** A run copies the files on disk, so an unsaved edit would silently go untested. */
export async function saveFiles(): Promise<void> {
  await workspace.saveAll(false);
  const unsaved = workspace.textDocuments.find(
    ({ isDirty, uri }) => isDirty && uri.scheme === "file",
  );
  if (unsaved) {
    throw new ZeldaError(
      "FILE_ACCESS_FAILED",
      `${workspace.asRelativePath(unsaved.uri)} could not be saved`,
      "Save or revert it, then run the suite again.",
    );
  }
}
