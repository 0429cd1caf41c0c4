/** Tells the user what went wrong and what to do about it. */

import { commands, type LogOutputChannel, workspace } from "vscode";

import { notify } from "./display";
import { explain } from "./protocol";

export const RESTART_SERVER = "zelda.restartServer";
export const INSTALL_CODEX = "zelda.installCodex";

/** Each remedy that the editor can carry out has a button: a title, a command and arguments. */
const REMEDIES: Record<string, [string, string, ...string[]] | undefined> = {
  SERVER_NOT_FOUND: ["Open setting", "workbench.action.openSettings", "zelda.serverPath"],
  SERVER_STOPPED: ["Restart", RESTART_SERVER],
  PYTHON_NOT_FOUND: ["Open setting", "workbench.action.openSettings", "zelda.pythonPath"],
  PYTHON_TOO_OLD: ["Open setting", "workbench.action.openSettings", "zelda.pythonPath"],
  INSTALL_FAILED: ["Try again", RESTART_SERVER],
  AGENT_NOT_INSTALLED: ["Install Codex", INSTALL_CODEX],
  API_KEY_MISSING: ["Set API key", "zelda.setKey"],
  API_KEY_REFUSED: ["Set API key", "zelda.setKey"],
  CONFIG_NOT_FOUND: ["Initialise project", "zelda.initialise"],
  NO_FOLDER: ["Open folder", "workbench.action.files.openFolder"],
  NO_SUITES: ["New suite", "zelda.newSuite"],
  SCHEDULER_UNREACHABLE: ["Open setting", "workbench.action.openSettings", "zelda.scheduler"],
  WORKSPACE_UNTRUSTED: ["Manage trust", "workbench.trust.manage"],
};

/** Give the button for an error's code, if the editor can carry out its remedy. */
export function remedyFor(code: string) {
  // A cluster's workers have their own keys and agents, and never get the editor's.
  const elsewhere =
    /^(API_KEY|AGENT_NOT_INSTALLED)/.test(code) &&
    workspace.getConfiguration("zelda").get<string>("scheduler");
  const [title, command, ...parameters] = (elsewhere ? undefined : REMEDIES[code]) ?? [];
  return title && command
    ? {
        title,
        carryOut: async () => {
          await commands.executeCommand(command, ...parameters);
        },
      }
    : undefined;
}

/** Where a button does the work, the ways to do it by hand are left to the log. */
function besideButton(code: string, userMessage: string): string {
  if (code === "AGENT_NOT_INSTALLED") {
    return "It takes about 450 MB on disk.";
  }
  return code === "API_KEY_MISSING" ? userMessage.replace(/\n.*/s, "") : userMessage;
}

export async function showFailure(error: unknown, log: LogOutputChannel): Promise<void> {
  const { code, message, userMessage } = explain(error);
  if (code === "DECLINED") {
    return;
  }
  if (code === "SETUPS_IDENTICAL") {
    void notify("info", `${message}.`);
    return;
  }
  log.error(`${code}: ${message}\n${userMessage}`);
  const remedy = remedyFor(code);
  // For a fault in a file, the remedy repeats the message after its place.
  const headline = userMessage.includes(message) ? "" : `${message.replace(/[.\s]+$/, "")}. `;
  const text = headline + (remedy ? besideButton(code, userMessage) : userMessage);
  const pressed = await notify("error", text, ...(remedy ? [remedy.title] : []), "Show log");
  if (pressed === "Show log") {
    log.show();
  } else if (pressed && remedy) {
    await remedy.carryOut();
  }
}
