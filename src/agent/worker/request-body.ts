import type { WorkerTurn } from "../protocol.ts";

type Body = Record<string, object | undefined>;

/** What a server answers when it does not take the additions below. */
export const REFUSES_ADDITIONS = /response_?format|json_?schema|grammar|temperature|text\.format/i;

/** Adds what the SDK has no option for, in the wire format that the path names. */
export function withAdditions(turn: WorkerTurn, path: string, json: string): string {
  const { withoutTools, replySchema: schema, contextTokens, replyTokens } = turn;
  const isOllama = path.endsWith("/api/chat");
  if (!isOllama && !withoutTools) return json;
  const body: Body = JSON.parse(json);
  // By default local servers sample freely and punish repetition, and a small model then miscopies the lines that it was to keep.
  const exact = withoutTools &&
    ["ollama", "lmstudio", "openai-compatible"].includes(turn.model.provider) && { temperature: 0 };
  const named = { name: "reply", schema };

  function additions() {
    if (isOllama) {
      const limits = {
        ...(contextTokens && { num_ctx: contextTokens }),
        ...(replyTokens && { num_predict: replyTokens }),
      };
      // Otherwise Ollama drops whatever does not fit, and says nothing.
      return {
        truncate: false,
        shift: false,
        format: schema,
        options: { ...body.options, ...limits, ...(exact && { ...exact, repeat_penalty: 1 }) },
      };
    }
    if (!schema) return exact;
    if (path.endsWith("/chat/completions"))
      return { ...exact, response_format: { type: "json_schema", json_schema: named } };
    if (path.endsWith("/responses"))
      return { text: { ...body.text, format: { type: "json_schema", strict: false, ...named } } };
    if (!path.endsWith(":streamGenerateContent")) return {};
    return {
      generationConfig: { ...body.generationConfig, responseMimeType: "application/json", responseJsonSchema: schema },
    };
  }
  return JSON.stringify({ ...body, ...additions() });
}
