/** Shows one of Zelda's runs in a test run, until it ends. */

import { Location, type TestItem, TestMessage, type TestRun } from "vscode";

import type { Connection } from "../connection";
import { explain, type ItemState, type ResultParams } from "../protocol";
import type { SuiteItem } from "./items";

/** With `check`, the run may have an earlier set-up, as when it is resumed or graded again. */
export type Followed = ResultParams & { check: boolean };

export async function mirror(
  zelda: Connection,
  { uri, id, check }: Followed,
  run: TestRun,
  suites: () => SuiteItem[],
): Promise<void> {
  const shown = new Map<string, string>();
  let wake: () => void = () => undefined;
  const listeners = [
    zelda.runsChanged.event(() => {
      wake();
    }),
    zelda.projectsChanged.event(() => {
      wake();
    }),
  ];
  const cancel = () => void zelda.execute("cancelRun", { uri, runId: id }).catch(zelda.fail);
  if (run.token.isCancellationRequested) {
    cancel();
  }
  listeners.push(run.token.onCancellationRequested(cancel));
  try {
    while (zelda.running) {
      const news = new Promise<void>((resolve) => (wake = resolve));
      const standings = await zelda.request("standings", { uri, id, check });
      if (standings.outdated) {
        run.appendOutput(`${id} has an earlier set-up, so its results are only in Zelda Runs.\r\n`);
        return;
      }
      check = false;
      const own = suites().filter(({ project }) => project.uri === uri);
      const items = new Map(own.map((each) => [each.suite.name, each]));
      for (const standing of standings.suites) {
        const suite = items.get(standing.name);
        if (suite && shown.get(standing.name) !== standing.state) {
          shown.set(standing.name, standing.state);
          showSuite(run, suite, standing);
        }
      }
      if (standings.ended) {
        run.appendOutput(`${id}: ${standings.result}\r\n`);
        return;
      }
      await news;
    }
  } catch (error) {
    zelda.log.warn(`${id} can no longer be followed: ${explain(error).message}`);
  } finally {
    for (const listener of listeners) {
      listener.dispose();
    }
  }
}

export function restore(run: TestRun, suites: SuiteItem[], standings: ItemState[]): void {
  for (const suite of suites) {
    const standing = standings.find(({ name }) => name === suite.suite.name);
    if (standing) {
      showSuite(run, suite, standing);
    }
  }
}

function showSuite(run: TestRun, suite: SuiteItem, standing: ItemState): void {
  const waiting = standing.state === "queued" || standing.state === "started";
  for (const { text, item } of suite.criteria) {
    const unruled: ItemState = waiting ? standing : { ...standing, state: "skipped" };
    show(run, item, standing.criteria.find(({ name }) => name === text) ?? unruled);
  }
  show(run, suite.item, standing);
}

function show(run: TestRun, item: TestItem, { state, messages, durationMs }: ItemState): void {
  const duration = durationMs ?? undefined;
  if (state === "failed" || state === "errored") {
    // A plain string stays text, where a MarkdownString would not.
    const placed = messages.map((text) => {
      const location = item.uri && item.range && new Location(item.uri, item.range);
      return Object.assign(new TestMessage(text), { location });
    });
    run[state](item, placed, duration);
  } else if (state === "passed") {
    run.passed(item, duration);
  } else {
    run[state === "queued" ? "enqueued" : state](item);
  }
}
