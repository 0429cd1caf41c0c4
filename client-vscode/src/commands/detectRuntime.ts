import { RelativePattern, Uri, window, workspace } from "vscode";

import { dialog, openProgress } from "../display";
import { remedyFor } from "../failure";
import { chooseFolder, PROJECT_FILES } from "../files";
import type { Diagnosis } from "../protocol";
import type { Context } from "./context";

const RUNTIMES = { docker: "Docker", podman: "Podman" };
// A dialog cannot scroll, so past this many it names only the suites that differ.
const MOST_SUITES = 10;
const IN_THE_PROJECT_FILE = [
  "AGENTBOX_NOT_FOUND",
  "RUNTIME_UNAVAILABLE",
  "CONFIG_PARSE_FAILED",
  "CONFIG_VALIDATION_FAILED",
];

/** Show what `zelda doctor` finds for a project, or for a folder that has none yet. */
export async function detectRuntime({ zelda, projects }: Context): Promise<void> {
  await projects.refresh();
  const project = projects.all.length > 0 ? await projects.choose() : await folderAsProject();
  if (!project) {
    return;
  }
  const progress = openProgress("Zelda: looking for Docker and Podman");
  const diagnosis = await zelda.execute("detectRuntime", { uri: project.uri }).finally(() => {
    progress.close();
  });
  const status = await zelda.request("backend", { uri: project.uri }).catch(() => undefined);
  const cluster = status?.remote
    ? `Runs go to a cluster\n${status.tooltip}\n\nWithout zelda.scheduler: `
    : "";
  const severity = diagnosis.problems.length > 0 && !cluster ? "warning" : "info";
  const isInFile = (code: string) => projects.all.length > 0 && IN_THE_PROJECT_FILE.includes(code);
  const remedies = diagnosis.problems.flatMap(
    ({ code }) => remedyFor(code) ?? (isInFile(code) ? openFile(project) : []),
  );
  const buttons = [...new Set(remedies.map(({ title }) => title))].map((title) => ({ title }));
  const close = { title: "Close", isCloseAffordance: true };
  const text = cluster + describe(project.name, diagnosis);
  const pressed = await dialog(severity, text, ...buttons, close);
  await remedies.find(({ title }) => title === pressed?.title)?.carryOut();
}

async function folderAsProject() {
  const folder = await chooseFolder();
  return folder && { uri: folder.toString(), name: folder.path.split("/").at(-1) ?? "" };
}

function openFile(project: { uri: string }) {
  const pattern = new RelativePattern(Uri.parse(project.uri), PROJECT_FILES.replace("**/", ""));
  const carryOut = async () => {
    for (const file of await workspace.findFiles(pattern)) {
      await window.showTextDocument(file);
    }
  };
  return { title: "Open project file", carryOut };
}

function headline(project: string, { backend, problems }: Diagnosis): string {
  // Without a runtime, suites still run on this machine, unless they require a container.
  const blocks = problems.some(
    ({ code, userMessage }) =>
      code !== "RUNTIME_UNAVAILABLE" || userMessage.includes("requireContainer"),
  );
  if (blocks) {
    return `Something keeps suites of ${project} from running`;
  }
  const place = backend === "container" ? "in a container" : "on this machine, without isolation";
  return `Suites of ${project} run ${place}`;
}

function describe(project: string, diagnosis: Diagnosis): string {
  const { runtime, agentbox, orbstack, insideContainer, backend, suites, problems } = diagnosis;
  const version = diagnosis.runtimeVersion ? ` ${diagnosis.runtimeVersion}` : "";
  return [
    headline(project, diagnosis),
    `Backend: ${backend}`,
    ...suites
      .filter((suite) => suites.length <= MOST_SUITES || suite.backend !== backend)
      .map((suite) => `Backend of ${suite.suite}: ${suite.backend}`),
    `Runtime: ${runtime ? RUNTIMES[runtime] + version : "none found"}${orbstack ? " (OrbStack is installed)" : ""}`,
    `agentbox: ${agentbox ?? "none found"}`,
    `devcontainer CLI: ${diagnosis.devcontainerCli ?? "none found"}`,
    `API key: ${diagnosis.keySource ?? "not set"}`,
    ...(insideContainer ? ["Zelda itself runs inside a container."] : []),
    // A remedy's further lines would push the other problems out of the dialog.
    ...problems.map(
      ({ message, userMessage }) => `\n${message}\n${userMessage.replace(/\n.*/s, "")}`,
    ),
  ].join("\n");
}
