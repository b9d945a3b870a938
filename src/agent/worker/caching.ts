import type { WorkerTurn } from "../protocol.ts";
import { type Format, listOf, type Wire } from "./wire.ts";

/** What a server answers when it does not take OpenAI's fields for caching. */
export const REFUSES_CACHING = /prompt_cache_(key|breakpoint)/;

const anthropicMark = { cache_control: { type: "ephemeral" } };
const openAiMark = { prompt_cache_breakpoint: { mode: "explicit" } };
const bedrockMark = { cachePoint: { type: "default" } };

/** Changes the request, so that the provider caches the start of the prompt that a task's sessions share. */
export function markForCache(turn: WorkerTurn, format: Format, body: Wire): void {
  const { provider, id } = turn.model;
  const messages = listOf(body.messages ?? body.input);
  const blocks = (system: unknown, type: string, mark: Wire) =>
    split(String(system), turn.stablePrefix).map((text, index) => ({ type, text, ...(index === 0 && mark) }));
  function markFirstMessage(type: string, mark: Wire) {
    const [first] = messages;
    if (typeof first?.content === "string" && (first.role === "system" || first.role === "developer"))
      first.content = blocks(first.content, type, mark);
  }

  if (format === "anthropic") {
    // The SDK marks only the user's last words, so every tool result after them would be paid for in full each time.
    Object.assign(listOf(messages.at(-1)?.content).at(-1) ?? {}, anthropicMark);
    body.system = body.system?.flatMap(({ text }) => blocks(text, "text", anthropicMark));
  } else if (format === "bedrock") {
    // The SDK marks a message only for the models that take marks.
    if (!messages.some(({ content }) => listOf(content).some((block) => block.cachePoint))) return;
    body.system = body.system?.flatMap(({ text }) =>
      split(String(text), turn.stablePrefix).flatMap((text, index) => (index ? [{ text }] : [{ text }, bedrockMark])),
    );
  } else if (provider === "openai-native" && format === "responses") {
    body.prompt_cache_key = turn.cacheKey;
    if (needsBreakpoint(id)) markFirstMessage("input_text", openAiMark);
  } else if (provider === "openrouter") {
    // The SDK sets this for the models that need Anthropic's marks, and OpenRouter then marks the last block itself.
    if (body.cache_control) markFirstMessage("text", anthropicMark);
    else if (needsBreakpoint(id)) markFirstMessage("text", openAiMark);
  }
}

/** The shared part and the rest. Providers refuse a blank block. */
function split(system: string, stablePrefix = 0): string[] {
  const parts = [system.slice(0, stablePrefix), system.slice(stablePrefix)];
  return parts.every((part) => part.trim()) ? parts : [system];
}

/** From GPT-5.6 on, OpenAI's cache matches only at a breakpoint. Earlier models refuse one. */
function needsBreakpoint(id: string): boolean {
  const [, major = 0, minor = 0] = /^(?:openai\/)?gpt-(\d+)(?:\.(\d+))?/.exec(id) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) >= 6);
}
