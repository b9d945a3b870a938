import type { WorkerTurn } from "../protocol.ts";
import { type Format, listOf, type Wire } from "./wire.ts";

// What the SDK has no option for, by wire format. A field that is set to undefined is not sent.

/** What a provider documents, or needs to be told so that it drops nothing. */
export function corrections(turn: WorkerTurn, format: Format | undefined, body: Wire): Wire {
  if (format === "ollama") {
    const { contextTokens, replyTokens } = turn;
    const limits = {
      ...(contextTokens && { num_ctx: contextTokens }),
      ...(replyTokens && { num_predict: replyTokens }),
    };
    // Otherwise Ollama drops whatever does not fit, and says nothing. The SDK would turn every model's thinking off.
    return { truncate: false, shift: false, think: undefined, options: { ...(body.options as Wire), ...limits } };
  }
  if (format === "responses") {
    // Other models refuse to be asked for it. The SDK gives the role "developer" to those that reason.
    const reasons = listOf(body.input).some(({ role }) => role === "developer");
    return { store: false, truncation: undefined, ...(reasons && { include: ["reasoning.encrypted_content"] }) };
  }
  return {};
}

/** What a server answers when it does not take the bindings below. */
export const REFUSES_BINDINGS = /response_?format|json_?schema|grammar|temperature|text\.format/i;

/** The request's fields that make a model without tools keep to the form of its reply. */
export function bindings({ model, replySchema }: WorkerTurn, format: Format | undefined, body: Wire): Wire {
  // Ollama's cloud has no structured output.
  const schema = model.remoteHost ? undefined : replySchema;
  // By default local servers sample freely and punish repetition, and a small model then miscopies the lines that it was to keep.
  const exact = ["ollama", "lmstudio", "openai-compatible"].includes(model.provider) ? { temperature: 0 } : {};
  if (format === "ollama")
    return { format: schema, options: { ...(body.options as Wire), ...exact, repeat_penalty: 1 } };
  if (!schema) return exact;
  const named = { name: "reply", schema };
  if (format === "chat") return { ...exact, response_format: { type: "json_schema", json_schema: named } };
  if (format === "responses")
    return { text: { ...(body.text as Wire), format: { type: "json_schema", strict: false, ...named } } };
  if (format !== "gemini") return {};
  const bound = { responseMimeType: "application/json", responseJsonSchema: schema };
  return { generationConfig: { ...(body.generationConfig as Wire), ...bound } };
}
