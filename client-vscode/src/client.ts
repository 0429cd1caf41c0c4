/** Makes the language client for one server process, and shows what the server sends. */

import { homedir } from "node:os";
import { commands, type LogOutputChannel, Uri, workspace } from "vscode";
import {
  CloseAction,
  ErrorAction,
  ExecuteCommandRequest,
  LanguageClient,
  type MessageActionItem,
  MessageType,
  ShowMessageNotification,
  ShowMessageRequest,
  type ShowMessageRequestParams,
} from "vscode-languageclient/node";

import { dialog, notify, type Severity } from "./display";
import { showFailure } from "./failure";
import { PROJECT_FILES, saveFiles, SETUP_FILES } from "./files";

const CHECKED_FILES = [PROJECT_FILES, "**/test-*.{yaml,yml}", "**/RUN-*/run.yaml"];
// CLAUDE.md can import any of them. The server knows which belong to a set-up.
const MARKDOWN = "**/*.{md,mdx}";

class QuietClient extends LanguageClient {
  /** Only log. The library's own notifications hold stack traces and no remedy. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export function createClient(
  program: string,
  env: NodeJS.ProcessEnv,
  log: LogOutputChannel,
  onCrash: () => void,
): LanguageClient {
  const client: LanguageClient = new QuietClient(
    "zelda",
    "Zelda",
    // In the workspace, a version manager's shim would let the files there choose the Python.
    { command: program, options: { cwd: homedir(), env } },
    {
      documentSelector: [...CHECKED_FILES, ...SETUP_FILES, MARKDOWN].map((pattern) => ({
        scheme: "file",
        pattern,
      })),
      initializationOptions: { trusted: workspace.isTrusted, views: true },
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- Other editors push settings too.
      synchronize: { configurationSection: "zelda" },
      initializationFailedHandler: () => false,
      outputChannel: log,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          onCrash();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        // A code lens calls the server's command itself, and not through the palette's.
        executeCommand: async (command, parameters) => {
          try {
            if (command === "zelda.server.run" && workspace.isTrusted) {
              await saveFiles();
            }
            // Calling `next` would log a failure in the library's own words as well.
            const request = { command, arguments: parameters };
            return (await client.sendRequest(ExecuteCommandRequest.type, request)) as unknown;
          } catch (error) {
            void showFailure(error, log);
            return undefined;
          }
        },
        window: {
          showDocument: async (document, token, next) => {
            if (document.external || !document.uri.endsWith(".md")) {
              return next(document, token);
            }
            await commands.executeCommand("markdown.showPreview", Uri.parse(document.uri));
            return { success: true };
          },
        },
      },
    },
  );
  client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
    // VS Code cuts a notification to one line unless it has a button.
    void notify(severity(type), message, ...(type === MessageType.Info ? [] : ["Dismiss"]));
  });
  client.onRequest(ShowMessageRequest.type, ask);
  return client;
}

async function ask({
  type,
  message,
  actions = [],
}: ShowMessageRequestParams): Promise<MessageActionItem | null> {
  const titles = actions.map(({ title }) => title);
  let pressed: string | undefined;
  if (titles.includes("Cancel")) {
    // A run waits for this answer, and a notification would hide itself after a few seconds.
    const buttons = titles.map((title) => ({ title, isCloseAffordance: title === "Cancel" }));
    pressed = (await dialog(severity(type), message, ...buttons))?.title;
  } else {
    pressed = await notify(severity(type), message, ...titles);
  }
  return actions.find(({ title }) => title === pressed) ?? null;
}

function severity(type: MessageType): Severity {
  return type === MessageType.Error ? "error" : type === MessageType.Warning ? "warning" : "info";
}
