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
import * as keyless from "./commands/keyless";
import * as results from "./commands/results";
import * as running from "./commands/running";
import * as terminal from "./commands/terminal";
import { Connection } from "./connection";
import { notify } from "./display";
import { INSTALL_CODEX, RESTART_SERVER } from "./failure";
import { hasProjectFile, PROJECT_FILES, SETUP_FILES } from "./files";
import { removeKey, setKey } from "./keys";
import { wantCodex } from "./locate";
import { Projects } from "./projects";
import { Explorer } from "./testing/explorer";
import { provideDocuments } from "./views/documents";
import { type RowNode, RunsTree } from "./views/runs";
import { showStatus } from "./views/statusBar";

type Command = (context: Context, node?: RowNode) => Promise<void>;

/** VS Code passes no row to a command that is chosen while the tree is being redrawn. */
function onRow(command: (context: Context, node: RowNode) => Promise<void>): Command {
  return async (context, node) => {
    if (node) {
      await command(context, node);
    } else {
      void notify("info", "The list of runs changed at that moment. Choose the command again.");
    }
  };
}

const COMMANDS: Record<string, Command> = {
  checkSetUp: keyless.checkSetUp,
  audit: keyless.audit,
  initialise: authoring.initialise,
  newSuite: authoring.newSuite,
  newSuiteFromCommit: authoring.newSuiteFromCommit,
  draftExpectations: authoring.draftExpectations,
  newSuitesFromHistory: authoring.newSuitesFromHistory,
  verifySuite: keyless.verifySuite,
  detectRuntime,
  runSuite: running.runSuite,
  compareWithHead: running.compareWithHead,
  trim: running.trim,
  tryDemo: running.tryDemo,
  cancelRun: running.cancelRun,
  resumeRun: onRow(running.resumeRun),
  addTrials: onRow(running.addTrials),
  rescore: onRow(running.rescore),
  showResult: onRow(results.showResult),
  showReport: onRow(results.showReport),
  showTranscript: onRow(results.showTranscript),
  showChanges: onRow(results.showChanges),
  applyChanges: onRow(results.applyChanges),
  compare: onRow(results.compare),
  openShell: onRow(terminal.openShell),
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
    if (workspace.textDocuments.some(needsTheServer) || (await hasProjectFile())) {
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
      commands.registerCommand(`zelda.${name}`, (node?: RowNode) =>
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
    commands.registerCommand(INSTALL_CODEX, () =>
      wantCodex(context).then(() => {
        zelda.restart(true);
      }, zelda.fail),
    ),
    context.secrets.onDidChange(zelda.renewKeys),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((change) => {
      if (CHOOSE_THE_SERVER.some((name) => change.affectsConfiguration(name))) {
        restart();
      }
    }),
    // Any YAML, Markdown or JSON file activates the extension, but few of them start the server.
    workspace.onDidOpenTextDocument((document) => {
      if (needsTheServer(document)) {
        zelda.start();
      } else if (!zelda.running && matches(document, "**/test-*.{yaml,yml}")) {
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

function needsTheServer(document: TextDocument): boolean {
  return [PROJECT_FILES, ...SETUP_FILES].some((pattern) => matches(document, pattern));
}

function matches(document: TextDocument, pattern: string): boolean {
  return languages.match({ scheme: "file", pattern }, document) > 0;
}
