/** The Runs view shows runs and their evaluations as a tree. */

import {
  type Event,
  ThemeColor,
  ThemeIcon,
  type TreeDataProvider,
  TreeItem,
  TreeItemCollapsibleState,
} from "vscode";

import type { Connection } from "../connection";
import { inert } from "../display";
import type { Projects } from "../projects";
import type { Project, Row } from "../protocol";

export interface RowNode {
  project: Project;
  row: Row;
  /** These are the rows above it, from its run down. */
  above: Row[];
}
type Node = RowNode | { project: Project; row?: undefined };

const ICONS: Record<string, [string, string?] | undefined> = {
  pending: ["history", "testing.iconQueued"],
  in_progress: ["loading~spin"],
  running: ["loading~spin"],
  passed: ["pass", "testing.iconPassed"],
  failed: ["error", "testing.iconFailed"],
  error: ["warning", "problemsWarningIcon.foreground"],
  ungraded: ["question", "testing.iconQueued"],
  cancelled: ["circle-slash", "testing.iconSkipped"],
  better: ["arrow-up", "testing.iconPassed"],
  worse: ["arrow-down", "testing.iconFailed"],
  inconclusive: ["question", "testing.iconQueued"],
  compared: ["graph"],
};

export class RunsTree implements TreeDataProvider<Node> {
  readonly onDidChangeTreeData: Event<void>;
  private readonly below = new Map<string, { revision: number; rows: Row[] }>();

  constructor(
    private readonly zelda: Connection,
    private readonly projects: Projects,
  ) {
    this.onDidChangeTreeData = projects.runsChanged.event;
    projects.changed.event(() => {
      this.below.clear();
    });
  }

  async getChildren(node?: Node): Promise<Node[]> {
    const { all } = this.projects;
    const project = node?.project ?? all[0];
    if (!project || (!node && all.length > 1)) {
      const withRuns = all.filter((each) => this.projects.runsOf(each).length > 0);
      return withRuns.map((each) => ({ project: each }));
    }
    if (!node?.row) {
      return this.projects.runsOf(project).map((row) => ({ project, row, above: [] }));
    }
    const above = [...node.above, node.row];
    const [run = node.row, group] = above;
    let known = this.below.get(idOf(node));
    if (known?.revision !== run.revision) {
      const place = { uri: project.uri, id: run.id, part: group?.id };
      known = { revision: run.revision, rows: await this.zelda.request("runs", place) };
      this.below.set(idOf(node), known);
    }
    return known.rows.map((row) => ({ project, row, above }));
  }

  getTreeItem(node: Node): TreeItem {
    const { Collapsed, Expanded, None } = TreeItemCollapsibleState;
    if (!node.row) {
      const item = new TreeItem(inert(node.project.name), Expanded);
      return Object.assign(item, { id: node.project.uri, iconPath: new ThemeIcon("root-folder") });
    }
    const { row } = node;
    const newest = this.projects.runsOf(node.project)[0]?.id === row.id;
    const open = newest || row.progress ? Expanded : Collapsed;
    const item = new TreeItem(inert(row.label), row.kind === "evaluation" ? None : open);
    const [icon, colour] = ICONS[row.state] ?? ["list-flat"];
    item.id = idOf(node);
    item.description = inert(row.description);
    item.tooltip = inert(row.tooltip);
    item.iconPath = new ThemeIcon(icon, colour ? new ThemeColor(colour) : undefined);
    item.contextValue = ` ${[row.kind, ...row.actions].join(" ")} `;
    if (row.actions.includes("transcript")) {
      item.command = { command: "zelda.showTranscript", title: "Transcript", arguments: [node] };
    }
    return item;
  }
}

function idOf({ project, above, row }: RowNode): string {
  return JSON.stringify([project.uri, ...above.map(({ id }) => id), row.id]);
}
