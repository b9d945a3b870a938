import * as z from "zod";
import type { Model } from "./agent.ts";
import { sameAddress } from "./base-url.ts";

/** The part of the editor's SecretStorage that is used here. */
export interface Secrets {
  get(name: string): PromiseLike<string | undefined>;
  store(name: string, value: string): PromiseLike<void>;
  delete(name: string): PromiseLike<void>;
}

type Endpoint = Pick<Model, "provider" | "baseUrl">;

/** The key from the variable that the settings name, or else the stored one. */
export async function keyFor(
  endpoint: Endpoint,
  secrets: Pick<Secrets, "get">,
  variable: string,
  env: Record<string, string | undefined>,
): Promise<string | undefined> {
  if (variable) return keyFromVariable(variable, env);
  const keys = await storedKeys(secrets, endpoint.provider);
  const own = keys.find(({ baseUrl }) => sameAddress(baseUrl, endpoint.baseUrl));
  const [other] = keys.filter(({ key }) => key);
  if (own || !other) return own?.key || undefined;
  throw new Error(
    `The API key for ${endpoint.provider} was entered for ${addressOf(other)}, so it is not sent to ${addressOf(endpoint)}. ` +
      "Enter a key for this address, or an empty one if it needs none.",
  );
}

/** Binds a key to the provider at this address. An empty one records that the address gets no stored key. */
export async function storeKey(endpoint: Endpoint, secrets: Secrets, typed: string): Promise<void> {
  const keys = await storedKeys(secrets, endpoint.provider);
  const others = keys.filter(({ baseUrl }) => !sameAddress(baseUrl, endpoint.baseUrl));
  const all = [...others, { baseUrl: endpoint.baseUrl, key: cleanKey(typed) }];
  const name = `key:${endpoint.provider}`;
  await (all.some(({ key }) => key) ? secrets.store(name, JSON.stringify(all)) : secrets.delete(name));
}

export async function hasKey(endpoint: Endpoint, secrets: Secrets): Promise<boolean> {
  const keys = await storedKeys(secrets, endpoint.provider);
  return keys.some(({ baseUrl, key }) => key && sameAddress(baseUrl, endpoint.baseUrl));
}

/** The keys that are stored under these names, for any provider and address, and the secrets of MCP servers. */
export async function allStored(secrets: Pick<Secrets, "get">, names: readonly string[]): Promise<string[]> {
  const valuesOf = async (name: string) =>
    name.startsWith("key:")
      ? (await storedKeys(secrets, name.slice("key:".length))).map(({ key }) => key)
      : ((await secrets.get(name)) ?? []);
  return (await Promise.all(names.map(valuesOf))).flat();
}

export function addressOf({ baseUrl }: { baseUrl?: string }): string {
  return baseUrl ?? "the provider's own address";
}

const stored = z.array(z.object({ baseUrl: z.string().optional(), key: z.string() }));

async function storedKeys(secrets: Pick<Secrets, "get">, provider: string): Promise<z.infer<typeof stored>> {
  return stored.parse(JSON.parse((await secrets.get(`key:${provider}`)) ?? "[]"));
}

function keyFromVariable(variable: string, env: Record<string, string | undefined>): string {
  const name = variable.replace(/^(\$\{(env:)?|\$(env:)?|%)|[}%]$/g, "");
  const key = cleanKey(env[name] ?? "");
  if (key) return key;
  // People paste the key itself into this setting, so quote the value only if it looks like a variable's name.
  throw new Error(
    /^([A-Z_][A-Z\d_]*|[a-z_]+)$/.test(name)
      ? `The environment variable ${name}, named by taskContract.model.apiKeyEnv, is not set. Set it and restart the editor, or clear the setting and enter a key.`
      : "taskContract.model.apiKeyEnv does not name an environment variable that is set. If it holds the key itself, clear it and enter the key instead.",
  );
}

/** A key is often copied with its quotes, its variable or the header around it. */
function cleanKey(typed: string): string {
  return typed
    .replace(/[\u200b-\u200f\u2060]/g, "")
    .trim()
    .replace(/^(export +)?[A-Z][A-Z\d_]*_(KEY|TOKEN) *= *|^(Authorization: *)?Bearer +/, "")
    .replace(/^(["'])(.*)\1$/, "$2");
}
