/** Puts pip's output in a person's words. */

import { ZeldaError } from "../protocol";
import { type Outcome, shorten } from "./runProgram";

const NETWORK =
  /connection broken|Could not fetch URL|Connection\w*(Error|Pool)|ProxyError|timed out|incomplete-download/;
// pip takes an index that it cannot reach for an empty one.
const EMPTY_INDEX = /from versions: none|no matching distributions available/;
const REFUSED = /HTTP error [45]\d\d|too many [45]\d\d error responses/;

/** Say what pip is doing, if this line tells. */
export function describeStep(line: string): string | undefined {
  const [, name, size] = /^\s*Downloading (?:\S*\/)?([^-\s]+)-\S+ (\(.+\))/.exec(line) ?? [];
  if (name && size && !line.includes(".metadata ")) {
    return `downloading ${name.replaceAll("_", "-")} ${size}`;
  }
  const [, collected] = /^Collecting ([\w.-]+)/.exec(line) ?? [];
  if (collected) {
    return `fetching ${collected}`;
  }
  if (line.startsWith("Installing collected packages")) {
    return `unpacking ${String(line.split(",").length)} packages`;
  }
  return line.includes("Retrying (") ? "no connection, trying again" : undefined;
}

export function explainPip({ stdout, stderr, cause }: Outcome): ZeldaError {
  // pip names its indexes, without their passwords, unless it has only the default one.
  const index = /^Looking in indexes: (.+)/m.exec(stdout.join("\n"))?.[1] ?? "pypi.org";
  const all = stderr.join("\n");
  // A connection that broke and then recovered leaves warnings, and is not the cause.
  const errors = stderr.filter((line) => !line.startsWith("WARNING")).join("\n");
  const evidence = EMPTY_INDEX.test(errors) ? all : errors;
  if (evidence.includes("CERTIFICATE_VERIFY_FAILED")) {
    return new ZeldaError(
      "INSTALL_FAILED",
      "Zelda could not download its packages: pip does not trust the index's certificate",
      "Behind a company proxy, run 'pip config set global.cert FILE' with its certificate, and try again.",
    );
  }
  if (NETWORK.test(evidence)) {
    return new ZeldaError(
      "INSTALL_FAILED",
      `Zelda could not download its packages: pip cannot reach the package index ${index}`,
      "Check your network connection and try again. Behind a proxy, set http.proxy in VS Code. For a mirror, run 'pip config set global.index-url URL'.",
    );
  }
  if (EMPTY_INDEX.test(errors) || REFUSED.test(errors)) {
    const name = /satisfies the requirement ([\w.-]+)/.exec(errors)?.[1] ?? "a package";
    return new ZeldaError(
      "INSTALL_FAILED",
      `Zelda could not download its packages: the package index ${index} did not supply ${name}`,
      "It may be down, or have no build for this machine. Try again later. For a mirror, run 'pip config set global.index-url URL'.",
    );
  }
  const error = stderr.find((line) => /^error: /i.test(line))?.slice("error: ".length);
  return installFailed(error ? shorten(error) : cause);
}

export function installFailed(cause: string): ZeldaError {
  return new ZeldaError(
    "INSTALL_FAILED",
    `Zelda could not install its language server: ${cause}`,
    "The log has the details. Try again, or set zelda.pythonPath to another Python.",
  );
}
