import * as vscode from "vscode";
import type { Agent, Model, Provider } from "../../agent/agent.ts";
import { parseBaseUrl, sameAddress } from "../../agent/base-url.ts";
import { addressOf, hasKey, storeKey } from "../../agent/keys.ts";
import { secretNames } from "../../agent/mcp-settings.ts";
import { messageOf } from "../../errors.ts";
import { warn, withoutIcons, withoutLinks } from "../messages.ts";
import { chosenModel, editorProxy, mcpSecretName, modelLabel, modelWithoutKey, textSetting } from "./settings.ts";

type Choice = Provider & { isUnlisted?: boolean };

/** Asks for the provider, its address, the model and the key. Cancelling at any point changes nothing. */
export async function chooseModel(context: vscode.ExtensionContext, agent: Agent): Promise<boolean> {
  const provider = await pickProvider(agent);
  if (!provider) return false;
  const unchanged = provider.id === textSetting("model.provider");
  const address = await askAddress(provider, unchanged ? textSetting("model.baseUrl") : "");
  if (address === undefined) return false;
  const baseUrl = sameAddress(address, provider.baseUrl) ? undefined : parseBaseUrl(address);
  const id = await pickModel(agent, provider, unchanged ? textSetting("model.id") : "");
  if (!id) return false;

  const model = { provider: provider.id, id, baseUrl };
  // The variable holds the key of the server that it was set up for.
  const sameServer = unchanged && (baseUrl ?? "") === textSetting("model.baseUrl").replace(/\/+$/, "");
  const apiKeyEnv = (sameServer && textSetting("model.apiKeyEnv")) || undefined;
  if (!apiKeyEnv && (provider.needsKey || baseUrl) && !(await hasKey(model, context.secrets))) {
    const ifEmpty =
      provider.needsKey && !baseUrl ? "to use the provider's environment variable" : "if the server needs none";
    if (!(await askKey(context, model, ifEmpty))) return false;
  }
  // The id is cleared first and set last, so that no step starts on a mixture of the old and the new.
  await update("model.id", undefined);
  for (const [name, value] of Object.entries({ apiKeyEnv, provider: provider.id, baseUrl, id })) {
    await update(`model.${name}`, value);
  }
  return true;
}

export async function setKey(context: vscode.ExtensionContext): Promise<boolean> {
  if (!(await askKey(context, modelWithoutKey(), "to store none"))) return false;
  // The variable would win over the key that was just entered.
  await update("model.apiKeyEnv", undefined);
  return true;
}

export async function testConnection(context: vscode.ExtensionContext, agent: Agent): Promise<void> {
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
  if (cancel.signal.aborted) return;
  if (!fault) return void vscode.window.showInformationMessage(withoutLinks(`${label} answered.`));
  void vscode.window.showErrorMessage(withoutLinks(fault), "Choose Model", "Enter API Key").then((action) => {
    if (action)
      void vscode.commands.executeCommand(`taskContract.${action === "Choose Model" ? "chooseModel" : "setKey"}`);
  });
}

export async function setMcpSecret(context: vscode.ExtensionContext): Promise<void> {
  const title = "Set MCP Secret";
  const used = secretNames(vscode.workspace.getConfiguration("taskContract").get("mcpServers"));
  const name = await pickOrType(
    used.map((label) => ({ label })),
    { title, prompt: "The name that the mcpServers setting refers to", other: "Another name…" },
  );
  if (!name) return;
  const prompt = `The value of \${secret:${name}}. Leave it empty to remove the secret.`;
  const value = (await vscode.window.showInputBox({ title, prompt, password: true, ignoreFocusOut: true }))?.trim();
  if (value === undefined) return;
  await (value ? context.secrets.store(mcpSecretName(name), value) : context.secrets.delete(mcpSecretName(name)));
}

async function pickProvider(agent: Agent): Promise<Choice | undefined> {
  const byHand: Provider = { id: "", name: "$(edit) Type the provider's id…", needsKey: true, needsBaseUrl: false };
  const itemOf = (provider: Provider, why = provider.refused) => ({
    provider,
    label: provider.name,
    description: provider.id,
    detail: why && `$(circle-slash) ${withoutIcons(why)}`,
  });
  // A picker whose items never come would wait for ever.
  const items = agent.providers().then(
    (providers) => providers.map((provider) => itemOf(provider)),
    (error) => [itemOf(byHand, `The providers could not be listed: ${messageOf(error)}`)],
  );
  const options = { title: "Choose Model", placeHolder: "Provider", matchOnDescription: true, ignoreFocusOut: true };
  const provider = (await vscode.window.showQuickPick(items, options))?.provider;
  if (provider === byHand) {
    const id = await pickOrType([], {
      title: options.title,
      prompt: "The provider's id, such as anthropic or ollama",
      other: "",
    });
    return id ? { ...byHand, id, name: id, isUnlisted: true } : undefined;
  }
  if (provider?.refused)
    throw new Error(`${provider.name} cannot be used. ${provider.refused} Choose another provider.`);
  return provider;
}

/** Resolves to "" for the provider's own address. A hosted provider is asked about only when one is already set. */
async function askAddress(provider: Choice, current: string): Promise<string | undefined> {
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

async function pickModel(agent: Agent, provider: Provider, current: string): Promise<string | undefined> {
  // The catalogue cannot know what a server of one's own has loaded.
  const isOwnServer = !provider.needsKey && (provider.baseUrl || provider.needsBaseUrl);
  const models = isOwnServer
    ? []
    : await agent.models(provider.id).catch((error) => {
        warn(`The models could not be listed: ${messageOf(error)}`);
        return [];
      });
  return pickOrType(
    models.map(({ id, name }) => ({ label: id, description: id === current ? `${name ?? ""} (current)` : name })),
    { title: `Choose Model: ${provider.name}`, prompt: "The model's id", other: "Another model…", value: current },
  );
}

async function pickOrType(
  items: vscode.QuickPickItem[],
  { other, ...box }: { title: string; prompt: string; other: string; value?: string },
): Promise<string | undefined> {
  if (items.length > 0) {
    const typeIt = { label: `$(edit) ${other}`, alwaysShow: true };
    const options = { title: box.title, placeHolder: box.prompt, matchOnDescription: true, ignoreFocusOut: true };
    const picked = await vscode.window.showQuickPick([...items, typeIt], options);
    if (picked !== typeIt) return picked?.label;
  }
  const validateInput = (typed: string) => (typed.trim() ? undefined : "This cannot be empty.");
  return (await vscode.window.showInputBox({ ...box, validateInput, ignoreFocusOut: true }))?.trim();
}

async function askKey(context: vscode.ExtensionContext, model: Model, ifEmpty: string): Promise<boolean> {
  const key = await vscode.window.showInputBox({
    title: `API Key for ${model.provider}`,
    prompt: `Kept in the editor's secret storage, and sent only to ${addressOf(model)}. Leave it empty ${ifEmpty}.`,
    password: true,
    ignoreFocusOut: true,
  });
  if (key !== undefined) await storeKey(model, context.secrets, key);
  return key !== undefined;
}

function update(name: string, value: string | undefined): Thenable<void> {
  return vscode.workspace.getConfiguration("taskContract").update(name, value, vscode.ConfigurationTarget.Global);
}
