import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { ModelName, Provider } from "../../agent/agent.ts";
import { hasKey, type Secrets } from "../../agent/keys.ts";
import { canAnswer, EDITOR_PROVIDER, type EditorModel, idOf } from "./editor-models.ts";
import { installedModels, localAddresses } from "./installed.ts";

/** Where a model can come from. */
export interface Source extends Provider {
  /** Why it can be used with nothing more to enter. */
  ready?: string;
  /** It has answered with these models, so neither its address nor a key is asked for. */
  found?: { address: string; models: ModelName[] };
  isUnlisted?: boolean;
}

/** Another extension answers for its models, and may never do so. */
const PATIENCE_MS = 5000;

/** The editor's own models, the servers that are running, and the catalogue. */
export async function sourcesFrom(catalogue: Promise<Provider[]>, secrets: Secrets): Promise<Source[]> {
  const running = Object.entries(localAddresses(process.env)).map(async ([id, address]) => {
    const models = address ? await installedModels(id, address) : [];
    const provider = (await catalogue).find((each) => each.id === id);
    if (!provider || !address || !models.length) return [];
    return [{ ...provider, ready: whereTheyRun(models, address), found: { address, models } }];
  });
  const withKeys = catalogue.then((providers) =>
    Promise.all(
      providers.map(async (provider) => {
        if (provider.refused || !provider.needsKey || provider.needsBaseUrl) return provider;
        if (await hasKey({ provider: provider.id }, secrets)) return { ...provider, ready: "with your stored key" };
        return provider.hasKeyVariable ? { ...provider, ready: "with the key in your environment" } : provider;
      }),
    ),
  );
  return (await Promise.all([inEditor(), ...running, withKeys])).flat();
}

function whereTheyRun(models: ModelName[], address: string): string {
  if (models.some(({ remoteHost }) => !remoteHost)) return `running at ${new URL(address).host}`;
  const hosts = new Set(models.map(({ remoteHost }) => remoteHost));
  return `cloud models only: ${sendsCodeTo([...hosts].join(" and "))}`;
}

/** The models in one line. Those in the cloud come first, since the end of a long line is cut off. */
export function modelsLine(models: ModelName[]): string {
  const idsOf = (some: ModelName[]) => some.map(({ id }) => id).join(", ");
  const remote = idsOf(models.filter(({ remoteHost }) => remoteHost));
  const local = idsOf(models.filter(({ remoteHost }) => !remoteHost));
  return remote && local ? `In the cloud: ${remote} · Local: ${local}` : remote || local;
}

export const sendsCodeTo = (host: string) => `sends your code to ${host}`;

async function inEditor(): Promise<Source[]> {
  const asked = Promise.resolve(vscode.lm.selectChatModels()).catch(() => []);
  const offered: EditorModel[] = await Promise.race([asked, sleep(PATIENCE_MS, [])]);
  const models = offered.filter(canAnswer).map((model) => ({
    id: idOf(model),
    name: model.name,
    isRecommended: model.capabilities?.supportsToolCalling,
  }));
  const source = { id: EDITOR_PROVIDER, name: "The editor's models", needsKey: false, needsBaseUrl: false };
  return models.length ? [{ ...source, ready: "no key needed", found: { address: "", models } }] : [];
}
