/**
 * Shows every notification, dialog and picker.
 *
 * Their text may come from a project or an agent. VS Code turns `[x](command:…)` in it into a link
 * that runs the command, and `$(x)` into an icon, so all of it passes through `inert`.
 */

import {
  type InputBoxOptions,
  type MessageItem,
  ProgressLocation,
  type QuickPickItem,
  window,
} from "vscode";

import { inEditorWords } from "./wording";

export type Severity = "info" | "warning" | "error";

const SHOW = {
  info: window.showInformationMessage,
  warning: window.showWarningMessage,
  error: window.showErrorMessage,
};

/** Break link and icon syntax with a zero-width space, so that the text still reads the same. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

/** Show a notification, and give the button that was pressed. */
export async function notify(severity: Severity, text: string, ...buttons: string[]) {
  return SHOW[severity](inert(inEditorWords(text)), ...buttons);
}

/** Show a dialog, which unlike a notification keeps its line breaks and waits for an answer. */
export async function dialog(severity: Severity, text: string, ...buttons: MessageItem[]) {
  const [headline = "", ...detail] = inert(inEditorWords(text)).split("\n");
  return SHOW[severity](headline, { modal: true, detail: detail.join("\n").trim() }, ...buttons);
}

export async function pick<Item extends QuickPickItem>(placeHolder: string, items: Item[]) {
  const shown = items.map((item) => ({
    item,
    label: inert(item.label),
    description: inert(item.description ?? ""),
    detail: inert(item.detail ?? ""),
  }));
  const options = { placeHolder, matchOnDescription: true, matchOnDetail: true };
  return (await window.showQuickPick(shown, options))?.item;
}

/** Ask for a line of text. `prompt` is Zelda's own. */
export async function enter(prompt: string, options: InputBoxOptions = {}) {
  return (await window.showInputBox({ prompt, ignoreFocusOut: true, ...options }))?.trim();
}

export async function enterTrials(prompt: string): Promise<number | undefined> {
  const validateInput = (text: string) =>
    /^\s*[1-9]\d{0,3}\s*$/.test(text) ? undefined : "Give a whole number from 1 to 9999.";
  const text = await enter(prompt, { value: "5", validateInput });
  return text ? Number(text) : undefined;
}

export interface ProgressNotification {
  report(message: string): void;
  close(): void;
}

/** Open a notification with a progress bar, and with a Cancel button if `cancel` is given. */
export function openProgress(title: string, cancel?: () => void): ProgressNotification {
  const notification: ProgressNotification = { report: () => undefined, close: () => undefined };
  const options = {
    location: ProgressLocation.Notification,
    title: inert(title),
    cancellable: !!cancel,
  };
  // VS Code calls the task at once, so both methods are in place before this function returns.
  void window.withProgress(options, (progress, cancellation) => {
    cancellation.onCancellationRequested(() => cancel?.());
    notification.report = (message) => {
      progress.report({ message: inert(message) });
    };
    return new Promise<void>((resolve) => (notification.close = resolve));
  });
  return notification;
}
