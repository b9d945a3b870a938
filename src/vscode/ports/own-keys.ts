import * as vscode from "vscode";
import { allStored } from "../../agent/keys.ts";
import { secretsOf, spellingsOf } from "../../agent/redact.ts";
import type { Ports } from "../../controller/ports.ts";

/** The keys that the developer has stored or named in the settings. They are read again when any of those change. */
export function ownKeys({ secrets, subscriptions }: vscode.ExtensionContext, runSettings: Ports["runSettings"]) {
  const byFolder = new Map<string, Promise<string[]>>();
  const forget = () => byFolder.clear();
  subscriptions.push(secrets.onDidChange(forget), vscode.workspace.onDidChangeConfiguration(forget));

  async function read(root: string): Promise<string[]> {
    // Without a usable model there are no settings for a step, and the manual route still sends text.
    const [stored, inUse] = await Promise.all([
      secrets.keys().then((names) => allStored(secrets, names)),
      runSettings(root).then(secretsOf, () => []),
    ]);
    return spellingsOf([...stored, ...inUse]);
  }
  return (root: string): Promise<string[]> => {
    const keys = byFolder.get(root) ?? read(root);
    byFolder.set(root, keys);
    keys.catch(forget);
    return keys;
  };
}
