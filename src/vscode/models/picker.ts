import * as vscode from "vscode";
import type { Agent, Fault, Model, ModelName } from "../../agent/agent.ts";
import { parseBaseUrl, sameAddress } from "../../agent/base-url.ts";
import { addressOf, hasKey, storeKey } from "../../agent/keys.ts";
import { secretNames } from "../../agent/mcp-settings.ts";
import { messageOf } from "../../errors.ts";
import { warn, withoutIcons, withoutLinks } from "../messages.ts";
import { EDITOR_PROVIDER } from "./editor-models.ts";
import { installedModels } from "./installed.ts";
import { pick, pickOrType, type Row } from "./pick.ts";
import { remoteHostOf } from "./remote-hosts.ts";
import { chosenModel, editorProxy, mcpSecretName, modelLabel, modelWithoutKey, textSetting } from "./settings.ts";
import { modelsLine, type Source, sendsCodeTo, sourcesFrom } from "./sources.ts";

/** Asks for the provider, its address, the model and the key, then tests them. Cancelling before the test changes nothing. */
export async function chooseModel(context: vscode.ExtensionContext, agent: Agent): Promise<void> {
  if (!(await choose(context, agent))) return;
  let outcome = await test(context, agent);
  while (outcome?.fault?.kind === "auth" && (await setKey(context, outcome.fault.message))) {
    outcome = await test(context, agent);
  }
  tell(outcome);
}

async function choose(context: vscode.ExtensionContext, agent: Agent): Promise<boolean> {
  const provider = await pickSource(context, agent);
  if (!provider) return false;
  const unchanged = provider.id === textSetting("model.provider");
  const address =
    provider.found?.address ?? (await askAddress(provider, unchanged ? textSetting("model.baseUrl") : ""));
  if (address === undefined) return false;
  const baseUrl = sameAddress(address, provider.baseUrl) ? undefined : parseBaseUrl(address);
  const id = await pickModel(agent, provider, baseUrl, unchanged ? textSetting("model.id") : "");
  if (!id) return false;

  const model = { provider: provider.id, id, baseUrl };
  // The variable holds the key of the server that it was set up for.
  const sameServer = unchanged && (baseUrl ?? "") === textSetting("model.baseUrl").replace(/\/+$/, "");
  const apiKeyEnv = (sameServer && textSetting("model.apiKeyEnv")) || undefined;
  if (!apiKeyEnv && (provider.needsKey || baseUrl) && !(await hasKey(model, context.secrets))) {
    const ifEmpty =
      provider.needsKey && !baseUrl ? "to use the provider's environment variable" : "if the server needs none";
    // The empty key says that one which is stored for another address is not missed here.
    if (provider.found || (provider.hasKeyVariable && !baseUrl)) await storeKey(model, context.secrets, "");
    else if (!(await askKey(context, model, ifEmpty))) return false;
  }
  // The id is cleared first and set last, so that no step starts on a mixture of the old and the new.
  await update("model.id", undefined);
  for (const [name, value] of Object.entries({ apiKeyEnv, provider: provider.id, baseUrl, id })) {
    await update(`model.${name}`, value);
  }
  return true;
}

export async function setKey(context: vscode.ExtensionContext, fault?: string): Promise<boolean> {
  const model = modelWithoutKey();
  if (model.provider === EDITOR_PROVIDER) {
    if (fault) return false;
    throw new Error("The editor's models take no key here. Sign in to the extension that offers them.");
  }
  if (!(await askKey(context, model, "to store none", fault))) return false;
  // The variable would win over the key that was just entered.
  await update("model.apiKeyEnv", undefined);
  return true;
}

export async function testConnection(context: vscode.ExtensionContext, agent: Agent): Promise<void> {
  tell(await test(context, agent));
}

type TestResult = { label?: string; fault?: Fault } | undefined;

async function test(context: vscode.ExtensionContext, agent: Agent): Promise<TestResult> {
  const model = await chosenModel(context);
  const label = modelLabel();
  const cancel = new AbortController();
  const fault = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: `Testing ${label}…`, cancellable: true },
    (_, token) => {
      token.onCancellationRequested(() => cancel.abort());
      return agent.test(model, editorProxy(), cancel.signal);
    },
  );
  return cancel.signal.aborted ? undefined : { label, fault };
}

function tell(outcome: TestResult): void {
  if (!outcome) return;
  const { label, fault } = outcome;
  if (!fault) return void vscode.window.showInformationMessage(withoutLinks(`${label} answered.`));
  void vscode.window.showErrorMessage(withoutLinks(fault.message), "Choose Model", "Enter API Key").then((action) => {
    if (action)
      void vscode.commands.executeCommand(`taskContract.${action === "Choose Model" ? "chooseModel" : "setKey"}`);
  });
}

export async function setMcpSecret(context: vscode.ExtensionContext): Promise<void> {
  const title = "Set MCP Secret";
  const used = secretNames(vscode.workspace.getConfiguration("taskContract").get("mcpServers"));
  const name = await pickOrType(
    used.map((label) => ({ label, value: label })),
    { title, prompt: "The name that the mcpServers setting refers to", other: "Another name…" },
  );
  if (!name) return;
  const prompt = `The value of \${secret:${name}}. Leave it empty to remove the secret.`;
  const value = (await vscode.window.showInputBox({ title, prompt, password: true, ignoreFocusOut: true }))?.trim();
  if (value === undefined) return;
  await (value ? context.secrets.store(mcpSecretName(name), value) : context.secrets.delete(mcpSecretName(name)));
}

async function pickSource(context: vscode.ExtensionContext, agent: Agent): Promise<Source | undefined> {
  const byHand: Source = { id: "", name: "Type the provider's id…", needsKey: true, needsBaseUrl: false };
  const groups = ["Ready to use", "Providers", "Cannot be used"];
  const [id, baseUrl] = [textSetting("model.provider"), textSetting("model.baseUrl").replace(/\/+$/, "")];
  function rowsOf(sources: Source[]): Row<Source>[] {
    const current = sources.find(
      (each) => each.id === id && (!each.found?.address || each.found.address === (baseUrl || each.baseUrl)),
    );
    return sources.map((source) => {
      const { name, ready, refused, found } = source;
      const isElsewhere = !found && sources.some((other) => other.found && other.id === source.id);
      const note = ready ?? (isElsewhere ? "at another address" : name.toLowerCase() === source.id ? "" : source.id);
      return {
        value: source,
        label: name,
        description: `${note}${source === current ? " (current)" : ""}`,
        detail: withoutIcons(refused ?? modelsLine(found?.models ?? [])) || undefined,
        group: groups[ready ? 0 : refused ? 2 : 1],
        isCurrent: source === current,
      };
    });
  }
  const rows = sourcesFrom(agent.providers(), context.secrets).then(rowsOf, (error) => [
    {
      value: byHand,
      label: byHand.name,
      detail: withoutIcons(`The providers could not be listed: ${messageOf(error)}`),
    },
  ]);
  const title = "Choose Model";
  const provider = await pick(rows, { title, placeholder: "Choose a provider, or type to search", groups });
  if (provider === byHand) {
    const id = await pickOrType([], { title, prompt: "The provider's id, such as anthropic or ollama" });
    return id ? { ...byHand, id, name: id, isUnlisted: true } : undefined;
  }
  if (provider?.refused)
    throw new Error(`${provider.name} cannot be used. ${provider.refused} Choose another provider.`);
  return provider;
}

/** Resolves to "" for the provider's own address. A hosted provider is asked about only when one is already set. */
async function askAddress(provider: Source, current: string): Promise<string | undefined> {
  if (!current && !provider.isUnlisted && (provider.baseUrl ? provider.needsKey : !provider.needsBaseUrl)) return "";
  return vscode.window.showInputBox({
    title: `Choose Model: ${provider.name}`,
    prompt: `The server's base URL${provider.isUnlisted ? ", or nothing for the provider's own" : ""}`,
    value: current || provider.baseUrl,
    placeHolder: provider.baseUrl ?? "http://localhost:8080/v1",
    ignoreFocusOut: true,
    validateInput(typed) {
      try {
        return parseBaseUrl(typed) || !provider.needsBaseUrl ? undefined : "Enter the server's address.";
      } catch (error) {
        return messageOf(error);
      }
    },
  });
}

async function pickModel(agent: Agent, source: Source, baseUrl: string | undefined, current: string) {
  const models = await modelsOf(agent, source, baseUrl ?? source.baseUrl);
  const groups = [
    "Recommended",
    models.some((model) => model.isRecommended) ? "Other models" : "Models",
    "In the cloud",
  ];
  const rows = models.map(({ id, name, isRecommended, remoteHost }) => {
    // The groups are hidden while the list is filtered, so the row itself must say where the code goes.
    const notes = [remoteHost && sendsCodeTo(remoteHost), name].filter(Boolean).join(" · ");
    return {
      value: id,
      label: withoutIcons(id),
      description: withoutIcons(id === current ? `${notes} (current)` : notes),
      group: groups[remoteHost ? 2 : isRecommended ? 0 : 1],
      isCurrent: id === current,
    };
  });
  async function caution(id: string) {
    const host = await remoteHostOf({ provider: source.id, id, baseUrl });
    return host && withoutLinks(`This model runs in the cloud, and ${sendsCodeTo(host)}. Press Enter to use it.`);
  }
  const title = `Choose Model: ${source.name}`;
  return pickOrType(rows, {
    title,
    prompt: "The model's id",
    other: "Another model…",
    value: current,
    groups,
    caution,
  });
}

async function modelsOf(agent: Agent, source: Source, address: string | undefined): Promise<ModelName[]> {
  if (source.found) return source.found.models;
  // The catalogue cannot know what a server of one's own has loaded.
  if (!source.needsKey && address && (source.baseUrl || source.needsBaseUrl))
    return installedModels(source.id, address);
  return agent.models(source.id).catch((error) => {
    warn(`The models could not be listed: ${messageOf(error)}`);
    return [];
  });
}

async function askKey(context: vscode.ExtensionContext, model: Model, ifEmpty: string, fault?: string) {
  const where = `Kept in the editor's secret storage, and sent only to ${addressOf(model)}. Leave it empty ${ifEmpty}.`;
  const key = await vscode.window.showInputBox({
    title: `API Key for ${model.provider}`,
    prompt: withoutLinks(fault ? `${fault} ${where}` : where),
    password: true,
    ignoreFocusOut: true,
  });
  if (key !== undefined) await storeKey(model, context.secrets, key);
  return key !== undefined;
}

function update(name: string, value: string | undefined): Thenable<void> {
  return vscode.workspace.getConfiguration("taskContract").update(name, value, vscode.ConfigurationTarget.Global);
}
