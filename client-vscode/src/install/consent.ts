/**
 * Asks once whether to install.
 *
 * The answer is a file and not global state, which would speak for every remote machine as well.
 */

import { once } from "node:events";
import { readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, sep } from "node:path";
import { commands } from "vscode";

import { dialog, notify } from "../display";
import { RESTART_SERVER } from "../failure";
import { type Attempt, declined } from "./attempt";

const YES = "Install";
const NO = "Don't install";

/** Return if the user agrees, now or earlier. Reject with DECLINED if not. */
export async function requireConsent(attempt: Attempt): Promise<void> {
  let answer = await recall(attempt);
  attempt.signal.throwIfAborted();
  if (answer !== YES && attempt.explicit) {
    answer = await ask(attempt);
  } else if (answer !== YES && answer !== NO) {
    answer = await offer(attempt);
  }
  if (answer !== YES) {
    attempt.log.info("The language server is not installed. Any Zelda command offers it again.");
    throw declined();
  }
}

export async function forgetConsent(attempt: Attempt): Promise<void> {
  await rm(answerFile(attempt), { force: true });
}

/** A command waits for this answer, so it is a dialog. */
async function ask(attempt: Attempt): Promise<string | undefined> {
  const buttons = [{ title: YES }, { title: NO, isCloseAffordance: true }];
  const pressed = await dialog("info", question(attempt).join("\n"), ...buttons);
  return remember(attempt, pressed?.title);
}

/** Opening a project must not interrupt, so this is a notification. Closing it is no answer. */
async function offer(attempt: Attempt): Promise<string | undefined> {
  const answered = notify("info", question(attempt).join(" "), YES, NO).then(async (pressed) => {
    attempt.offering = false;
    // A notification cannot be withdrawn, so its button must work after the attempt is over too.
    const late = attempt.signal.aborted && (await recall(attempt)) !== YES;
    await remember(attempt, pressed);
    if (late && pressed === YES) {
      void commands.executeCommand(RESTART_SERVER);
    }
    return pressed;
  });
  attempt.offering = true;
  return Promise.race([answered, once(attempt.signal, "abort").then(() => undefined)]);
}

function question({ storage }: Attempt): string[] {
  const place = storage.startsWith(homedir() + sep)
    ? `~${storage.slice(homedir().length)}`
    : storage;
  return [
    "Install Zelda's language server?",
    "It checks your files and runs suites.",
    "This downloads about 180 MB with pip (Claude Code and Python packages), " +
      `and takes about 430 MB in ${place}.`,
  ];
}

function recall(attempt: Attempt): Promise<string | undefined> {
  return readFile(answerFile(attempt), "utf8").catch(() => undefined);
}

async function remember(attempt: Attempt, answer: string | undefined) {
  if (answer) {
    await writeFile(answerFile(attempt), answer);
  }
  return answer;
}

function answerFile({ storage }: Attempt): string {
  return join(storage, "answer");
}
