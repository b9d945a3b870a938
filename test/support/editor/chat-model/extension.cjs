const vscode = require("vscode");

const chat = {
  id: "chat",
  name: "Scripted Chat",
  family: "scripted",
  version: "1",
  maxInputTokens: 64_000,
  maxOutputTokens: 4000,
  capabilities: { toolCalling: true, imageInput: true },
};

exports.activate = () => {
  let respond;
  const changed = new vscode.EventEmitter();
  const provider = {
    onDidChangeLanguageModelChatInformation: changed.event,
    provideLanguageModelChatInformation: () =>
      respond ? [chat, { ...chat, id: "plain", name: "Scripted Plain", maxInputTokens: 4000, capabilities: {} }] : [],
    provideLanguageModelChatResponse: async (_model, messages, { tools }, progress, token) =>
      respond({ messages, tools, say: (part) => progress.report(part), token }),
    provideTokenCount: async (_model, text) => Math.ceil(String(text).length / 4),
  };
  for (const vendor of ["scripted", "copilotcli"]) vscode.lm.registerLanguageModelChatProvider(vendor, provider);
  return {
    /**
     * Offers scripted/chat, and scripted/plain, which takes neither tools nor pictures. Until then there is none.
     * The same two are listed under `copilotcli`, a vendor whose real models never answer.
     */
    offer(script) {
      respond = script;
      changed.fire();
    },
  };
};
