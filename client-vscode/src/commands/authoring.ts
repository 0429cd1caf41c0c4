/** Commands that make a project or a suite. */

import { Uri, window, workspace } from "vscode";

import { enter, notify, openProgress, pick } from "../display";
import { saveFiles } from "../files";
import { ZeldaError } from "../protocol";
import type { Context } from "./context";
import { inTerminal } from "./terminal";

export async function initialise({ zelda, projects }: Context): Promise<void> {
  const folders = (workspace.workspaceFolders ?? []).map(({ name, uri }) => ({ label: name, uri }));
  if (folders.length === 0) {
    throw new ZeldaError("NO_FOLDER", "No folder is open", "Open your project's folder first.");
  }
  const folder = folders.length === 1 ? folders[0] : await pick("Choose a folder", folders);
  if (!folder) {
    return;
  }
  const written = await zelda.request("init", { uri: folder.uri.toString() });
  await projects.refresh();
  for (const { uri } of written.filter(({ uri }) => /\.ya?ml$/.test(uri))) {
    await window.showTextDocument(Uri.parse(uri), { preview: false });
  }
  const said = written.map(({ uri, action }) => {
    return `${action} ${workspace.asRelativePath(Uri.parse(uri), false)}.`;
  });
  void notify("info", said.join(" "), "OK");
}

export async function newSuite({ zelda, projects }: Context): Promise<void> {
  const project = await projects.choose();
  const name = project && (await enter("The suite's name", { placeHolder: "fix-rounding" }));
  if (project && name) {
    const { uri } = await zelda.request("new", { uri: project.uri, name });
    await window.showTextDocument(Uri.parse(uri));
  }
}

export async function newSuiteFromCommit(context: Context): Promise<void> {
  const { zelda, projects } = context;
  const project = await projects.choose();
  if (!project) {
    return;
  }
  const progress = openProgress("Zelda: looking for fixes that came with tests");
  const commits = await zelda.request("commits", { uri: project.uri }).finally(() => {
    progress.close();
  });
  const other = { label: "Another commit…", description: "", commit: undefined };
  const choice = await pick("Choose the commit that solved the task", [...commits, other]);
  const commit = choice && (choice.commit ?? (await enter("A commit, branch or tag")));
  if (!commit) {
    return;
  }
  const { uri, name } = await zelda.request("new", { uri: project.uri, commit });
  await window.showTextDocument(Uri.parse(uri));
  const next = `Review the prompt and criteria of ${name}. Verify shows, without a key, that its tests fail before the commit and pass with it.`;
  if (await notify("info", next, "Verify")) {
    await saveFiles();
    await inTerminal(context, project, "verify", name);
  }
}
