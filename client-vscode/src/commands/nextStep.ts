/** Does the next step that the user chose in the message at a run's end. */

import { commands, Uri, window } from "vscode";

import type { Connection } from "../connection";
import type { Pressed } from "../protocol";

export async function takeNextStep(zelda: Connection, button: Pressed): Promise<void> {
  const { uri, action, row, file } = button;
  if (action === "open") {
    await window.showTextDocument(Uri.joinPath(Uri.parse(uri), file ?? ""));
  } else if (action === "sourceControl") {
    await commands.executeCommand("workbench.view.scm");
  } else if (action === "ablate") {
    await commands.executeCommand("zelda.server.run", { uri, ablate: [], confirm: true });
  } else {
    const project = (await zelda.request("projects", {})).find((each) => each.uri === uri);
    const node = row ? { project, row, above: [] } : undefined;
    await commands.executeCommand(`zelda.${action}`, node);
  }
}
