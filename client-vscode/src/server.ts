/** Starts the server process on demand, and again after a crash or a change. */

import { homedir } from "node:os";
import type { ExtensionContext, LogOutputChannel } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import { showFailure } from "./failure";
import { Attempt } from "./install/attempt";
import { BRIEF_MS, runProgram } from "./install/runProgram";
import { locateServer } from "./locate";
import { ZeldaError } from "./protocol";

/** Makes the client for a program, without starting it. */
export type Create = (program: string, onCrash: () => void) => Promise<LanguageClient>;

export class Server {
  private current: { attempt: Attempt; client: Promise<LanguageClient> } | undefined;
  private stopping: Promise<void> = Promise.resolve();

  constructor(
    private readonly context: ExtensionContext,
    private readonly log: LogOutputChannel,
    private readonly create: Create,
  ) {}

  /**
   * Give the running client, installing and starting the server first if need be.
   *
   * `explicit` says that the user asked for Zelda, so an earlier refusal to install does not hold.
   */
  connect(explicit = false): Promise<LanguageClient> {
    if (explicit && this.current?.attempt.offering) {
      // An ignored notification hides under the bell, and a command must not wait for it there.
      void this.stop();
    }
    if (!this.current) {
      const attempt = new Attempt(this.context, this.log, explicit);
      const forget = () => {
        if (this.current?.attempt === attempt) {
          this.current = undefined;
        }
      };
      const client = this.stopping.then(() => this.start(attempt, forget));
      client.catch(forget);
      this.current = { attempt, client };
    }
    this.current.attempt.explicit ||= explicit;
    return this.current.client;
  }

  /** This is true while the server is looked for or installed. */
  get locating(): boolean {
    return this.current?.attempt.locating ?? false;
  }

  /** Stop the server, or the installation that is under way. */
  stop(): Promise<void> {
    if (this.current) {
      const { attempt, client } = this.current;
      attempt.abandon();
      // A server that never started, or will not stop, is in the log and must not block the next.
      this.stopping = client.then((started) => started.dispose()).catch(() => undefined);
      this.current = undefined;
    }
    return this.stopping;
  }

  private async start(attempt: Attempt, forget: () => void): Promise<LanguageClient> {
    const program = await locateServer(attempt);
    attempt.locating = false;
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
      throw await didNotStart(program);
    }
    running = true;
    return client;
  }
}

async function didNotStart(program: string): Promise<ZeldaError> {
  // The client keeps no hold of a process that failed, so hear it again. With no input, a sound
  // server ends at once.
  const { ok, cause } = await runProgram([program], { cwd: homedir(), timeout: BRIEF_MS });
  return new ZeldaError(
    "SERVER_STOPPED",
    `Zelda's language server did not start${ok ? "" : `: ${cause}`}`,
    `Install Zelda again with Python 3.11 or newer, or correct zelda.serverPath. The program was ${program}.`,
  );
}

function crashed(): ZeldaError {
  return new ZeldaError(
    "SERVER_STOPPED",
    "Zelda's language server stopped",
    "Files go unchecked until you restart it. Runs in progress go on.",
  );
}
