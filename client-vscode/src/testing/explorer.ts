/** The Test Explorer: its run profiles, and a test run for every run, wherever it was started. */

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
import { explain, type Problem, type Stored, type Wish } from "../protocol";
import { showSuites, type SuiteItem } from "./items";
import { mirror } from "./mirror";

type Options = Omit<Wish, "uri">;

const PROFILES: Record<string, () => Promise<Options | undefined>> = {
  "Run once": () => Promise.resolve({ trials: 1 }),
  "Run with trials…": async () => {
    const trials = await enterTrials("How many trials of each suite?");
    return trials ? { trials } : undefined;
  },
  "Compare with HEAD": () => Promise.resolve({ against: "HEAD", confirm: true }),
};

export class Explorer implements Disposable {
  private readonly controller = tests.createTestController("zelda", "Zelda");
  private suites: SuiteItem[] = [];
  private readonly mirrored = new Set<string>();
  private launching: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly zelda: Connection,
    private readonly projects: Projects,
  ) {
    this.controller.refreshHandler = projects.refresh;
    projects.changed.event(() => {
      this.suites = showSuites(this.controller, projects.all);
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
        const wish = { uri, suites: own.map(({ suite }) => suite.name), ...options };
        const { runId } = await this.zelda.execute("run", wish).catch((error: unknown) => {
          this.showRefusal(request, own, explain(error));
          throw error;
        });
        following.push(this.follow({ uri, id: runId }, request));
      }
    };
    const launched = launch();
    this.launching = Promise.allSettled([this.launching, launched]);
    await launched.catch(this.zelda.fail);
    await Promise.all(following);
  }

  /** Or a suite that cannot run would keep its last pass. */
  private showRefusal(request: TestRunRequest, suites: SuiteItem[], problem: Problem): void {
    if (problem.code !== "DECLINED") {
      const run = this.controller.createTestRun(request);
      for (const { item } of suites) {
        run.errored(item, new TestMessage(`Not run: ${problem.message}\n${problem.userMessage}`));
      }
      run.end();
    }
  }

  /** A run from a lens, from a terminal, or from before a reload. */
  private async adopt(run: Stored): Promise<void> {
    await this.launching; // The server's word of a run can overtake its answer to the launch.
    await this.projects.refresh();
    await this.follow(run, new TestRunRequest(undefined, undefined, undefined, false, true));
  }

  private async follow(stored: Stored, request: TestRunRequest): Promise<void> {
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

/** A criterion stands for its suite, which cannot run in part. */
function isChosen(suite: TestItem, { include, exclude = [] }: TestRunRequest): boolean {
  const covers = ({ id }: TestItem) => id === suite.id || id === suite.parent?.id;
  const asked = include?.some((item) => covers(item) || item.parent?.id === suite.id) ?? true;
  return asked && !exclude.some(covers);
}
