/** Tells the user what went wrong and what to do about it. */

import { commands, type LogOutputChannel, workspace } from "vscode";

import { notify } from "./display";
import { explain } from "./protocol";

export const RESTART_SERVER = "zelda.restartServer";

/** A button for each remedy that the editor can carry out: its title, its command, its arguments. */
const REMEDIES: Record<string, [string, string, ...string[]] | undefined> = {
  SERVER_NOT_FOUND: ["Open setting", "workbench.action.openSettings", "zelda.serverPath"],
  SERVER_STOPPED: ["Restart", RESTART_SERVER],
  PYTHON_NOT_FOUND: ["Open setting", "workbench.action.openSettings", "zelda.pythonPath"],
  PYTHON_TOO_OLD: ["Open setting", "workbench.action.openSettings", "zelda.pythonPath"],
  INSTALL_FAILED: ["Try again", RESTART_SERVER],
  API_KEY_MISSING: ["Set API key", "zelda.setKey"],
  API_KEY_REFUSED: ["Set API key", "zelda.setKey"],
  CONFIG_NOT_FOUND: ["Initialise project", "zelda.initialise"],
  NO_FOLDER: ["Open folder", "workbench.action.files.openFolder"],
  NO_SUITES: ["New suite", "zelda.newSuite"],
  SCHEDULER_UNREACHABLE: ["Open setting", "workbench.action.openSettings", "zelda.scheduler"],
  WORKSPACE_UNTRUSTED: ["Manage trust", "workbench.trust.manage"],
};

export async function showFailure(error: unknown, log: LogOutputChannel): Promise<void> {
  const { code, message, userMessage } = explain(error);
  if (code === "DECLINED") {
    return;
  }
  log.error(`${code}: ${message}\n${userMessage}`);
  // A cluster's workers have their own keys, and never get a stored one.
  const elsewhere =
    code.startsWith("API_KEY") && workspace.getConfiguration("zelda").get<string>("scheduler");
  const remedy = elsewhere ? undefined : REMEDIES[code];
  // For a fault in a file, the remedy repeats the message after its place.
  const headline = userMessage.includes(message) ? "" : `${message.replace(/[.\s]+$/, "")}. `;
  const text = headline + userMessage;
  const pressed = await notify("error", text, ...(remedy ? [remedy[0]] : []), "Show log");
  if (pressed === "Show log") {
    log.show();
  } else if (pressed && remedy) {
    const [, command, ...parameters] = remedy;
    await commands.executeCommand(command, ...parameters);
  }
}
