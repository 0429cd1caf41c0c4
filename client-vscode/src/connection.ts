/** Gives the views and commands typed calls to the server, and events that outlive a restart. */

import { EventEmitter, type ExtensionContext, type LogOutputChannel, workspace } from "vscode";
import { ExecuteCommandRequest, type LanguageClient, State } from "vscode-languageclient/node";

import { createClient } from "./client";
import { takeNextStep } from "./commands/nextStep";
import { showFailure } from "./failure";
import { environmentWithKeys } from "./keys";
import {
  type Commands,
  type Pressed,
  type ProjectParams,
  type Requests,
  type ResultParams,
  ZeldaError,
} from "./protocol";
import { Server } from "./server";

export class Connection {
  /** This also fires when the server starts or stops. */
  readonly projectsChanged = new EventEmitter<void>();
  readonly runsChanged = new EventEmitter<ProjectParams>();
  readonly runStarted = new EventEmitter<ResultParams>();
  /** This stays true until the next start. */
  crashed = false;
  private readonly server: Server;
  private client: LanguageClient | undefined;
  private wanted = false;

  constructor(
    context: ExtensionContext,
    readonly log: LogOutputChannel,
  ) {
    this.server = new Server(context, log, async (program, onCrash) => {
      this.crashed = false;
      const crash = () => {
        this.crashed = true;
        onCrash();
      };
      return this.listen(
        createClient(program, await environmentWithKeys(context.secrets), log, crash),
      );
    });
  }

  get running(): boolean {
    return this.client?.isRunning() ?? false;
  }

  readonly fail = (error: unknown): void => void showFailure(error, this.log);

  /** Start only once, so that a missing server is not reported for each file that is opened. */
  readonly start = (): void => {
    if (!this.wanted) {
      this.wanted = true;
      this.server.connect().catch(this.fail);
    }
  };

  restart(explicit = false): void {
    void this.server.stop();
    if (this.wanted || explicit) {
      this.wanted = true;
      this.server.connect(explicit).catch(this.fail);
    }
  }

  /** A server gets the keys when it starts, so one that is still being installed will have them. */
  readonly renewKeys = (): void => {
    if (!this.server.locating) {
      this.restart();
    }
  };

  stop(): Promise<void> {
    return this.server.stop();
  }

  /** Call this before whatever a person asks for. */
  async prepare(): Promise<void> {
    if (!workspace.isTrusted) {
      throw new ZeldaError(
        "WORKSPACE_UNTRUSTED",
        "Zelda runs nothing in an untrusted workspace",
        "A run executes the project's commands, hooks and MCP servers. Trust the workspace to allow that.",
      );
    }
    this.wanted = true;
    await this.server.connect(true);
  }

  async request<Name extends keyof Requests>(name: Name, parameters: Requests[Name]["params"]) {
    const client = await this.server.connect();
    return client.sendRequest<Requests[Name]["result"]>(`zelda/${name}`, parameters);
  }

  async execute<Name extends keyof Commands>(name: Name, argument: Commands[Name]["params"]) {
    const client = await this.server.connect();
    const request = { command: `zelda.server.${name}`, arguments: [argument] };
    return (await client.sendRequest(
      ExecuteCommandRequest.type,
      request,
    )) as Commands[Name]["result"];
  }

  /** Make a view's update safe to call often: one at a time, and one more for all that waited. */
  updater(update: () => Promise<void>): () => Promise<void> {
    let last = Promise.resolve();
    let waiting = false;
    return () => {
      if (!waiting) {
        waiting = true;
        last = last.then(async () => {
          waiting = false;
          await update().catch((error: unknown) => {
            this.log.warn(`A view could not be updated: ${String(error)}`);
          });
        });
      }
      return last;
    };
  }

  private listen(client: LanguageClient): LanguageClient {
    const changed = () => {
      this.projectsChanged.fire();
    };
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Starting) {
        changed();
      }
    });
    client.onNotification("zelda/projectsChanged", changed);
    client.onNotification("zelda/runsChanged", (project: ProjectParams) => {
      this.runsChanged.fire(project);
    });
    client.onNotification("zelda/runStarted", (run: ResultParams) => {
      this.runStarted.fire(run);
    });
    client.onNotification("zelda/pressed", (button: Pressed) => {
      takeNextStep(this, button).catch(this.fail);
    });
    client.onNotification("zelda/failed", this.fail);
    return (this.client = client);
  }
}
