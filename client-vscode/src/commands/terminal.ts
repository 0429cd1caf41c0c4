/** These commands hand a person over to the `zelda` command, in a terminal of their own. */

import { ProcessExecution, Task, TaskPanelKind, TaskScope, tasks, Uri } from "vscode";

import type { Project } from "../protocol";
import type { RowNode } from "../views/runs";
import type { Context } from "./context";

export async function openShell(context: Context, { project, row }: RowNode): Promise<void> {
  await inTerminal(context, project, "shell", row.id);
}

/** Run it as a task, whose terminal stays open at the end, so that an error can be read. */
export async function inTerminal(
  { zelda }: Context,
  project: Project,
  command: string,
  subject: string,
) {
  const [program, ...options] = await zelda.request("program", {});
  const cwd = Uri.parse(project.uri).fsPath;
  const execution = new ProcessExecution(program, [...options, command, "--", subject], { cwd });
  const name = `${command} ${subject}`;
  const task = new Task({ type: "zelda", name }, TaskScope.Workspace, name, "zelda", execution);
  task.presentationOptions = { focus: true, echo: false, panel: TaskPanelKind.New };
  await tasks.executeTask(task);
}
