/** The status bar shows the backend in force and the progress of runs. */

import { StatusBarAlignment, ThemeColor, window, workspace } from "vscode";

import type { Connection } from "../connection";
import { inert } from "../display";
import { RESTART_SERVER } from "../failure";
import { holds } from "../files";
import type { Projects } from "../projects";
import { explain, type Project, type Requests, type Row } from "../protocol";

export function showStatus(zelda: Connection, projects: Projects): { dispose(): void }[] {
  const backend = window.createStatusBarItem("backend", StatusBarAlignment.Left, -1);
  backend.name = "Zelda: backend";
  const progress = window.createStatusBarItem("progress", StatusBarAlignment.Left, -2);
  progress.name = "Zelda: runs";
  progress.command = "zelda.runs.focus";

  const show = (
    { text, tooltip, warning }: Omit<Requests["backend"]["result"], "remote">,
    command: string,
  ) => {
    backend.text = `${warning ? "$(warning)" : "$(beaker)"} Zelda: ${inert(text)}`;
    backend.tooltip = inert(tooltip);
    backend.backgroundColor = warning
      ? new ThemeColor("statusBarItem.warningBackground")
      : undefined;
    backend.command = command;
    backend.show();
  };
  const updateBackend = zelda.updater(async () => {
    const project = projects.active ?? projects.all[0];
    if (zelda.crashed) {
      show(
        { text: "stopped", tooltip: "Restart the language server", warning: true },
        RESTART_SERVER,
      );
      return;
    }
    if (!project || !workspace.isTrusted) {
      backend.hide();
      return;
    }
    const file = window.activeTextEditor?.document.uri;
    const uri = project.suites.find((suite) => holds(suite.uri, file))?.uri ?? project.uri;
    const status = await zelda.request("backend", { uri }).catch((error: unknown) => {
      return { text: "cannot run", tooltip: explain(error).message, warning: true };
    });
    show({ ...status, tooltip: `${project.name}\n${status.tooltip}` }, "zelda.detectRuntime");
  });

  // A notification hides itself, so the result stays here for whoever comes back later.
  let watched: { project: Project; row: Row } | undefined;
  const updateProgress = () => {
    const live = projects.liveRuns;
    watched = live[0] ?? watched;
    const ended =
      watched && projects.runsOf(watched.project).find(({ id }) => id === watched?.row.id);
    const rows = live.length > 0 ? live.map(({ row }) => row) : ended ? [ended] : [];
    const labels = inert(rows.map((row) => row.label).join(", "));
    progress.text = live.length > 0 ? `$(sync~spin) ${labels}` : labels;
    progress.tooltip = inert(rows.map((row) => row.tooltip).join("\n\n"));
    progress[rows.length > 0 ? "show" : "hide"]();
  };

  return [
    backend,
    progress,
    projects.changed.event(updateBackend),
    projects.runsChanged.event(updateProgress),
    zelda.projectsChanged.event(updateBackend),
    window.onDidChangeActiveTextEditor(updateBackend),
    // Someone may have started Docker in the meantime.
    window.onDidChangeWindowState(({ focused }) => focused && updateBackend()),
  ];
}
