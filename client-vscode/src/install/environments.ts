/**
 * Keeps the extension's virtual environments on disk.
 *
 * One cannot be moved once it is built, so each build gets a new folder, which no other window
 * writes to, and marks it as finished last. A folder's time says when a window last held it.
 */

import { existsSync } from "node:fs";
import { mkdtemp, readdir, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Disposable } from "vscode";

import { programIn, WINDOWS } from "./programs";
import { BRIEF_MS, runProgram } from "./runProgram";

const PREFIX = "env-";
const FINISHED = "finished";
const HOUR_MS = 3_600_000;
export const BUILD_BEAT_MS = 2000;
export const USE_BEAT_MS = HOUR_MS;
// A run's worker outlives its window, and goes on loading files from the environment.
const KEPT_MS = 7 * 24 * HOUR_MS;

export function programOf(environment: string, name: string): string {
  return programIn(join(environment, WINDOWS ? "Scripts" : "bin"), name);
}

export function createFolder(storage: string, key: string): Promise<string> {
  return mkdtemp(join(storage, `${PREFIX}${key}-`));
}

export async function markFinished(environment: string): Promise<void> {
  await writeFile(join(environment, FINISHED), "");
}

/** Give a finished environment that still works: its base Python may be gone, or upgraded. */
export async function findFinished(storage: string, key: string): Promise<string | undefined> {
  for (const environment of (await list(storage, key)).filter(isFinished)) {
    const python = programOf(environment, "python");
    const options = { cwd: storage, timeout: BRIEF_MS };
    if ((await runProgram([python, "-I", "-c", "import zelda"], options)).ok) {
      return environment;
    }
  }
  return undefined;
}

export async function isBeingBuilt(storage: string, key: string): Promise<boolean> {
  const unfinished = (await list(storage, key)).filter((folder) => !isFinished(folder));
  return (await Promise.all(unfinished.map(idleMs))).some((idle) => idle < 5 * BUILD_BEAT_MS);
}

/** Show other windows that this one needs the environment, until the result is disposed. */
export function hold(environment: string, beatMs: number): Disposable {
  const touch = () => void utimes(environment, new Date(), new Date()).catch(() => undefined);
  const timer = setInterval(touch, beatMs);
  touch();
  return new Disposable(() => {
    clearInterval(timer);
  });
}

export async function removeUnused(storage: string, current: string): Promise<void> {
  for (const environment of await list(storage, "")) {
    const limit = isFinished(environment) ? KEPT_MS : HOUR_MS;
    if (environment !== current && (await idleMs(environment)) > limit) {
      await remove(environment);
    }
  }
}

/** What cannot be removed now is unfinished from here on, and goes another time. */
export async function remove(environment: string): Promise<void> {
  await rm(join(environment, FINISHED), { force: true })
    .then(() => rm(environment, { recursive: true, force: true, maxRetries: 3 }))
    .catch(() => undefined);
}

async function list(storage: string, key: string): Promise<string[]> {
  const names = (await readdir(storage)).filter((name) => name.startsWith(PREFIX + key));
  return names.sort().map((name) => join(storage, name));
}

function isFinished(environment: string): boolean {
  return existsSync(join(environment, FINISHED));
}

async function idleMs(environment: string): Promise<number> {
  const found = await stat(environment).catch(() => undefined);
  return found ? Math.abs(Date.now() - found.mtimeMs) : Infinity;
}
