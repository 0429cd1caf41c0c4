/** The backend in force, and the progress of runs. */

import { type Disposable, StatusBarAlignment, ThemeColor, window, workspace } from "vscode";

import type { Connection } from "../connection";
import { inert } from "../display";
import { holds } from "../files";
import type { Projects } from "../projects";
import { explain } from "../protocol";

export function showStatus(zelda: Connection, projects: Projects): Disposable[] {
  const backend = window.createStatusBarItem("backend", StatusBarAlignment.Left, -1);
  backend.name = "Zelda: backend";
  backend.command = "zelda.detectRuntime";
  const progress = window.createStatusBarItem("progress", StatusBarAlignment.Left, -2);
  progress.name = "Zelda: runs";
  progress.command = "zelda.runs.focus";

  const updateBackend = zelda.updater(async () => {
    const project = projects.active ?? projects.all[0];
    if (!project || !workspace.isTrusted) {
      backend.hide();
      return;
    }
    const file = window.activeTextEditor?.document.uri;
    const uri = project.suites.find((suite) => holds(suite.uri, file))?.uri ?? project.uri;
    const status = await zelda.request("backend", { uri }).catch((error: unknown) => {
      return { text: "cannot run", tooltip: explain(error).message, warning: true };
    });
    backend.text = `${status.warning ? "$(warning)" : "$(beaker)"} Zelda: ${inert(status.text)}`;
    backend.tooltip = inert(`${project.name}\n${status.tooltip}`);
    backend.backgroundColor = status.warning
      ? new ThemeColor("statusBarItem.warningBackground")
      : undefined;
    backend.show();
  });

  const updateProgress = () => {
    const rows = projects.liveRuns.map(({ row }) => row);
    progress.text = `$(sync~spin) ${rows.map((row) => row.progress).join(", ")} evaluations`;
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
