/** Finds a Python that can build Zelda's environment. */

import { basename, isAbsolute } from "node:path";
import { workspace } from "vscode";

import { ZeldaError } from "../protocol";
import type { Attempt } from "./attempt";
import { expandHome, findOnPath, WINDOWS } from "./programs";
import { BRIEF_MS, runProgram } from "./runProgram";

export type Command = [string, ...string[]];

const OLDEST_MINOR = 11;
const NAMES = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
// Any Python prints its version. Debian's then fails, unless its venv package is installed.
const PROBE = "import sys; print('%d.%d.%d' % sys.version_info[:3]); import ensurepip, venv";

interface Python {
  command: Command;
  major: number;
  minor: number;
  version: string;
  hasVenv: boolean;
}

export async function findPython(attempt: Attempt): Promise<Command> {
  // package.json gives this setting the machine's scope, so no workspace can set it.
  const configured = workspace.getConfiguration("zelda").get<string>("pythonPath");
  const unfit: Python[] = [];
  for (const command of configured ? fromSetting(configured) : fromPath()) {
    const python = await probe(command, attempt);
    if (python && isRecent(python) && python.hasVenv) {
      return command;
    } else if (python) {
      unfit.push(python);
    }
  }
  const [newest] = unfit.sort((a, b) => b.major - a.major || b.minor - a.minor);
  if (!newest) {
    throw notFound(configured);
  }
  throw isRecent(newest) ? lacksVenv(newest) : tooOld(newest, configured);
}

function fromSetting(configured: string): Command[] {
  const path = expandHome(configured);
  const found = isAbsolute(path) ? [path] : basename(path) === path ? findOnPath(path) : [];
  return found.map((program) => [program]);
}

function fromPath(): Command[] {
  return [
    ...(WINDOWS ? findOnPath("py") : []).map((launcher): Command => [launcher, "-3"]),
    ...NAMES.flatMap(findOnPath).map((program): Command => [program]),
  ];
}

async function probe(command: Command, attempt: Attempt): Promise<Python | undefined> {
  // The option -I is left out, because Python 2 lacks it.
  const { ok, stdout, cause } = await runProgram([...command, "-E", "-s", "-c", PROBE], {
    cwd: attempt.storage,
    timeout: BRIEF_MS,
    signal: attempt.signal,
  });
  const version = stdout.find((line) => /^\d+\.\d+\.\d+$/.test(line));
  attempt.log.info(`${command.join(" ")}: ${version ?? "not a Python"}${ok ? "" : `, ${cause}`}`);
  if (!version) {
    return undefined;
  }
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return { command, major, minor, version, hasVenv: ok };
}

function isRecent({ major, minor }: Python): boolean {
  return major > 3 || (major === 3 && minor >= OLDEST_MINOR);
}

function notFound(configured: string | undefined): ZeldaError {
  return new ZeldaError(
    "PYTHON_NOT_FOUND",
    configured
      ? `The setting zelda.pythonPath does not name a working Python: ${configured}`
      : "Zelda needs Python 3.11 or newer, and found no Python on PATH",
    remedy(configured),
  );
}

function tooOld({ command, version }: Python, configured: string | undefined): ZeldaError {
  return new ZeldaError(
    "PYTHON_TOO_OLD",
    `Zelda needs Python 3.11 or newer, and found only ${version} (${command[0]})`,
    remedy(configured),
  );
}

function remedy(configured: string | undefined): string {
  return configured
    ? "Set zelda.pythonPath to the full path of Python 3.11 or newer, or clear it to look on PATH."
    : "Install one from python.org or your package manager, or set zelda.pythonPath to one that you have.";
}

function lacksVenv({ command, version, minor }: Python): ZeldaError {
  return new ZeldaError(
    "INSTALL_FAILED",
    `Python ${version} (${command[0]}) cannot create virtual environments`,
    `On Debian or Ubuntu, run 'sudo apt install python3.${String(minor)}-venv' and try again. Or set zelda.pythonPath to another Python.`,
  );
}
