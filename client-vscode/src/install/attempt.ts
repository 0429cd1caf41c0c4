/** An attempt to get a server can last minutes, for a question and an installation. */

import type { ExtensionContext, LogOutputChannel } from "vscode";

import { ZeldaError } from "../protocol";

export class Attempt {
  /** This is true while it waits for an answer to a notification, which may never come. */
  offering = false;
  /** This is true until it has a program to start. */
  locating = true;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;

  constructor(
    readonly context: ExtensionContext,
    readonly log: LogOutputChannel,
    public explicit: boolean,
  ) {}

  /** All windows share this folder of the extension's, and it outlives updates. */
  get storage(): string {
    return this.context.globalStorageUri.fsPath;
  }

  abandon(): void {
    this.controller.abort(declined());
  }
}

export function declined(): ZeldaError {
  return new ZeldaError(
    "DECLINED",
    "Zelda's language server is not installed",
    "Use any Zelda command to install it.",
  );
}
