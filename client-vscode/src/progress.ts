/** Shows `$/progress` as notifications. The library's place for it, the status bar, hides Cancel. */

import type {
  ProgressToken,
  WorkDoneProgressBegin,
  WorkDoneProgressEnd,
  WorkDoneProgressReport,
} from "vscode-languageclient/node";

import { openProgress, type ProgressNotification } from "./display";

export class ProgressNotifications {
  private readonly open = new Map<ProgressToken, ProgressNotification>();

  constructor(private readonly cancel: (token: ProgressToken) => void) {}

  update(
    token: ProgressToken,
    update: WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd,
  ): void {
    if (update.kind === "begin") {
      const cancel = update.cancellable ? this.cancel.bind(undefined, token) : undefined;
      this.open.set(token, openProgress(update.title, cancel));
    }
    if (update.kind === "end") {
      this.open.get(token)?.close();
      this.open.delete(token);
    } else if (update.message) {
      this.open.get(token)?.report(update.message);
    }
  }

  closeAll(): void {
    for (const token of this.open.keys()) {
      this.update(token, { kind: "end" });
    }
  }
}
