/** The life of the server process: started on demand, and again after a crash or a change. */

import type { ExtensionContext, LogOutputChannel } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import { showFailure } from "./failure";
import { locateServer } from "./locate";
import { ZeldaError } from "./protocol";

/** Makes the client for a program, without starting it. */
export type Create = (program: string, onCrash: () => void) => Promise<LanguageClient>;

export class Server {
  private current: Promise<LanguageClient> | undefined;
  private stopping: Promise<void> = Promise.resolve();

  constructor(
    private readonly context: ExtensionContext,
    private readonly log: LogOutputChannel,
    private readonly create: Create,
  ) {}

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
    const client = await this.create(program, () => {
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
