/** These commands show or apply the results of a row in the Runs view. */

import { basename } from "node:path/posix";
import { commands, Uri, ViewColumn, window } from "vscode";

import { dialog, notify, pick } from "../display";
import { saveFiles } from "../files";
import type { Row, ResultParams } from "../protocol";
import { documentUri } from "../views/documents";
import type { RowNode } from "../views/runs";
import type { Context } from "./context";

const MOST_FILES = 15; // A dialog cannot scroll.
const RECENT_RUNS = 10;

export async function showResult({ zelda }: Context, { project, row }: RowNode): Promise<void> {
  await zelda.execute("showRun", { uri: project.uri, runId: row.id });
}

export async function showTranscript(_: Context, node: RowNode): Promise<void> {
  const uri = documentUri(`${title(node)} (transcript)`, { ...stored(node), kind: "transcript" });
  await window.showTextDocument(uri, { preserveFocus: true });
}

export async function showReport({ zelda }: Context, node: RowNode): Promise<void> {
  const html = await zelda.request("report", stored(node));
  // Scripts, forms, command links and local files all stay off.
  const options = { enableFindWidget: true, localResourceRoots: [] };
  const panel = window.createWebviewPanel("zelda.report", node.row.id, ViewColumn.Active, options);
  panel.webview.html = html;
}

export async function showChanges({ zelda }: Context, node: RowNode): Promise<void> {
  const files = await zelda.request("changes", stored(node));
  const side = (kind: "before" | "after", part: string) =>
    documentUri(part, { ...stored(node), kind, part });
  if (!files) {
    const patch = documentUri(`${title(node)}.diff`, { ...stored(node), kind: "patch" });
    await window.showTextDocument(patch);
  } else if (!files[0]) {
    void notify("info", "The agent changed no file.");
  } else if (files.length === 1) {
    const { path } = files[0];
    const label = `${basename(path)} (${title(node)})`;
    await commands.executeCommand("vscode.diff", side("before", path), side("after", path), label);
  } else {
    const pairs = files.map(({ path, before, after }) => [
      side("after", path),
      before ? side("before", path) : undefined,
      after ? side("after", path) : undefined,
    ]);
    await commands.executeCommand("vscode.changes", title(node), pairs);
  }
}

export async function applyChanges({ zelda }: Context, node: RowNode): Promise<void> {
  await saveFiles();
  const preview = { ...stored(node), dryRun: true, markConflicts: true };
  const { files, notes, conflicts } = await zelda.request("apply", preview);
  if (files.length === 0) {
    void notify("info", "The agent changed no file.");
    return;
  }
  const more = files.length > MOST_FILES ? [`and ${String(files.length - MOST_FILES)} more`] : [];
  const question = `Apply the changes of ${node.row.label} to ${node.project.name}?`;
  const markConflicts = conflicts.length > 0;
  if (markConflicts) {
    const names = conflicts.map((uri) => basename(Uri.parse(uri).path)).join(", ");
    notes.push(
      `You and the agent changed the same lines of ${names}. Both versions are kept there, for you to choose.`,
    );
  }
  const text = [question, ...files.slice(0, MOST_FILES), ...more, ...notes].join("\n");
  if (await dialog("info", text, { title: markConflicts ? "Merge" : "Apply" })) {
    const applied = await zelda.request("apply", { ...stored(node), dryRun: false, markConflicts });
    for (const uri of applied.conflicts) {
      await window.showTextDocument(Uri.parse(uri), { preview: false });
    }
    const rest = applied.conflicts.length > 0 ? " Now resolve the conflicts." : "";
    void notify("info", `Applied the changes of ${node.row.label}.${rest}`);
  }
}

export async function compare(context: Context, node: RowNode): Promise<void> {
  const { kind, id } = node.row;
  const runs = context.projects.runsOf(node.project);
  const rows = kind === "run" ? runs : await evaluationsNear(context, node, runs);
  const others = rows.filter((row) => row.id !== id && row.actions.includes("compare"));
  if (others.length === 0) {
    void notify("info", `There is no other ${kind} to compare it with.`);
    return;
  }
  const choices = others.map(({ id, label, description }) => ({ id, label, description }));
  const other = await pick(`Choose the ${kind} to hold it against`, choices);
  if (other) {
    const text = { ...stored(node), kind: "comparison" as const, part: other.id };
    await context.zelda.request("document", text); // A preview would swallow a refusal.
    await commands.executeCommand("markdown.showPreview", documentUri("Comparison.md", text));
  }
}

/** List the evaluations of the row's own run and of the latest runs. */
async function evaluationsNear({ zelda }: Context, { project, above }: RowNode, runs: Row[]) {
  const found: Row[] = [];
  for (const id of new Set(
    [...above.slice(0, 1), ...runs.slice(0, RECENT_RUNS)].map((r) => r.id),
  )) {
    const below = (part?: string) => zelda.request("runs", { uri: project.uri, id, part });
    for (const row of await below(id === above[0]?.id ? above[1]?.id : undefined).catch(() => [])) {
      found.push({ ...row, description: [row.description, id].filter(Boolean).join(" · ") });
    }
  }
  return found;
}

function stored({ project, row }: RowNode): ResultParams {
  return { uri: project.uri, id: row.id };
}

/** Make a title for a tab, which would show only what follows a slash. */
function title({ row }: RowNode): string {
  return row.label.replaceAll("/", "\u2215");
}
