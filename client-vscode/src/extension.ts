/** Wires the commands, the views and the editor's events to the server. */

import {
  commands,
  type ExtensionContext,
  languages,
  type TextDocument,
  window,
  workspace,
} from "vscode";

import * as authoring from "./commands/authoring";
import type { Context } from "./commands/context";
import { detectRuntime } from "./commands/detectRuntime";
import * as results from "./commands/results";
import * as running from "./commands/running";
import * as terminal from "./commands/terminal";
import { Connection } from "./connection";
import { RESTART_SERVER } from "./failure";
import { hasProjectFile, PROJECT_FILES } from "./files";
import { removeKey, setKey } from "./keys";
import { Projects } from "./projects";
import { Explorer } from "./testing/explorer";
import { provideDocuments } from "./views/documents";
import { type RowNode, RunsTree } from "./views/runs";
import { showStatus } from "./views/statusBar";

const COMMANDS: Record<string, (context: Context, node: RowNode) => Promise<void>> = {
  initialise: authoring.initialise,
  newSuite: authoring.newSuite,
  newSuiteFromCommit: authoring.newSuiteFromCommit,
  verifySuite: terminal.verifySuite,
  detectRuntime,
  runSuite: running.runSuite,
  compareWithHead: running.compareWithHead,
  tryDemo: running.tryDemo,
  cancelRun: running.cancelRun,
  resumeRun: running.resumeRun,
  addTrials: running.addTrials,
  rescore: running.rescore,
  showResult: results.showResult,
  showReport: results.showReport,
  showTranscript: results.showTranscript,
  showChanges: results.showChanges,
  applyChanges: results.applyChanges,
  compare: results.compare,
  openShell: terminal.openShell,
};

// With a scheduler, the extension's own environment needs Dask too.
const CHOOSE_THE_SERVER = ["zelda.serverPath", "zelda.pythonPath", "zelda.scheduler"];

let connection: Connection | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("Zelda", { log: true });
  const zelda = (connection = new Connection(context, log));
  const projects = new Projects(zelda);
  const restart = () => {
    zelda.restart();
  };
  const startInAProject = async () => {
    const open = workspace.textDocuments.some((document) => matches(document, PROJECT_FILES));
    if (open || (await hasProjectFile())) {
      zelda.start();
    }
  };
  const watcher = workspace.createFileSystemWatcher(PROJECT_FILES, false, true, true);

  context.subscriptions.push(
    log,
    new Explorer(zelda, projects),
    window.createTreeView("zelda.runs", {
      treeDataProvider: new RunsTree(zelda, projects),
      showCollapseAll: true,
    }),
    ...showStatus(zelda, projects),
    ...provideDocuments(zelda),
    ...Object.entries(COMMANDS).map(([name, command]) =>
      commands.registerCommand(`zelda.${name}`, (node: RowNode) =>
        zelda
          .prepare()
          .then(() => command({ zelda, projects }, node))
          .catch(zelda.fail),
      ),
    ),
    commands.registerCommand("zelda.setKey", () => setKey(context.secrets).catch(zelda.fail)),
    commands.registerCommand("zelda.removeKey", () => removeKey(context.secrets).catch(zelda.fail)),
    commands.registerCommand(RESTART_SERVER, () => {
      zelda.restart(true);
    }),
    context.secrets.onDidChange(restart),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((change) => {
      if (CHOOSE_THE_SERVER.some((name) => change.affectsConfiguration(name))) {
        restart();
      }
    }),
    // Any YAML file activates the extension. The server starts only where there is a project.
    workspace.onDidOpenTextDocument((document) => {
      if (matches(document, PROJECT_FILES)) {
        zelda.start();
      } else if (!zelda.running && matches(document, "**/{CLAUDE.md,test-*.yaml,test-*.yml}")) {
        void startInAProject(); // A search while the window was still loading may have failed.
      }
    }),
    watcher,
    watcher.onDidCreate(zelda.start),
  );
  await startInAProject();
}

export async function deactivate(): Promise<void> {
  await connection?.stop();
}

function matches(document: TextDocument, pattern: string): boolean {
  return languages.match({ scheme: "file", pattern }, document) > 0;
}
