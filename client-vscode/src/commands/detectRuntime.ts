import { dialog, openProgress } from "../display";
import type { Diagnosis } from "../protocol";
import type { Context } from "./context";

const RUNTIMES = { docker: "Docker", podman: "Podman" };
// A dialog cannot scroll, so past this many it names only the suites that differ.
const MOST_SUITES = 10;

/** Show what `zelda doctor` finds for a project. */
export async function detectRuntime({ zelda, projects }: Context): Promise<void> {
  const project = await projects.choose();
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
  await dialog(severity, cluster + describe(project.name, diagnosis), {
    title: "Close",
    isCloseAffordance: true,
  });
}

function describe(project: string, diagnosis: Diagnosis): string {
  const { runtime, agentbox, orbstack, insideContainer, backend, suites, problems } = diagnosis;
  const version = diagnosis.runtimeVersion ? ` ${diagnosis.runtimeVersion}` : "";
  const place = backend === "container" ? "in a container" : "on this machine, without isolation";
  return [
    `Suites of ${project} run ${place}`,
    `Backend: ${backend}`,
    ...suites
      .filter((suite) => suites.length <= MOST_SUITES || suite.backend !== backend)
      .map((suite) => `Backend of ${suite.suite}: ${suite.backend}`),
    `Runtime: ${runtime ? RUNTIMES[runtime] + version : "none found"}${orbstack ? " (OrbStack is installed)" : ""}`,
    `agentbox: ${agentbox ?? "none found"}`,
    `devcontainer CLI: ${diagnosis.devcontainerCli ?? "none found"}`,
    `API key: ${diagnosis.keySource ?? "not set"}`,
    ...(insideContainer ? ["Zelda itself runs inside a container."] : []),
    ...problems.map(({ message, userMessage }) => `\n${message}\n${userMessage}`),
  ].join("\n");
}
