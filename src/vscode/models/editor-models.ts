import * as vscode from "vscode";
import * as z from "zod";
import { isThinking, signedThoughts, thinkingPartsOf, thought } from "./editor-thinking.ts";

/** The value of `model.provider` for a model that another extension offers through `vscode.lm`. */
export const EDITOR_PROVIDER = "vscode-lm";

/** The editor fills in `capabilities`, but has not yet declared it. */
export type EditorModel = vscode.LanguageModelChat & {
  capabilities?: { supportsToolCalling?: boolean; supportsImageToText?: boolean };
};

/** A model's own id is unique only within its vendor. */
export const idOf = ({ vendor, id }: EditorModel) => `${vendor}/${id}`;

/** Copilot lists these vendors' models for its own agents' pickers, and a request to one ends with no reply. */
export const canAnswer = ({ vendor }: { vendor?: string }) => vendor !== "copilotcli" && vendor !== "claude-code";

export async function editorModel(id: string): Promise<EditorModel> {
  const [vendor] = id.split("/");
  if (!canAnswer({ vendor })) throw new Error(`${id} answers only in the editor's own chat. Choose another model.`);
  const model = (await vscode.lm.selectChatModels({ vendor })).find((each) => idOf(each) === id);
  if (model) return model;
  throw new Error(
    `The editor does not offer ${id} now. Sign in to the extension that has it, or choose another model.`,
  );
}

const part = z.union([z.object({ text: z.string() }), z.object({ image_url: z.object({ url: z.string() }) })]);
const call = z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) });
const message = z.object({
  role: z.string(),
  content: z.union([z.string().transform((text) => [{ text }]), z.array(part)]).nullish(),
  tool_calls: z.array(call).default([]),
  tool_call_id: z.string().optional(),
  reasoning_details: z.array(thought).default([]),
});
type Message = z.infer<typeof message>;
const tool = z.object({ name: z.string(), description: z.string().default(""), parameters: z.looseObject({}) });
const chat = z.object({ messages: z.array(message), tools: z.array(z.object({ function: tool })).default([]) });

/** Puts a request in OpenAI's chat format to the model, and gives the deltas of its reply in that format. */
export async function* deltasOf(model: EditorModel, request: unknown, token: vscode.CancellationToken) {
  const { messages, tools } = chat.parse(request);
  // The worker knows these words, and goes on without tools.
  if (tools.length && model.capabilities?.supportsToolCalling === false)
    throw new Error(`${model.name} does not support tools.`);
  const options = {
    justification: "Task Contract sends it your request, and the files that it reads for a task.",
    tools: tools.map(({ function: { parameters, ...named } }) => ({ ...named, inputSchema: parameters })),
  };
  const asked = messages.map((each) => messageFor(model, each));
  if (await overflows(model, messages, tools, token))
    throw new Error(`The context window is full. ${model.name} takes ${model.maxInputTokens} tokens.`);
  const thinking = [];
  let index = 0;
  for await (const part of (await model.sendRequest(asked, options, token)).stream) {
    if (part instanceof vscode.LanguageModelTextPart) yield { content: part.value };
    if (part instanceof vscode.LanguageModelToolCallPart) {
      const called = { name: part.name, arguments: JSON.stringify(part.input) };
      yield { tool_calls: [{ index: index++, id: part.callId, type: "function", function: called }] };
    }
    if (isThinking(part)) {
      thinking.push(part);
      yield { reasoning_content: [part.value].flat().join("") };
    }
  }
  if (thinking.length) yield { reasoning_details: signedThoughts(thinking) };
}

/**
 * Copilot makes a long request fit by dropping its oldest messages, and the first one holds the contract. It leaves tool
 * results out when it counts a message, so everything is counted as one text.
 */
async function overflows(model: EditorModel, messages: Message[], tools: object[], token: vscode.CancellationToken) {
  const { maxInputTokens } = model;
  const texts = messages.flatMap(({ content, tool_calls }) => [
    ...(content ?? []).map((each) => ("text" in each ? each.text : "")),
    ...tool_calls.map((each) => JSON.stringify(each)),
  ]);
  const text = [...texts, ...tools.map((each) => JSON.stringify(each))].join("\n");
  // Each message and tool is wrapped in a few tokens, and Copilot sets a tenth more aside for tools than they take.
  const room = maxInputTokens * 0.97 - 8 * (messages.length + tools.length);
  // No token is shorter than a byte.
  if (!maxInputTokens || Buffer.byteLength(text) <= room) return false;
  return (await Promise.resolve(model.countTokens(text, token)).catch(() => 0)) > room;
}

/** The API has no system role, so that prompt goes as the user's first message. */
function messageFor(model: EditorModel, { role, content, tool_calls, tool_call_id, reasoning_details }: Message) {
  const parts = (content ?? []).flatMap((each) =>
    "text" in each
      ? each.text
        ? new vscode.LanguageModelTextPart(each.text)
        : []
      : picture(model, each.image_url.url),
  );
  const { User, Assistant } = vscode.LanguageModelChatMessage;
  if (tool_call_id) return User([new vscode.LanguageModelToolResultPart(tool_call_id, parts)]);
  const calls = tool_calls.map(
    ({ id, function: { name, arguments: json } }) => new vscode.LanguageModelToolCallPart(id, name, JSON.parse(json)),
  );
  return role === "assistant" ? Assistant([...thinkingPartsOf(reasoning_details), ...parts, ...calls]) : User(parts);
}

/** Not in the declarations of the oldest editor that is supported. */
type DataPart = new (bytes: Uint8Array, mediaType: string) => vscode.LanguageModelTextPart;

function picture(model: EditorModel, url: string) {
  const Part = (vscode as { LanguageModelDataPart?: DataPart }).LanguageModelDataPart;
  const [, mediaType, data = ""] = /^data:([^;]+);base64,(.*)/.exec(url) ?? [];
  if (!Part || !mediaType || model.capabilities?.supportsImageToText === false)
    throw new Error(`${model.name} takes no pictures in this editor.`);
  return new Part(Buffer.from(data, "base64"), mediaType);
}
