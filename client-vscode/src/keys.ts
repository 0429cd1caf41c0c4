/** Keeps API keys in VS Code's secret storage. They reach the server only in its environment. */

import { type SecretStorage, workspace } from "vscode";

import { enter, notify, pick } from "./display";
import { tick } from "./walkthrough";

const KEYS = [
  { label: "ANTHROPIC_API_KEY", description: "for Anthropic's API" },
  { label: "ANTHROPIC_AUTH_TOKEN", description: "for a gateway" },
  { label: "OPENAI_API_KEY", description: "for Codex" },
  { label: "PORTKEY_API_KEY", description: "for a judge behind Portkey" },
];

export async function environmentWithKeys(secrets: SecretStorage): Promise<NodeJS.ProcessEnv> {
  const stored = workspace.isTrusted ? await storedKeys(secrets) : {};
  return { ...process.env, ...stored, ZELDA_EDITOR_SECRETS: Object.keys(stored).join(",") };
}

export async function setKey(secrets: SecretStorage): Promise<void> {
  const name = (await pick("Choose the key to store", KEYS))?.label;
  const key = name && (await enter(`${name}, for VS Code's secret storage`, { password: true }));
  if (name && key) {
    await secrets.store(name, key);
    tick("key");
    void notify("info", `${name} is stored. Runs that you start in VS Code use it.`);
  }
}

export async function removeKey(secrets: SecretStorage): Promise<void> {
  const stored = await storedKeys(secrets);
  const choices = KEYS.filter(({ label }) => label in stored);
  if (choices.length === 0) {
    void notify("info", "No key is stored.");
    return;
  }
  const name = (await pick("Choose the key to remove", choices))?.label;
  if (name) {
    await secrets.delete(name);
    void notify("info", `${name} is no longer stored.`);
  }
}

async function storedKeys(secrets: SecretStorage): Promise<Record<string, string>> {
  const stored: Record<string, string> = {};
  for (const { label } of KEYS) {
    const key = await secrets.get(label);
    if (key) {
      stored[label] = key;
    }
  }
  return stored;
}
