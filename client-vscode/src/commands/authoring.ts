/** These commands make a project or a suite. */

import { commands, Uri, window, workspace } from "vscode";

import { enter, notify, openProgress, pick } from "../display";
import { chooseFolder, saveFiles } from "../files";
import type { Project } from "../protocol";
import { showText } from "../views/documents";
import { suiteName } from "../wording";
import type { Context } from "./context";
import { verify } from "./keyless";

export async function initialise({ zelda, projects }: Context): Promise<void> {
  const folder = await chooseFolder();
  if (!folder) {
    return;
  }
  const written = await zelda.request("init", { uri: folder.toString() });
  await projects.refresh();
  for (const { uri } of written.filter(({ uri }) => /\.ya?ml$/.test(uri))) {
    await window.showTextDocument(Uri.parse(uri), { preview: false });
  }
  const said = written.map(({ uri, action }) => {
    return `${action} ${workspace.asRelativePath(Uri.parse(uri), false)}.`;
  });
  void notify("info", said.join(" "), "Make suites from history").then(
    (pressed) => pressed && commands.executeCommand("zelda.newSuitesFromHistory"),
  );
}

export async function newSuite({ zelda, projects }: Context): Promise<void> {
  const project = await projects.chooseOwn();
  const name = project && (await enterName(project));
  if (project && name) {
    const { uri } = await zelda.request("new", { uri: project.uri, name });
    await window.showTextDocument(Uri.parse(uri));
  }
}

/** The box stays open, with its text, until that gives a name which is free. */
async function enterName({ suites }: Project): Promise<string> {
  const validateInput = (text: string) => {
    const name = suiteName(text);
    if (suites.some((suite) => suite.name.toLowerCase() === name.toLowerCase())) {
      return `There is a suite named ${name} already.`;
    }
    return name || !text ? undefined : "A name needs a letter or a digit.";
  };
  const options = { placeHolder: "fix the rounding", validateInput };
  return suiteName((await enter("The suite's name", options)) ?? "");
}

export async function draftExpectations({ zelda, projects }: Context): Promise<void> {
  const project = await projects.chooseOwn();
  if (project) {
    await zelda.execute("draft", { uri: project.uri });
  }
}

export async function newSuitesFromHistory({ zelda, projects }: Context): Promise<void> {
  const project = await projects.chooseOwn();
  const validateInput = (text: string) =>
    /^\s*[1-9]\d{0,2}\s*$/.test(text) ? undefined : "Give a whole number from 1 to 999.";
  const question = "How many suites from history should the project have?";
  const count = project && (await enter(question, { value: "10", validateInput }));
  if (!project || !count) {
    return;
  }
  await saveFiles();
  const found = await zelda.request("fromHistory", { uri: project.uri, count: Number(count) });
  await showText("Suites from history", found.report);
  if (found.uris.length === 0) {
    if (await notify("info", found.summary, "Write a suite")) {
      await commands.executeCommand("zelda.newSuite");
    }
  } else if (await notify("info", found.summary, "Open the new suites")) {
    for (const uri of found.uris) {
      await window.showTextDocument(Uri.parse(uri), { preview: false });
    }
  }
}

export async function newSuiteFromCommit(context: Context): Promise<void> {
  const { zelda, projects } = context;
  const project = await projects.chooseOwn();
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
    await verify(context, project, name);
  }
}
