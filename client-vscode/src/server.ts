/** The life of the server process: started on demand, and again after a crash or a change. */

import type { LogOutputChannel } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import { createClient } from "./client";
import { showFailure } from "./failure";
import { locateServer } from "./locate";
import { ZeldaError } from "./protocol";

export class Server {
  private current: Promise<LanguageClient> | undefined;
  private stopping: Promise<void> = Promise.resolve();

  constructor(private readonly log: LogOutputChannel) {}

  /** Give the running client, starting the server first if need be. */
  connect(): Promise<LanguageClient> {
    if (!this.current) {
      const forget = () => {
        if (this.current === started) {
          this.current = undefined;
        }
      };
      const started: Promise<LanguageClient> = this.stopping.then(() => this.start(forget));
      started.catch(forget);
      this.current = started;
    }
    return this.current;
  }

  stop(): Promise<void> {
    if (this.current) {
      // A server that never started, or will not stop, is in the log and must not block the next.
      this.stopping = this.current.then((client) => client.dispose()).catch(() => undefined);
      this.current = undefined;
    }
    return this.stopping;
  }

  private async start(forget: () => void): Promise<LanguageClient> {
    const program = locateServer();
    this.log.info(`Starting ${program}`);
    let running = false;
    const client = createClient(program, this.log, () => {
      if (running) {
        forget();
        void showFailure(crashed(), this.log);
      }
    });
    try {
      await client.start();
    } catch {
      throw new ZeldaError(
        "SERVER_STOPPED",
        `Zelda's language server did not start: ${program}`,
        "The log has its output. Install Zelda again with Python 3.11 or newer, or correct zelda.serverPath.",
      );
    }
    running = true;
    return client;
  }
}

function crashed(): ZeldaError {
  return new ZeldaError(
    "SERVER_STOPPED",
    "Zelda's language server stopped",
    "Files go unchecked until you restart it. Runs in progress go on.",
  );
}
