/** Builds one environment from the wheel. */

import { workspace } from "vscode";

import type { Attempt } from "./attempt";
import { BUILD_BEAT_MS, createFolder, hold, markFinished, programOf, remove } from "./environments";
import { describeStep, explainPip, installFailed } from "./pip";
import type { Command } from "./python";
import { runProgram } from "./runProgram";
import type { Wheel } from "./wheel";

const PIP_INSTALL = [
  ...["-m", "pip", "install", "--no-input", "--disable-pip-version-check", "--progress-bar=off"],
  // The user's pip.conf may ask for the user's site, and the machine may have no compiler.
  ...["--no-user", "--prefer-binary"],
];

/** Give a finished environment, or leave nothing behind. */
export async function build(
  wheel: Wheel,
  base: Command,
  attempt: Attempt,
  report: (step: string) => void,
): Promise<string> {
  const { storage, signal, log } = attempt;
  const onLine = (line: string) => {
    log.info(line);
    const step = describeStep(line);
    if (step) {
      report(step);
    }
  };
  // With -I and this folder, neither the workspace nor PYTHONPATH supplies a module.
  const run = async (python: Command, parameters: string[], explain?: typeof explainPip) => {
    const options = { cwd: storage, env: withProxy(), signal, onLine };
    const outcome = await runProgram([...python, "-I", "-X", "utf8", ...parameters], options);
    if (!outcome.ok) {
      throw explain?.(outcome) ?? installFailed(outcome.cause);
    }
  };

  const environment = await createFolder(storage, wheel.key);
  const held = hold(environment, BUILD_BEAT_MS);
  try {
    report("creating an environment");
    log.info(`Installing ${wheel.requirement} in ${environment}`);
    await run(base, ["-m", "venv", environment]);
    const python: Command = [programOf(environment, "python")];
    report("starting pip");
    await run(python, [...PIP_INSTALL, wheel.requirement], explainPip);
    report("checking the result");
    await run(python, ["-c", "import zelda.lsp.server"]);
    await markFinished(environment);
    return environment;
  } catch (error) {
    await remove(environment);
    throw error;
  } finally {
    held.dispose();
  }
}

/** Pass the proxy as a variable, because it may hold a password and anyone can read arguments. */
function withProxy(): NodeJS.ProcessEnv {
  // Only the user's own value counts, because a workspace must not choose where packages come from.
  const setting = workspace.getConfiguration("http").inspect<string>("proxy");
  const proxy = setting?.globalValue;
  return proxy ? { PIP_PROXY: proxy, ...process.env } : process.env;
}
