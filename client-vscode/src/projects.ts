/** The window's projects with their suites and runs, as the server last described them. */

import { commands, EventEmitter, window } from "vscode";

import type { Connection } from "./connection";
import { pick } from "./display";
import { holds } from "./files";
import { explain, type Project, type Row, ZeldaError } from "./protocol";

export class Projects {
  all: Project[] = [];
  readonly changed = new EventEmitter<void>();
  readonly runsChanged = new EventEmitter<void>();
  readonly refresh: () => Promise<void>;
  private runs = new Map<string, Row[]>();
  private toldOutdated = false;

  constructor(private readonly zelda: Connection) {
    const refreshRuns = zelda.updater(async () => {
      const rows = this.all.map(async ({ uri }) => {
        return [uri, await zelda.request("runs", { uri }).catch(() => [])] as [string, Row[]];
      });
      this.runs = new Map(await Promise.all(rows));
      this.runsChanged.fire();
    });
    this.refresh = zelda.updater(async () => {
      const all = zelda.running ? await this.describe() : [];
      if (JSON.stringify(all) !== JSON.stringify(this.all)) {
        this.all = all;
        void commands.executeCommand("setContext", "zelda.hasProject", all.length > 0);
        this.changed.fire();
        void refreshRuns();
      }
    });
    zelda.projectsChanged.event(this.refresh);
    zelda.runsChanged.event(refreshRuns);
  }

  /** The innermost project of the active file. */
  get active(): Project | undefined {
    const file = window.activeTextEditor?.document.uri;
    return this.all.filter(({ uri }) => holds(uri, file)).at(-1);
  }

  runsOf(project: Project): Row[] {
    return this.runs.get(project.uri) ?? [];
  }

  get liveRuns(): { project: Project; row: Row }[] {
    return this.all.flatMap((project) =>
      this.runsOf(project).flatMap((row) => (row.progress ? [{ project, row }] : [])),
    );
  }

  /** Give at least one project, up to date. */
  async require(): Promise<Project[]> {
    await this.refresh();
    if (this.all.length === 0) {
      await this.zelda.request("projects", {}); // If the server is at fault, this says how.
      throw new ZeldaError(
        "CONFIG_NOT_FOUND",
        "This workspace has no zelda.config.yaml",
        "Initialise a project first.",
      );
    }
    return this.all;
  }

  /** Ask only where neither their number nor the active file decides. */
  async choose(): Promise<Project | undefined> {
    const all = await this.require();
    const choices = all.map((project) => ({ label: project.name, project }));
    return this.active ?? (all[1] ? (await pick("Choose a project", choices))?.project : all[0]);
  }

  private async describe(): Promise<Project[]> {
    try {
      return await this.zelda.request("projects", {});
    } catch (error) {
      if (explain(error).code === "SERVER_OUTDATED" && !this.toldOutdated) {
        this.toldOutdated = true;
        this.zelda.fail(error);
      }
      throw error;
    }
  }
}
