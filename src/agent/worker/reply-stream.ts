import { limits } from "../../limits.ts";
import type { Fault } from "../agent.ts";
import { faults } from "./faults.ts";
import { jsonIn, type Wire } from "./wire.ts";

interface Watcher {
  alive(): void;
  /** A line of JSON, from server-sent events or from Ollama, before the SDK has it. */
  event(event: Wire): void;
  fail(fault: Fault): void;
}

/** Passes a reply on unchanged. The SDK is silent while a call's arguments stream, which can take many minutes. */
export function watchReply({ alive, event, fail }: Watcher): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  let unfinished = "";
  let last = "";
  let size = 0;

  function endLine() {
    if (/^(data:)? ?\{/.test(unfinished)) event(jsonIn(unfinished.replace(/^data:/, "")) ?? {});
    unfinished = "";
  }

  return new TransformStream({
    transform(chunk, controller) {
      for (const [index, line] of decoder.decode(chunk, { stream: true }).split("\n").entries()) {
        if (index > 0) endLine();
        unfinished += line;
        // A provider wraps each few characters in a few hundred of its own.
        size += Math.max(1, line.length - 400);
        // Keep-alives are comments, ping events, or one empty delta over and over.
        if (line === last || /^(\s*$|:|event:|id:|data: ?\{ ?"type": ?"(ping|keepalive)")/.test(line)) continue;
        last = line;
        alive();
      }
      if (size <= limits.streamBytes) return controller.enqueue(chunk);
      fail(faults.endless);
      controller.terminate();
    },
    flush: endLine,
  });
}
