/** Gives the Test Explorer its profiles, and a test run for every run, wherever it started. */

import {
  type Disposable,
  type TestItem,
  TestMessage,
  TestRunProfileKind,
  TestRunRequest,
  tests,
} from "vscode";

import type { Connection } from "../connection";
import { enterTrials } from "../display";
import { saveFiles } from "../files";
import type { Projects } from "../projects";
import { explain, type Problem, type ResultParams, type RunParams } from "../protocol";
import { showSuites, type SuiteItem } from "./items";
import { type Followed, mirror, restore } from "./mirror";

type Options = Omit<RunParams, "uri">;

const PROFILES: Record<string, () => Promise<Options | undefined>> = {
  "Run once": () => Promise.resolve({ trials: 1 }),
  "Run with trials…": async () => {
    const trials = await enterTrials("How many trials of each suite?");
    return trials ? { trials } : undefined;
  },
  "Compare with HEAD": () => Promise.resolve({ against: "HEAD", confirm: true }),
};

const NO_FAULT_OF_THE_SUITE = ["DECLINED", "SETUPS_IDENTICAL"];

export class Explorer implements Disposable {
  private readonly controller = tests.createTestController("zelda", "Zelda");
  private suites: SuiteItem[] = [];
  private readonly mirrored = new Set<string>();
  private readonly restored = new Set<string>();
  private launching: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly zelda: Connection,
    private readonly projects: Projects,
  ) {
    this.controller.refreshHandler = projects.refresh;
    projects.changed.event(() => {
      this.suites = showSuites(this.controller, projects.all);
      for (const { uri } of projects.all.filter(({ uri }) => !this.restored.has(uri))) {
        this.restored.add(uri);
        this.restore(uri).catch((error: unknown) => {
          zelda.log.warn(`The last results could not be shown: ${explain(error).message}`);
        });
      }
    });
    zelda.runStarted.event((run) => void this.adopt(run));
    Object.entries(PROFILES).forEach(([label, options], index) => {
      const handle = (request: TestRunRequest) => this.run(request, options).catch(zelda.fail);
      this.controller.createRunProfile(label, TestRunProfileKind.Run, handle, index === 0);
    });
  }

  dispose(): void {
    this.controller.dispose();
  }

  private async run(request: TestRunRequest, ask: () => Promise<Options | undefined>) {
    await this.zelda.prepare();
    const options = await ask();
    if (!options) {
      return;
    }
    await saveFiles();
    const chosen = this.suites.filter(({ item }) => isChosen(item, request));
    await this.projects.refresh();
    const following: Promise<void>[] = [];
    const launch = async () => {
      for (const uri of new Set(chosen.map(({ project }) => project.uri))) {
        const own = chosen.filter(({ project }) => project.uri === uri);
        const params = { uri, suites: own.map(({ suite }) => suite.name), ...options };
        const { runId } = await this.zelda.execute("run", params).catch((error: unknown) => {
          this.showRefusal(request, own, explain(error));
          throw error;
        });
        following.push(this.follow({ uri, id: runId, check: false }, request));
      }
    };
    const launched = launch();
    this.launching = Promise.allSettled([this.launching, launched]);
    await launched.catch(this.zelda.fail);
    await Promise.all(following);
  }

  /** Show the refusal, because a suite that cannot run would otherwise keep its last pass. */
  private showRefusal(request: TestRunRequest, suites: SuiteItem[], problem: Problem): void {
    if (!NO_FAULT_OF_THE_SUITE.includes(problem.code)) {
      const run = this.controller.createTestRun(request);
      for (const { item } of suites) {
        run.errored(item, new TestMessage(`Not run: ${problem.message}\n${problem.userMessage}`));
      }
      run.end();
    }
  }

  /** Follow a run from a lens, from a terminal, or from before a reload. */
  private async adopt(run: ResultParams): Promise<void> {
    await this.launching; // The server's word of a run can overtake its answer to the launch.
    await this.projects.refresh();
    await this.follow({ ...run, check: true }, inTheBackground());
  }

  /** After a reload, VS Code still has the states of tests but not the messages on their lines. */
  private async restore(uri: string): Promise<void> {
    const { suites } = await this.zelda.request("standings", { uri, check: false });
    const failed = suites.filter(({ state }) => state === "failed" || state === "errored");
    if (failed.length > 0 && this.mirrored.size === 0) {
      const run = this.controller.createTestRun(inTheBackground(), "Last results", false);
      const own = this.suites.filter(({ project }) => project.uri === uri);
      restore(run, own, failed);
      run.end();
    }
  }

  private async follow(stored: Followed, request: TestRunRequest): Promise<void> {
    const key = `${stored.uri} ${stored.id}`;
    if (!this.mirrored.has(key)) {
      this.mirrored.add(key);
      const run = this.controller.createTestRun(request, stored.id);
      await mirror(this.zelda, stored, run, () => this.suites);
      this.mirrored.delete(key);
      run.end();
    }
  }
}

function inTheBackground(): TestRunRequest {
  return new TestRunRequest(undefined, undefined, undefined, false, true);
}

/** A criterion stands for its suite, which cannot run in part. */
function isChosen(suite: TestItem, { include, exclude = [] }: TestRunRequest): boolean {
  const covers = ({ id }: TestItem) => id === suite.id || id === suite.parent?.id;
  const asked = include?.some((item) => covers(item) || item.parent?.id === suite.id) ?? true;
  return asked && !exclude.some(covers);
}
