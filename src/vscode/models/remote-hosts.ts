import * as vscode from "vscode";
import type { Model } from "../../agent/agent.ts";
import { askRemoteHost, evidentRemoteHost } from "./installed.ts";

// Ollama runs some models in its cloud, behind the same address as the local ones. This file remembers which.

const ASK_AGAIN_MS = 10_000;

const answers = new Map<string, string | undefined>();
const askedAt = new Map<string, number>();
const learned = new vscode.EventEmitter<void>();
const keyOf = ({ provider, id, baseUrl }: Model) => JSON.stringify([provider, id, baseUrl]);

/** Fires when `knownRemoteHost` has something else to say. */
export const onDidLearnRemoteHost = learned.event;

/** Asks afresh, since a name can be given to another model. If Ollama does not answer, its last answer stands. */
export async function remoteHostOf(model: Model): Promise<string | undefined> {
  const evident = evidentRemoteHost(model);
  if (evident || model.provider !== "ollama") return evident;
  const key = keyOf(model);
  askedAt.set(key, Date.now());
  try {
    const host = await askRemoteHost(model);
    const isNews = host !== answers.get(key);
    answers.set(key, host);
    if (isNews) learned.fire();
  } catch {
    // The step will report a server that is not there.
  }
  return answers.get(key);
}

/** For the screen, which cannot wait. Ollama is asked in the background until it has answered once. */
export function knownRemoteHost(model: Model): string | undefined {
  const key = keyOf(model);
  if (!answers.has(key) && Date.now() - (askedAt.get(key) ?? 0) > ASK_AGAIN_MS) void remoteHostOf(model);
  return evidentRemoteHost(model) ?? answers.get(key);
}
