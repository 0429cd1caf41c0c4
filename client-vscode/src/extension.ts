/** Wires the commands and the editor's events to the server. */

import {
  commands,
  type ExtensionContext,
  languages,
  type TextDocument,
  window,
  workspace,
} from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import { createClient } from "./client";
import { cancelRun } from "./commands/cancelRun";
import { detectRuntime } from "./commands/detectRuntime";
import { runSuite } from "./commands/runSuite";
import { RESTART_SERVER, showFailure } from "./failure";
import { findProjectFiles, PROJECT_FILES } from "./projects";
import { ZeldaError } from "./protocol";
import { Server } from "./server";

const COMMANDS: Record<string, (client: LanguageClient) => Promise<void>> = {
  "zelda.runSuite": runSuite,
  "zelda.detectRuntime": detectRuntime,
  "zelda.cancelRun": cancelRun,
};

let running: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("Zelda", { log: true });
  const server = (running = new Server(context, log, (program, onCrash) =>
    Promise.resolve(createClient(program, log, onCrash)),
  ));
  const fail = (error: unknown) => void showFailure(error, log);

  // Any YAML file activates the extension. The server starts only where there is a project, and
  // only once by itself, so that a missing one is not reported for each file that is opened.
  let wanted = false;
  const start = () => {
    if (!wanted) {
      wanted = true;
      server.connect().catch(fail);
    }
  };
  const restart = () => {
    void server.stop();
    if (wanted) {
      server.connect().catch(fail);
    }
  };
  const run = async (command: (client: LanguageClient) => Promise<void>) => {
    requireTrust();
    wanted = true;
    await command(await server.connect());
  };

  context.subscriptions.push(
    log,
    ...Object.entries(COMMANDS).map(([id, command]) =>
      commands.registerCommand(id, () => run(command).catch(fail)),
    ),
    commands.registerCommand(RESTART_SERVER, restart),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("zelda.serverPath")) {
        restart();
      }
    }),
    workspace.onDidOpenTextDocument((document) => {
      if (isProjectFile(document)) {
        start();
      }
    }),
  );
  const watcher = workspace.createFileSystemWatcher(PROJECT_FILES, false, true, true);
  context.subscriptions.push(watcher, watcher.onDidCreate(start));
  if (workspace.textDocuments.some(isProjectFile) || (await findProjectFiles(1)).length > 0) {
    start();
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function isProjectFile(document: TextDocument): boolean {
  return languages.match({ scheme: "file", pattern: PROJECT_FILES }, document) > 0;
}

function requireTrust(): void {
  if (!workspace.isTrusted) {
    throw new ZeldaError(
      "WORKSPACE_UNTRUSTED",
      "Zelda runs nothing in an untrusted workspace",
      "A run executes the project's commands, hooks and MCP servers. Trust the workspace to allow that.",
    );
  }
}
