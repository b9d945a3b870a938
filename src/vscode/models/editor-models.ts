import * as vscode from "vscode";
import * as z from "zod";
import { messageOf } from "../../errors.ts";

/** The value of `model.provider` for a model that another extension offers through `vscode.lm`. */
export const EDITOR_PROVIDER = "vscode-lm";

/** The editor fills in `capabilities`, but has not yet declared it. */
export type EditorModel = vscode.LanguageModelChat & {
  capabilities?: { supportsToolCalling?: boolean; supportsImageToText?: boolean };
};

/** A model's own id is unique only within its vendor. */
export const idOf = ({ vendor, id }: EditorModel) => `${vendor}/${id}`;

export async function editorModel(id: string): Promise<EditorModel> {
  const model = (await vscode.lm.selectChatModels({ vendor: id.split("/")[0] })).find((each) => idOf(each) === id);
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
});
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
  let index = 0;
  for await (const part of (await model.sendRequest(asked, options, token)).stream) {
    if (part instanceof vscode.LanguageModelTextPart) yield { content: part.value };
    if (part instanceof vscode.LanguageModelToolCallPart) {
      const called = { name: part.name, arguments: JSON.stringify(part.input) };
      yield { tool_calls: [{ index: index++, id: part.callId, type: "function", function: called }] };
    }
  }
}

/** The API has no system role, so that prompt goes as the user's first message. */
function messageFor(model: EditorModel, { role, content, tool_calls, tool_call_id }: z.infer<typeof message>) {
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
  return role === "assistant" ? Assistant([...parts, ...calls]) : User(parts);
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

const causes: Record<string, string> = {
  NoPermissions: "Task Contract may not use this model yet. Allow it when the editor asks, or in the Accounts menu.",
  Blocked: "The editor has blocked this model, often because a quota is used up.",
  NotFound: "The editor no longer offers this model.",
};

export function inPlainWords(error: unknown): string {
  const said = messageOf(error);
  // The worker knows an overflow by these words, and sends less.
  if (/exceeds? (the )?token limit/i.test(said)) return `The context window is full. ${said}`;
  const cause = error instanceof vscode.LanguageModelError && causes[error.code];
  return cause ? `${cause} ${said}` : said;
}
