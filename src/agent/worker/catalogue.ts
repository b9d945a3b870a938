import { Llms } from "@cline/sdk";
import type { ModelName } from "../agent.ts";
import { FaultError, type Model, type Provider } from "../agent.ts";
import { sameAddress } from "../base-url.ts";

type ProviderInfo = NonNullable<Awaited<ReturnType<typeof Llms.getProvider>>>;

const usual = [
  "anthropic",
  "openai-native",
  "gemini",
  "openrouter",
  "nvidia",
  "ollama",
  "lmstudio",
  "openai-compatible",
];

export async function providers(): Promise<Provider[]> {
  const rank = ({ id }: Provider) => (usual.includes(id) ? usual.indexOf(id) : usual.length);
  return (await Llms.getAllProviders())
    .map((info) => ({
      id: info.id,
      name: info.name,
      baseUrl: defaultUrl(info),
      needsKey: needsKey(info),
      needsBaseUrl: !defaultUrl(info) && !usesCloudCredentials(info),
      refused: refusal(info),
      hasKeyVariable: keyVariables(info).some((name) => process.env[name]?.trim()),
    }))
    .sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
}

/** The models that chat and can call tools: the provider's default and those that Cline recommends, then the newest. */
export async function models(provider: string): Promise<ModelName[]> {
  // One model is "anthropic/claude-opus-4.5" at a gateway and "claude-opus-4-5" at home.
  const bare = (id = "") => id.replace(/.*\//, "").replaceAll(".", "-");
  const favourites = [
    bare((await Llms.getProvider(provider))?.defaultModelId),
    ...(Llms.GENERATED_CLINE_RECOMMENDED_MODELS.recommended ?? []).map(({ id }) => bare(id)),
  ];
  return Object.values(await Llms.getModelsForProvider(provider))
    .filter(({ operation = "language", capabilities, modalities }) => {
      const onlyWrites = modalities?.output.every((kind) => kind === "text") ?? true;
      return operation === "language" && onlyWrites && (capabilities?.includes("tools") ?? true);
    })
    .sort((a, b) => (b.releaseDate ?? "").localeCompare(a.releaseDate ?? ""))
    .map(({ id, name }) => ({ id, name, isRecommended: favourites.includes(bare(id)) }))
    .sort((a, b) => Number(b.isRecommended) - Number(a.isRecommended));
}

/** Stands in for a key, since the SDK would send the provider's usual variable to any base URL. It is never sent. */
export const noKey = "task-contract-no-key";

/** The model with the key that it is to use. Throws unless a request could be made. */
export async function usableModel(model: Model): Promise<Model> {
  const info = await Llms.getProvider(model.provider);
  if (!info) {
    const hint = model.provider === "openai" ? 'OpenAI is "openai-native"' : `The usual ones are ${usual.join(", ")}`;
    throw new FaultError("settings", `Cline has no provider "${model.provider}". ${hint}. Choose the model again.`);
  }
  const refused = refusal(info);
  if (refused) throw new FaultError("settings", `${info.name} cannot be used. ${refused} Choose another provider.`);
  if (model.apiKey && !/^[\x20-\x7e]+$/.test(model.apiKey)) {
    throw new FaultError("auth", "The API key holds a line break or a character that no key has. Enter it again.");
  }
  if (usesCloudCredentials(info)) return model;

  const home = defaultUrl(info);
  if (!model.baseUrl && !home) {
    throw new FaultError("settings", `${info.name} needs your server's address. Set taskContract.model.baseUrl.`);
  }
  const atHome = !model.baseUrl || sameAddress(model.baseUrl, home);
  const variables = keyVariables(info);
  const apiKey = model.apiKey || (atHome && variables.map((name) => process.env[name]?.trim()).find(Boolean));
  if (!apiKey && atHome && needsKey(info)) {
    const alternative = variables[0] ? `, or set ${variables[0]} before starting the editor` : "";
    throw new FaultError("auth", `There is no API key for ${info.name}. Enter one${alternative}.`);
  }
  return { ...model, apiKey: apiKey || noKey };
}

function keyVariables({ env }: ProviderInfo): string[] {
  return env?.filter((name) => /_(KEY|TOKEN|PAT)$/.test(name)) ?? [];
}

function refusal(info: ProviderInfo): string | undefined {
  if (info.capabilities?.includes("provider-tools") || info.id === "opencode") {
    return "It runs its own tools, which could change files without your approval.";
  }
  if (info.id === "openai-codex") return "It needs a ChatGPT sign-in, which this extension does not offer yet.";
  if (info.id === "sapaicore") return "Its client library is not bundled.";
  if (info.id === "elevenlabs") return "It has no chat models.";
  return undefined;
}

function defaultUrl({ id, baseUrl }: ProviderInfo): string | undefined {
  // The catalogue points "openai-compatible" at OpenAI, and has templates for addresses that differ by account.
  return id === "openai-compatible" || !baseUrl || baseUrl.includes("${") ? undefined : baseUrl;
}

function needsKey(info: ProviderInfo): boolean {
  const isLocal = ["localhost", "127.0.0.1"].includes(URL.parse(info.baseUrl ?? "")?.hostname ?? "");
  return !isLocal && info.id !== "openai-compatible" && !usesCloudCredentials(info);
}

function usesCloudCredentials({ id }: ProviderInfo): boolean {
  return id === "bedrock" || id === "vertex";
}
