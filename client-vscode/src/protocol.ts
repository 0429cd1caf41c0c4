/** What the server offers beyond plain LSP. docs/editor.md describes it. */

import {
  ExecuteCommandRequest,
  type LanguageClient,
  ResponseError,
} from "vscode-languageclient/node";

export interface Problem {
  code: string;
  message: string;
  userMessage: string;
}

export interface Suite {
  name: string;
  uri: string;
  summary: string;
}

export interface Project {
  uri: string;
  name: string;
  suites: Suite[];
  activeRuns: string[];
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

interface Commands {
  detectRuntime: { argument: { uri: string }; result: Diagnosis };
  run: { argument: { uri: string; suites: string[] }; result: { runId: string } };
  cancelRun: { argument: { uri: string; runId: string }; result: { status: string } };
}

export async function execute<Name extends keyof Commands>(
  client: LanguageClient,
  name: Name,
  argument: Commands[Name]["argument"],
): Promise<Commands[Name]["result"]> {
  const request = { command: `zelda.server.${name}`, arguments: [argument] };
  return (await client.sendRequest(
    ExecuteCommandRequest.type,
    request,
  )) as Commands[Name]["result"];
}

export function describeProject(client: LanguageClient, uri: string): Promise<Project> {
  return client.sendRequest<Project>("zelda/project", { uri });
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
