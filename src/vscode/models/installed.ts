import * as z from "zod";
import type { ModelName } from "../../agent/agent.ts";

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

const tags = z.object({ models: z.array(z.object({ name: z.string() })) });
const shown = z.object({
  capabilities: z.array(z.string()).optional(),
  details: z.object({ parameter_size: z.string().optional() }).optional(),
});
const listed = z.object({
  data: z.array(z.object({ id: z.string(), type: z.string().optional(), state: z.string().optional() })),
});

/** The chat models of a developer's own server. None, if it is not there or does not say. */
export async function installedModels(provider: string, baseUrl: string): Promise<ModelName[]> {
  const root = baseUrl.replace(/\/(v1|api)$/, "");
  try {
    if (provider === "ollama") {
      const { models } = tags.parse(await ask(`${root}/api/tags`));
      return (await Promise.all(models.map(({ name }) => ollamaModel(root, name)))).flat();
    }
    const { data } = listed.parse(await ask(provider === "lmstudio" ? `${root}/api/v0/models` : `${baseUrl}/models`));
    return data
      .filter(({ id, type }) => !/embed|rerank/i.test(type ?? id))
      .map(({ id, state }) => ({ id, ...(state === "loaded" && { name: "loaded", isRecommended: true }) }));
  } catch {
    return [];
  }
}

async function ollamaModel(root: string, id: string): Promise<ModelName[]> {
  const { capabilities, details } =
    shown.safeParse(await ask(`${root}/api/show`, { model: id }).catch(() => {})).data ?? {};
  if (capabilities && !capabilities.includes("completion")) return [];
  return [{ id, name: details?.parameter_size, isRecommended: capabilities?.includes("tools") }];
}

async function ask(url: string, body?: object): Promise<unknown> {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  return (await fetch(url, { ...post, redirect: "error", signal: AbortSignal.timeout(3000) })).json();
}
