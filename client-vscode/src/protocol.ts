/** What the server offers beyond plain LSP. server/zelda/lsp/commands.py routes it. */

import { ErrorCodes, ResponseError } from "vscode-languageclient/node";

export interface Problem {
  code: string;
  message: string;
  userMessage: string;
}

export interface Suite {
  name: string;
  uri: string;
  line: number;
  summary: string;
  criteria: { text: string; label: string; line: number }[];
}

export interface Project {
  uri: string;
  name: string;
  suites: Suite[];
}

export interface Row {
  id: string;
  kind: "run" | "group" | "evaluation";
  label: string;
  description: string;
  tooltip: string;
  state: string;
  actions: string[];
  /** Set while a run is under way. */
  progress: string | null;
  revision: number;
}

export interface Standing {
  name: string;
  state: "queued" | "started" | "passed" | "failed" | "errored" | "skipped";
  messages: string[];
  durationMs: number | null;
  criteria: Standing[];
}

export interface Diagnosis {
  runtime: "docker" | "podman" | null;
  runtimeVersion: string | null;
  agentbox: string | null;
  devcontainerCli: string | null;
  keySource: string | null;
  orbstack: boolean;
  insideContainer: boolean;
  backend: string;
  suites: { suite: string; backend: string }[];
  problems: Problem[];
}

export interface InProject {
  uri: string;
}

export interface Stored extends InProject {
  id: string;
}

export interface Text extends Stored {
  kind: "transcript" | "patch" | "before" | "after" | "comparison";
  part?: string;
}

export interface Wish extends InProject {
  suites?: string[];
  trials?: number;
  against?: string;
  confirm?: boolean;
}

/** Each with what it takes and what it gives. */
export interface Commands {
  detectRuntime: [InProject, Diagnosis];
  run: [Wish, { runId: string }];
  showRun: [InProject & { runId: string }, null];
  cancelRun: [InProject & { runId: string }, unknown];
}

export interface Requests {
  projects: [object, Project[]];
  backend: [InProject, { text: string; tooltip: string; warning: boolean; remote?: true }];
  runs: [InProject & { id?: string; part?: string }, Row[]];
  standings: [Stored, { suites: Standing[]; ended: boolean; result: string }];
  changes: [Stored, { path: string; before: boolean; after: boolean }[] | null];
  document: [Text, string];
  report: [Stored, string];
  program: [object, [string, ...string[]]];
  init: [InProject, { uri: string; action: string }[]];
  commits: [InProject, { commit: string; label: string; description: string }[]];
  new: [InProject & { name?: string; commit?: string }, { name: string; uri: string }];
  apply: [Stored & { dryRun: boolean }, { files: string[]; notes: string[] }];
  resume: [Stored & { trials: number }, null];
  rescore: [Stored, null];
  demo: [object, { uri: string }];
}

/** The client's own errors take the shape of the server's. */
export class ZeldaError extends Error implements Problem {
  constructor(
    readonly code: string,
    message: string,
    readonly userMessage: string,
  ) {
    super(message);
  }
}

/** Give whatever was thrown a code and a remedy. */
export function explain(error: unknown): Problem {
  if (error instanceof ResponseError && error.code === ErrorCodes.MethodNotFound) {
    return {
      code: "SERVER_OUTDATED",
      message: "The zelda-lsp that was found is older than this extension",
      userMessage: "Upgrade it, or remove it so that the extension installs its own.",
    };
  }
  const problem: unknown = error instanceof ResponseError ? error.data : error;
  if (typeof problem === "object" && problem !== null && "userMessage" in problem) {
    return problem as Problem;
  }
  return {
    code: "INTERNAL_ERROR",
    message: error instanceof Error ? error.message : String(error),
    userMessage: "Try again. If it happens again, please report it with Zelda's log.",
  };
}
