import { type Format, listOf, type Wire } from "./wire.ts";

/**
 * Providers want a reply's reasoning back, signed and in its place, with the results of that reply's calls. The SDK
 * keeps only its text, so the blocks are taken from the stream. They last for one turn, and are never stored.
 */
export function keepReasoning() {
  const byCall = new Map<string | undefined, Wire[]>();
  /** At a compatible address, Gemini signs a call in its `extra_content`. */
  const extras = new Map<string | undefined, unknown>();

  /** Collects one reply from its events. */
  function listener(format: Format | undefined): (event: Wire) => void {
    const blocks: Wire[] = [];
    let callId: string | undefined;
    const hasCall = (id: string | undefined) => id && byCall.set(id, blocks);
    return ({ type, item, content_block, delta, choices }) => {
      if (format === "anthropic") {
        if (content_block) blocks.push(content_block);
        if (content_block?.type === "tool_use") hasCall(content_block.id);
        if (delta) append(blocks.at(-1), delta, ["text", "thinking", "signature"]);
      }
      if (format === "responses" && type === "response.output_item.done" && item) {
        // Nothing is stored at the provider, so it would not find a reasoning item by its id.
        if (item.type !== "reasoning" || item.encrypted_content) blocks.push(item);
        hasCall(item.call_id);
      }
      if (format === "chat") {
        for (const detail of listOf(choices?.[0]?.delta?.reasoning_details)) {
          const last = blocks.at(-1);
          const goesOn = last?.type === detail.type && last?.index === detail.index && !last?.signature && !detail.data;
          if (goesOn) append(last, detail, ["text", "summary", "signature"]);
          else blocks.push(detail);
        }
        for (const { id, extra_content } of listOf(choices?.[0]?.delta?.tool_calls)) {
          hasCall(id);
          // Only a call's first piece has its id.
          callId = id || callId;
          if (extra_content) extras.set(callId, extra_content);
        }
      }
    };
  }

  function reasoned(callId: string | undefined): Wire[] | undefined {
    const blocks = byCall.get(callId);
    return blocks?.some(({ type = "" }) => /thinking|reasoning/.test(type)) ? blocks : undefined;
  }

  function restore(format: Format | undefined, body: Wire): void {
    if (format === "responses") body.input = withItems(listOf(body.input));
    for (const message of listOf(body.messages)) {
      const calls = listOf(message.tool_calls ?? message.content).filter(({ id }) => id);
      for (const call of calls) call.extra_content = extras.get(call.id);
      const blocks = reasoned(calls[0]?.id);
      if (blocks && format === "chat") message.reasoning_details = blocks;
      if (blocks && format === "anthropic") {
        message.content = blocks
          .filter(({ text }) => String(text).trim() !== "")
          .flatMap((block): Wire[] =>
            block.type === "tool_use" ? calls.filter(({ id }) => id === block.id) : [block],
          );
      }
    }
  }

  /** OpenAI ties a reasoning item to the ids of the items after it, so a reply goes back whole, as it came. */
  function withItems(input: Wire[]): Wire[] {
    const items: Wire[] = [];
    for (const item of input) {
      const reply = item.type === "function_call" ? reasoned(item.call_id) : undefined;
      if (!reply) items.push(item);
      else if (!reply.some((own) => items.includes(own))) {
        while (items.at(-1)?.role === "assistant") items.pop();
        items.push(...reply.filter(({ call_id }) => !call_id || input.some((sent) => sent.call_id === call_id)));
      }
    }
    return items;
  }

  return { listener, restore };
}

function append(block: Wire | undefined, delta: Wire, fields: string[]): void {
  for (const field of fields) {
    if (block && typeof delta[field] === "string") block[field] = `${block[field] ?? ""}${delta[field]}`;
  }
}
