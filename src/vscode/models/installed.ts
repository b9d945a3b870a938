import * as z from "zod";
import type { Model, ModelName } from "../../agent/agent.ts";

/** Where Ollama and LM Studio listen, by provider. */
export function localAddresses(env: Record<string, string | undefined>): Record<string, string | undefined> {
  const lmStudio = addressIn(env.LMSTUDIO_HOST, 1234)?.replace(/(\/v1)?$/, "/v1");
  return { ollama: addressIn(env.OLLAMA_HOST, 11434), lmstudio: lmStudio };
}

/** As Ollama reads OLLAMA_HOST: each part is optional, and a scheme brings its own port. */
function addressIn(variable = "", usualPort: number): string | undefined {
  const text = variable.trim().replace(/^["']|["']$/g, "");
  const [, scheme, host, port, path] = /^(https?:\/\/)?(\[.*\]|::1?$|[^:/]*)(:\d+)?(.*)$/.exec(text) ?? [];
  const name = !host || ["0.0.0.0", "[::]", "::", "::1"].includes(host) ? "localhost" : host;
  const url = URL.parse(`${scheme ?? "http://"}${name}${port ?? (scheme ? "" : `:${usualPort}`)}${path}`);
  return url?.href.replace(/\/+$/, "");
}

const hostIn = (url: string) => URL.parse(url)?.hostname || url;
const remote = z.object({ remote_host: z.string().transform(hostIn).optional() });
const tags = z.object({ models: z.array(remote.extend({ name: z.string() })) });
const shown = remote.extend({
  capabilities: z.array(z.string()).optional(),
  details: z.object({ parameter_size: z.string().optional() }).optional(),
});
const listed = z.object({
  data: z.array(z.object({ id: z.string(), type: z.string().optional(), state: z.string().optional() })),
});

/** The chat models of a developer's own server. None, if it is not there or does not say. */
export async function installedModels(provider: string, baseUrl: string): Promise<ModelName[]> {
  const root = rootOf(baseUrl);
  try {
    if (provider === "ollama") {
      const { models } = tags.parse(await ask(`${root}/api/tags`));
      return (await Promise.all(models.map(({ name, remote_host }) => ollamaModel(root, name, remote_host)))).flat();
    }
    const { data } = listed.parse(await ask(provider === "lmstudio" ? `${root}/api/v0/models` : `${baseUrl}/models`));
    return data
      .filter(({ id, type }) => !/embed|rerank/i.test(type ?? id))
      .map(({ id, state }) => ({
        id,
        remoteHost: evidentRemoteHost({ provider, id, baseUrl }),
        ...(state === "loaded" && { name: "loaded", isRecommended: true }),
      }));
  } catch {
    return [];
  }
}

async function ollamaModel(root: string, id: string, listedHost?: string): Promise<ModelName[]> {
  const { capabilities, details, remote_host } =
    shown.safeParse(await ask(`${root}/api/show`, { model: id }).catch(() => {})).data ?? {};
  if (capabilities && !capabilities.includes("completion")) return [];
  const remoteHost = listedHost || remote_host || evidentRemoteHost({ provider: "ollama", id, baseUrl: root });
  const size = details?.parameter_size;
  return [
    { id, name: size, remoteHost, isRecommended: capabilities?.includes("tools") && !remoteHost && !isTiny(size) },
  ];
}

/** Under 5B parameters, a model that advertises tools seldom manages them. Ollama writes "3.1B" or "494.03M". */
const isTiny = (size = "") => /^([\d.]+[KM]|[0-4](\.\d+)?B)$/.test(size);

const CLOUD = "ollama.com";

/**
 * Ollama passes any name whose tag is `cloud` or ends in `-cloud` on to its cloud, at its compatible address too. Such
 * a model need not be installed, and the cloud itself answers `/api/show` for it, so only the name shows where it runs.
 */
export function evidentRemoteHost({ provider, id, baseUrl = "" }: Model): string | undefined {
  const isNamedSo = ["ollama", "openai-compatible"].includes(provider) && /:([^:/]*-)?cloud$/i.test(id);
  return isNamedSo || hostIn(baseUrl) === CLOUD ? CLOUD : undefined;
}

/** A copy of a cloud model can have any name. Rejects if Ollama does not answer. */
export async function askRemoteHost({ id, baseUrl = "http://localhost:11434" }: Model): Promise<string | undefined> {
  return remote.parse(await ask(`${rootOf(baseUrl)}/api/show`, { model: id })).remote_host || undefined;
}

const rootOf = (baseUrl: string) => baseUrl.replace(/\/(v1|api)$/, "");

async function ask(url: string, body?: object): Promise<unknown> {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  return (await fetch(url, { ...post, redirect: "error", signal: AbortSignal.timeout(3000) })).json();
}
