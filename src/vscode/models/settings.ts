import * as vscode from "vscode";
import * as z from "zod";
import type { HttpProxy, Model } from "../../agent/agent.ts";
import { parseBaseUrl } from "../../agent/base-url.ts";
import { keyFor, type Secrets } from "../../agent/keys.ts";
import { parseMcpServers, settingPath } from "../../agent/mcp-settings.ts";
import { proxyFrom } from "../../agent/proxy.ts";
import type { RehearsalSettings } from "../../controller/ports.ts";
import type { RunSettings } from "../../model/request.ts";
import { throughBridge } from "./bridge.ts";
import { EDITOR_PROVIDER } from "./editor-models.ts";
import { knownRemoteHost, remoteHostOf } from "./remote-hosts.ts";

type Context = Pick<vscode.ExtensionContext, "subscriptions"> & { secrets: Pick<Secrets, "get"> };

/** The editor reads a secret in its window, which is busy drawing just when a step starts. */
export function withKnownSecrets({ secrets, subscriptions }: vscode.ExtensionContext): Context {
  let known = new Map<string, string | undefined>();
  subscriptions.push(secrets.onDidChange(() => (known = new Map())));
  async function get(name: string) {
    const values = known;
    if (!values.has(name)) values.set(name, await secrets.get(name));
    return values.get(name);
  }
  return { subscriptions, secrets: { get } };
}

/** Read afresh for each step. `folder` is where relative paths start. */
export async function runSettings(context: Context, folder: string): Promise<RunSettings> {
  const secret = (name: string) => context.secrets.get(mcpSecretName(name));
  const mcpServers = vscode.workspace.getConfiguration("taskContract").get("mcpServers");
  return {
    model: await chosenModel(context),
    policy: { enabled: listSetting("tools.enabled"), blocked: listSetting("tools.blocked") },
    skills: listSetting("skills").map((path) => settingPath(path.replace(/[/\\]SKILL\.md$/, ""), folder)),
    mcpServers: await parseMcpServers(mcpServers, { env: process.env, secret, folder }),
    proxy: editorProxy(),
    maxIterations: setting("maxIterations", z.int().min(1).max(1000), "a whole number from 1 to 1000"),
    sessionsAtOnce: setting("sessionsAtOnce", z.int().min(0).max(16), "a whole number from 0 to 16"),
    spendingLimit: setting("spendingLimit", z.number().min(0), "a number of US dollars, or 0 for no limit"),
    stallMs: setting("stallSeconds", z.number().min(1).max(86_400), "a number from 1 to 86400") * 1000,
    tools: setting("model.tools", z.enum(["auto", "on", "off"]), '"auto", "on" or "off"'),
    contextTokens:
      setting(
        "model.contextTokens",
        z.union([z.literal(0), z.int().min(1024)]).nullish(),
        "0, or a whole number from 1024",
      ) || undefined,
    instructions: textSetting("instructions") || undefined,
  };
}

export function rehearsalSettings(): RehearsalSettings {
  return {
    mode: setting("rehearsal.mode", z.enum(["auto", "copy", "off"]), '"auto", "copy" or "off"'),
    rounds: setting("rehearsal.rounds", z.int().min(0).max(20), "a whole number from 0 to 20"),
    commands: setting("rehearsal.commands", z.enum(["ask", "allow", "off"]), '"ask", "allow" or "off"'),
    network: setting("rehearsal.network", z.boolean(), "true or false"),
    proofSeconds: setting("rehearsal.proofSeconds", z.int().min(0).max(3600), "a whole number from 0 to 3600"),
    shell: vscode.env.shell,
  };
}

/** Never throws: the sidebar is drawn with faulty settings too, and the step says what is wrong with them. */
export function modelLabel(): string | undefined {
  const configuration = vscode.workspace.getConfiguration("taskContract.model");
  const [provider, id] = ["provider", "id"].map((name) => String(configuration.get(name) ?? "").trim());
  if (!provider || !id) return undefined;
  try {
    return labelOf({ provider, id, remoteHost: knownRemoteHost(modelInSettings()) });
  } catch {
    return labelOf({ provider, id });
  }
}

const labelOf = ({ provider, id, remoteHost }: Model) =>
  `${provider} · ${id}${remoteHost ? ` (runs at ${remoteHost})` : ""}`;

export async function chosenModel(context: Context): Promise<Model> {
  const model = modelWithoutKey();
  if (model.provider === EDITOR_PROVIDER) return throughBridge(context, model.id);
  const apiKey = await keyFor(model, context.secrets, textSetting("model.apiKeyEnv"), process.env);
  const remoteHost = await remoteHostOf(model);
  return { ...model, apiKey, ...(remoteHost && { remoteHost, label: labelOf({ ...model, remoteHost }) }) };
}

export function modelWithoutKey(): Model {
  if (!modelLabel()) throw new Error("No model is chosen. Choose a provider and a model first.");
  return modelInSettings();
}

function modelInSettings(): Model {
  return {
    provider: textSetting("model.provider").toLowerCase(),
    id: textSetting("model.id"),
    baseUrl: parseBaseUrl(textSetting("model.baseUrl")),
  };
}

export function editorProxy(): HttpProxy | undefined {
  const http = vscode.workspace.getConfiguration("http");
  // A repository's own settings must not decide where a key travels.
  const own = <T>(name: string, fallback: T) => http.inspect<T>(name)?.globalValue ?? fallback;
  return proxyFrom(
    { proxy: own("proxy", ""), noProxy: own("noProxy", []), proxySupport: own("proxySupport", "on") },
    process.env,
  );
}

export function mcpSecretName(name: string): string {
  return `mcp:${name}`;
}

export function textSetting(name: string): string {
  return setting(name, z.string().trim().nullish(), "text") ?? "";
}

export function listSetting(name: string): string[] {
  return setting(name, z.array(z.string().trim()).nullish(), "a list of strings")?.filter(Boolean) ?? [];
}

/** The editor only underlines a value that breaks a setting's schema, and hands it over all the same. */
function setting<T>(name: string, schema: z.ZodType<T>, expected: string): T {
  const parsed = schema.safeParse(vscode.workspace.getConfiguration("taskContract").get(name));
  if (!parsed.success) throw new Error(`taskContract.${name} must be ${expected}. Correct it in the settings.`);
  return parsed.data;
}
