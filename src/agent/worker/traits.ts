import { Llms } from "@cline/sdk";
import * as z from "zod";
import type { HttpProxy, Model, Traits } from "../agent.ts";
import { noKey, usableModel } from "./catalogue.ts";
import { fetchThrough } from "./network.ts";

type Ask = (path: string, body?: object) => Promise<unknown>;

/** Ollama sets memory aside for the whole window, so a model's longest is asked for only in the settings. */
const OLLAMA_WINDOW = 32_768;
/** What LM Studio often loads a model with. */
const LM_STUDIO_WINDOW = 4096;

/** What the server, or else Cline's catalogue, says about a model. Whatever fails here, the turn will report. */
export async function traitsOf(chosen: Model, proxy?: HttpProxy): Promise<Traits> {
  try {
    const { provider, id, baseUrl, apiKey } = await usableModel(chosen);
    const server = servers[provider];
    if (!server) return await catalogued(provider, id);
    const base = (baseUrl ?? (await Llms.getProvider(provider))?.baseUrl ?? "").replace(/\/+$/, "");
    const ask: Ask = async (path, body) => {
      const response = await fetchThrough(proxy)(
        path.startsWith("/") ? base.replace(/\/(v1|api)$/, "") + path : `${base}/${path}`,
        {
          ...(body && { method: "POST", body: JSON.stringify(body) }),
          headers: {
            "content-type": "application/json",
            ...(apiKey !== noKey && { authorization: `Bearer ${apiKey}` }),
          },
          signal: AbortSignal.timeout(10_000),
        },
      );
      return response.json();
    };
    return await server(ask, id);
  } catch {
    return {};
  }
}

async function catalogued(provider: string, id: string): Promise<Traits> {
  const info = (await Llms.getModelsForProvider(provider))[id];
  return {
    tools: info?.capabilities?.includes("tools"),
    images: info?.capabilities?.includes("images"),
    contextTokens: info?.maxInputTokens ?? info?.contextWindow,
  };
}

const tokens = z.int().positive().optional().catch(undefined);

const ollamaModel = z.object({
  capabilities: z.array(z.string()).optional(),
  parameters: z.string().default(""),
  details: z.object({ parameter_size: z.string().optional() }).optional(),
  model_info: z.record(z.string(), z.unknown()).catch({}),
});

const listed = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      type: z.unknown().optional(),
      state: z.unknown().optional(),
      max_context_length: tokens,
      max_model_len: tokens,
      context_length: tokens,
      loaded_context_length: tokens,
      meta: z.object({ n_ctx: tokens, n_params: tokens }).nullish(),
    }),
  ),
  models: z
    .array(z.object({ capabilities: z.array(z.string()) }))
    .optional()
    .catch(undefined),
});

/** The window under the names that vLLM, LM Studio, llama.cpp and gateways give it. A lone model answers to any id. */
function traitsIn(list: unknown, id: string): Traits {
  const { data, models } = listed.parse(list);
  const model = data.length === 1 ? data[0] : data.find((each) => each.id === id);
  // LM Studio gives each model a type, and llama.cpp has a second list.
  const types: Record<string, boolean> = { vlm: true, llm: false };
  const lone = models?.length === 1 ? models[0] : undefined;
  return {
    images: types[`${model?.type}`] ?? lone?.capabilities.includes("multimodal"),
    contextTokens: model?.max_model_len ?? model?.loaded_context_length ?? model?.meta?.n_ctx ?? model?.context_length,
    parameters: model?.meta?.n_params ?? sizeIn(model?.id),
  };
}

/** Reads "3.1B" and "135M", also inside a name such as "llama-3.2-3b-instruct". Of "30b-a3b", the first is the whole. */
function sizeIn(name = ""): number | undefined {
  const [, count, unit] = /(?:^|[-_:/])(\d+(?:\.\d+)?)([bB]|M$)(?![a-z\d])/.exec(name) ?? [];
  return count ? Number(count) * (unit === "M" ? 1e6 : 1e9) : undefined;
}

const servers: Record<string, (ask: Ask, id: string) => Promise<Traits>> = {
  async ollama(ask, id) {
    const { capabilities, parameters, details, model_info } = ollamaModel.parse(await ask("/api/show", { model: id }));
    const longest = tokens.parse(model_info[`${model_info["general.architecture"]}.context_length`]);
    const set = Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1] ?? OLLAMA_WINDOW);
    return {
      tools: capabilities?.includes("tools"),
      images: capabilities?.includes("vision"),
      contextTokens: Math.min(set, longest ?? set),
      parameters: tokens.parse(model_info["general.parameter_count"]) ?? sizeIn(details?.parameter_size),
    };
  },
  async lmstudio(ask, id) {
    const list = await ask("/api/v0/models");
    const model = listed.parse(list).data.find((each) => each.id === id);
    if (model?.state !== "not-loaded") return traitsIn(list, id);
    // The window is listed only once the model is loaded. Any request loads it, as the step's own would.
    await ask("chat/completions", { model: id, messages: [{ role: "user", content: "Hi" }], max_tokens: 1 }).catch(
      () => {},
    );
    const traits = traitsIn(await ask("/api/v0/models").catch(() => list), id);
    const guess = Math.min(LM_STUDIO_WINDOW, model.max_context_length ?? Infinity);
    return traits.contextTokens ? traits : { ...traits, contextTokens: guess, isGuess: true };
  },
  "openai-compatible": async (ask, id) => traitsIn(await ask("models"), id),
};
