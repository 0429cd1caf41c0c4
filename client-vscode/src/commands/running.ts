/** These commands start and stop runs. The server reports their results. */

import { commands, Uri, window } from "vscode";

import { enterTrials, notify, pick } from "../display";
import { holds, saveFiles } from "../files";
import { ZeldaError } from "../protocol";
import type { RowNode } from "../views/runs";
import { tick } from "../walkthrough";
import type { Context } from "./context";

export async function runSuite(context: Context): Promise<void> {
  const choice = await chooseSuite(context, "Choose a suite to run");
  if (choice) {
    await context.zelda.execute("run", { uri: choice.project.uri, suites: [choice.suite.name] });
  }
}

/** Offer the suites of all projects, with the open suite first. */
export async function chooseSuite({ projects }: Context, question: string) {
  await saveFiles();
  const isOpen = (uri: string) => Number(holds(uri, window.activeTextEditor?.document.uri));
  const choices = (await projects.require())
    .flatMap((project) =>
      project.suites.map((suite) => {
        const { name, summary } = suite;
        return { label: name, description: project.name, detail: summary, suite, project };
      }),
    )
    .sort((a, b) => isOpen(b.suite.uri) - isOpen(a.suite.uri));
  if (choices.length === 0) {
    throw new ZeldaError("NO_SUITES", "There is no suite yet", "Make one first.");
  }
  return pick(question, choices);
}

export async function compareWithHead({ zelda, projects }: Context): Promise<void> {
  const project = await projects.choose();
  if (project) {
    await saveFiles();
    await zelda.execute("run", { uri: project.uri, against: "HEAD", confirm: true });
    tick("compare");
  }
}

export async function trim({ zelda, projects }: Context): Promise<void> {
  const project = await projects.choose();
  if (project) {
    await saveFiles();
    await zelda.execute("run", { uri: project.uri, trim: [], confirm: true });
    tick("trim");
  }
}

/** Without a row, cancel the run in progress. If there are several, ask which. */
export async function cancelRun({ zelda, projects }: Context, node?: RowNode): Promise<void> {
  await projects.refreshRuns(); // A run that has just started may not be listed yet.
  const runs = (node ? [node] : projects.liveRuns).map(({ project, row }) => {
    return { label: row.id, description: `${project.name} · ${row.label}`, uri: project.uri };
  });
  if (runs.length === 0) {
    void notify("info", "No run is in progress.");
    return;
  }
  const run = runs.length === 1 ? runs[0] : await pick("Choose a run to cancel", runs);
  if (run) {
    await zelda.execute("cancelRun", { uri: run.uri, runId: run.label });
  }
}

export async function resumeRun({ zelda }: Context, { project, row }: RowNode): Promise<void> {
  await zelda.request("resume", { uri: project.uri, id: row.id, trials: 0 });
}

export async function addTrials({ zelda }: Context, { project, row }: RowNode): Promise<void> {
  const trials = await enterTrials("How many more trials of each suite?");
  if (trials) {
    await zelda.request("resume", { uri: project.uri, id: row.id, trials });
  }
}

export async function rescore({ zelda }: Context, { project, row }: RowNode): Promise<void> {
  await saveFiles();
  await zelda.request("rescore", { uri: project.uri, id: row.id });
}

export async function tryDemo({ zelda, projects }: Context): Promise<void> {
  const { uri } = await zelda.request("demo", {});
  tick("demo");
  await projects.refresh();
  await window.showTextDocument(Uri.parse(uri), { preview: false });
  await commands.executeCommand("zelda.runs.focus");
  void notify(
    "info",
    "Someone rewrote the first section of this CLAUDE.md. Did that help? The real Claude Code now " +
      "fixes a bug with each version. The model is scripted, so this needs no key and costs nothing.",
    "OK",
  );
}
