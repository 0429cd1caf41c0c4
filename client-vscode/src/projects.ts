/** Holds the window's projects with their suites and runs, as the server last described them. */

import { commands, EventEmitter, window } from "vscode";

import type { Connection } from "./connection";
import { pick } from "./display";
import { holds } from "./files";
import { explain, type Project, type Row, ZeldaError } from "./protocol";
import { tick } from "./walkthrough";

export class Projects {
  all: Project[] = [];
  readonly changed = new EventEmitter<void>();
  readonly runsChanged = new EventEmitter<void>();
  readonly refresh: () => Promise<void>;
  readonly refreshRuns: () => Promise<void>;
  private runs = new Map<string, Row[]>();
  private toldOutdated = false;

  constructor(private readonly zelda: Connection) {
    this.refreshRuns = zelda.updater(async () => {
      const rows = this.all.map(async (project): Promise<[string, Row[]]> => {
        // Nothing asks again until the runs change, so a failure must not empty the view.
        const known = () => this.runsOf(project);
        return [project.uri, await zelda.request("runs", { uri: project.uri }).catch(known)];
      });
      const runs = await Promise.all(rows);
      // While VS Code redraws a tree, a command from its menu loses its row. So redraw rarely.
      if (JSON.stringify(runs) !== JSON.stringify([...this.runs])) {
        this.runs = new Map(runs);
        this.runsChanged.fire();
      }
    });
    this.refresh = zelda.updater(async () => {
      const all = zelda.running ? await this.describe() : [];
      if (JSON.stringify(all) !== JSON.stringify(this.all)) {
        this.all = all;
        void commands.executeCommand("setContext", "zelda.hasProject", all.length > 0);
        if (all.some(({ demo }) => !demo)) {
          tick("project");
        }
        this.changed.fire();
      }
      // A restarted server may have the same projects, and runs that no notification told of.
      void this.refreshRuns();
    });
    zelda.projectsChanged.event(this.refresh);
    zelda.runsChanged.event(this.refreshRuns);
  }

  /** This is the innermost project of the active file. */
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
      throw noProject();
    }
    return this.all;
  }

  /** Ask only where neither their number nor the active file decides. */
  async choose(): Promise<Project | undefined> {
    return this.chooseAmong(await this.require());
  }

  /** Choose a project to write into. That is never the demo, which lies in a temporary folder. */
  async chooseOwn(): Promise<Project | undefined> {
    const own = (await this.require()).filter(({ demo }) => !demo);
    if (own.length === 0) {
      throw noProject();
    }
    return this.chooseAmong(own);
  }

  private async chooseAmong(all: Project[]): Promise<Project | undefined> {
    const active = all.find(({ uri }) => uri === this.active?.uri);
    const choices = all.map((project) => ({ label: project.name, project }));
    return active ?? (all[1] ? (await pick("Choose a project", choices))?.project : all[0]);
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

function noProject(): ZeldaError {
  return new ZeldaError(
    "CONFIG_NOT_FOUND",
    "This workspace has no zelda.config.yaml",
    "Initialise a project first.",
  );
}
