/** Ticks the walkthrough's steps. Starting a command ticks none, because it can be given up. */

import { commands } from "vscode";

type Step = "check" | "audit" | "demo" | "project" | "key" | "compare" | "trim";

export function tick(step: Step): void {
  void commands.executeCommand("setContext", `zelda.done.${step}`, true);
}
