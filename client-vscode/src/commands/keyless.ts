/** These commands answer without a key. Checking and auditing need no project either. */

import { commands, ConfigurationTarget, RelativePattern, Uri, window, workspace } from "vscode";

import { notify } from "../display";
import { chooseFolder, saveFiles } from "../files";
import type { Project } from "../protocol";
import { showText } from "../views/documents";
import { tick } from "../walkthrough";
import type { Context } from "./context";
import { chooseSuite } from "./running";

// The set-up's files have their findings while they are open, and each takes a tab.
const MOST_TABS = 10;

export async function checkSetUp({ zelda }: Context): Promise<void> {
  const folder = await chooseFolder();
  if (!folder) {
    return;
  }
  await saveFiles();
  const { summary, uris } = await zelda.request("check", { uri: folder.toString() });
  for (const uri of uris.slice(0, MOST_TABS).reverse()) {
    await window.showTextDocument(Uri.parse(uri), { preview: false });
  }
  await (uris.length > 0
    ? commands.executeCommand("workbench.actions.view.problems")
    : openInstructions(folder));
  tick("check");
  const more =
    uris.length > MOST_TABS
      ? ` They are in ${String(uris.length)} files, and the first ${String(MOST_TABS)} are open.`
      : "";
  void notify("info", summary + more, "Audit past sessions").then(
    (pressed) => pressed && commands.executeCommand("zelda.audit"),
  );
}

export async function audit({ zelda }: Context): Promise<void> {
  const folder = await chooseFolder();
  if (!folder) {
    return;
  }
  await saveFiles();
  const { ok, summary, text } = await zelda.request("audit", { uri: folder.toString() });
  if (!ok) {
    void notify("info", summary, "Try the demo").then(
      (pressed) => pressed && commands.executeCommand("zelda.tryDemo"),
    );
    return;
  }
  await showText("Past sessions", text);
  tick("audit");
  offerHints(summary, folder).catch(zelda.fail);
}

async function offerHints(summary: string, folder: Uri): Promise<void> {
  if (await notify("info", summary, "Always show on the lines")) {
    const settings = workspace.getConfiguration("zelda");
    await settings.update("showSessions", true, ConfigurationTarget.Global);
    await openInstructions(folder);
  }
}

async function openInstructions(folder: Uri): Promise<void> {
  const pattern = new RelativePattern(folder, "{CLAUDE.md,.claude/CLAUDE.md,AGENTS.md}");
  const found = await workspace.findFiles(pattern);
  const file = found.find(({ path }) => path.endsWith("/CLAUDE.md")) ?? found[0];
  if (file) {
    await window.showTextDocument(file);
  }
}

export async function verifySuite(context: Context): Promise<void> {
  const choice = await chooseSuite(context, "Choose a suite to verify");
  if (choice) {
    await verify(context, choice.project, choice.suite.name);
  }
}

export async function verify({ zelda }: Context, project: Project, suite: string): Promise<void> {
  await saveFiles();
  const { ok, summary, text } = await zelda.request("verify", { uri: project.uri, suite });
  notify(ok ? "info" : "warning", summary, "Show details")
    .then((pressed) => (pressed ? showText(`${suite} (verification)`, text) : undefined))
    .catch(zelda.fail);
}
