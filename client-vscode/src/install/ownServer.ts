/** Gives the server in the extension's own environment, installing it first if need be. */

import { cp, mkdir } from "node:fs/promises";
import { basename, delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { openProgress } from "../display";
import { ZeldaError } from "../protocol";
import type { Attempt } from "./attempt";
import { build } from "./build";
import { forgetConsent, requireConsent } from "./consent";
import {
  findFinished,
  hold,
  isBeingBuilt,
  programOf,
  removeUnused,
  USE_BEAT_MS,
} from "./environments";
import { installFailed } from "./pip";
import { findPython } from "./python";
import { findWheel, type Wheel } from "./wheel";

export async function ownServer(attempt: Attempt): Promise<string> {
  const { context, storage } = attempt;
  try {
    const wheel = await findWheel(context);
    await mkdir(storage, { recursive: true });
    const environment = (await findFinished(storage, wheel.key)) ?? (await install(wheel, attempt));
    context.subscriptions.push(hold(environment, USE_BEAT_MS));
    void removeUnused(storage, environment);
    await offerInTerminals(environment, attempt);
    return programOf(environment, "zelda-lsp");
  } catch (error) {
    // A full or read-only disk is no fault in Zelda.
    throw error instanceof ZeldaError ? error : installFailed(String(error));
  }
}

/** A few remedies need the `zelda` command. It goes last on PATH, and without its Python. */
async function offerInTerminals(environment: string, { context, log }: Attempt): Promise<void> {
  const [program, folder] = [programOf(environment, "zelda"), join(environment, "for-terminals")];
  try {
    await cp(program, join(folder, basename(program)), { force: false });
    context.environmentVariableCollection.append("PATH", delimiter + folder);
  } catch (error) {
    log.warn(`Terminals will not have the zelda command: ${String(error)}`);
  }
}

async function install(wheel: Wheel, attempt: Attempt): Promise<string> {
  await requireConsent(attempt);
  // This comes before the progress, which VS Code would show for a moment beside an error.
  const python = await findPython(attempt);
  const progress = openProgress("Installing Zelda", () => {
    attempt.abandon();
    // Otherwise the next window would begin the download again, unasked.
    void forgetConsent(attempt);
  });
  const report = progress.report.bind(progress);
  try {
    // This only saves a download. Two builds that begin at the same moment both succeed.
    while (await isBeingBuilt(attempt.storage, wheel.key)) {
      report("waiting for another window");
      await sleep(500);
      attempt.signal.throwIfAborted();
    }
    return (
      (await findFinished(attempt.storage, wheel.key)) ??
      (await build(wheel, python, attempt, report))
    );
  } finally {
    progress.close();
  }
}
