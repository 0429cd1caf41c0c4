/** The server offers these types and errors beyond plain LSP. The types come from its models. */

import { ErrorCodes, ResponseError } from "vscode-languageclient/node";

import type { ErrorJson, ProjectParams, Protocol, Row } from "./generated";

export type {
  DoctorJson as Diagnosis,
  DocumentParams,
  ProjectNode as Project,
  ProjectParams,
  ResultParams,
  Row,
  RunParams,
  ItemState,
  SuiteNode as Suite,
} from "./generated";

export type Problem = ErrorJson;
/** The user pressed this button in the message about a run of this project. */
export interface Pressed extends ProjectParams {
  /** The server's `Button` lists these. Most are the names of the extension's commands. */
  action: string;
  row?: Row | null;
  file?: string | null;
}
export type Commands = Protocol["commands"];
export type Requests = Protocol["requests"];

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
