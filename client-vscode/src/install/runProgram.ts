/** Runs a program to its end, without a shell or any input. */

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/** A program that should end at once gets this long, which is enough on a busy machine. */
export const BRIEF_MS = 20_000;
const LONGEST_CAUSE = 300;

export interface Outcome {
  ok: boolean;
  stdout: string[];
  stderr: string[];
  /** This is its last line on standard error, or else how it ended. */
  cause: string;
}

interface Options {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  timeout?: number;
  signal?: AbortSignal;
  onLine?: (line: string) => void;
}

/** A failure is an outcome. It rejects only when the signal aborts, with the signal's reason. */
export async function runProgram(
  [program, ...parameters]: [string, ...string[]],
  { onLine, ...options }: Options,
): Promise<Outcome> {
  options.signal?.throwIfAborted();
  const output = { stdout: [] as string[], stderr: [] as string[] };
  const failure = await new Promise<string | undefined>((resolve) => {
    const child = spawn(program, parameters, {
      ...options,
      stdio: ["ignore", "pipe", "pipe"],
      killSignal: "SIGKILL",
      windowsHide: true,
    });
    child.on("error", (error) => {
      if (!child.pid) {
        resolve(error.message);
      }
    });
    child.on("exit", (code, signal) => {
      const end = () => {
        resolve(code === 0 ? undefined : `it ended with ${signal ?? `status ${String(code)}`}`);
      };
      // Its last output follows, unless a child of its own keeps the pipes open.
      child.on("close", end);
      setTimeout(end, 2000);
    });
    for (const stream of ["stdout", "stderr"] as const) {
      createInterface(child[stream]).on("line", (line) => {
        if (line.trim()) {
          output[stream].push(line.trim());
          onLine?.(line);
        }
      });
    }
  }).catch(String);
  options.signal?.throwIfAborted();
  return { ...output, ok: !failure, cause: shorten(output.stderr.at(-1) ?? failure ?? "") };
}

/** VS Code cuts a long notification at its end, which is where the remedy is. */
export function shorten(line: string): string {
  return line.length > LONGEST_CAUSE ? `${line.slice(0, LONGEST_CAUSE)}…` : line;
}
