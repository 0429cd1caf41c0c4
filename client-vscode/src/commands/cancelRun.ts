import { window } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import { notify, pick } from "../display";
import { findProjects } from "../projects";
import { execute } from "../protocol";

/** Cancel the run in progress, wherever it was started. With several, ask which. */
export async function cancelRun(client: LanguageClient): Promise<void> {
  const runs = (await findProjects(client)).flatMap((project) =>
    project.activeRuns.map((runId) => ({
      label: runId,
      description: project.name,
      uri: project.uri,
    })),
  );
  if (runs.length === 0) {
    void notify("info", "No run is in progress.");
    return;
  }
  const run = runs.length === 1 ? runs[0] : await pick("Choose a run to cancel", runs);
  if (run) {
    await execute(client, "cancelRun", { uri: run.uri, runId: run.label });
    // The server announces the end only of runs that it follows, which a terminal's are not.
    window.setStatusBarMessage(`Zelda: cancelled ${run.label}`, 5000);
  }
}
