/** Shows one of Zelda's runs in a test run, until it ends. */

import { Location, type TestItem, TestMessage, type TestRun } from "vscode";

import type { Connection } from "../connection";
import { explain, type Standing, type Stored } from "../protocol";
import type { SuiteItem } from "./items";

export async function mirror(
  zelda: Connection,
  { uri, id }: Stored,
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
      const standings = await zelda.request("standings", { uri, id });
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

function showSuite(run: TestRun, suite: SuiteItem, standing: Standing): void {
  const waiting = standing.state === "queued" || standing.state === "started";
  for (const { text, item } of suite.criteria) {
    const unruled: Standing = waiting ? standing : { ...standing, state: "skipped" };
    show(run, item, standing.criteria.find(({ name }) => name === text) ?? unruled);
  }
  show(run, suite.item, standing);
}

function show(run: TestRun, item: TestItem, { state, messages, durationMs }: Standing): void {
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
