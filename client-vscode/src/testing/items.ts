/** Shows suites as tests with their criteria below, in a folder for each of several projects. */

import { Range, type TestController, type TestItem, Uri } from "vscode";

import { inert } from "../display";
import type { Project, Suite } from "../protocol";

export interface SuiteItem {
  project: Project;
  suite: Suite;
  item: TestItem;
  criteria: { text: string; item: TestItem }[];
}

export function showSuites(controller: TestController, projects: Project[]): SuiteItem[] {
  const suites = projects.flatMap((project) =>
    project.suites.map((suite) => suiteItem(controller, project, suite)),
  );
  const itemsOf = (project: Project) =>
    suites.filter((each) => each.project === project).map(({ item }) => item);
  controller.items.replace(
    projects.flatMap((project) => {
      if (projects.length === 1) {
        return itemsOf(project);
      }
      const uri = Uri.parse(project.uri);
      const folder = controller.createTestItem(project.uri, inert(project.name), uri);
      folder.children.replace(itemsOf(project));
      return [folder];
    }),
  );
  return suites;
}

function suiteItem(controller: TestController, project: Project, suite: Suite): SuiteItem {
  const create = (id: string, label: string, line: number) => {
    const item = controller.createTestItem(id, inert(label), Uri.parse(suite.uri));
    item.range = new Range(line, 0, line, 0);
    return item;
  };
  const item = create(suite.uri, suite.name, suite.line);
  const criteria = suite.criteria.map(({ text, label, line }, index) => {
    // With its text in the id, an edited criterion does not inherit the old one's result.
    return { text, item: create(`${String(index)} ${JSON.stringify(text)}`, label, line) };
  });
  item.children.replace(criteria.map((criterion) => criterion.item));
  return { project, suite, item, criteria };
}
