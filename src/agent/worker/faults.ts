import { limits } from "../../limits.ts";
import { firstChars } from "../../text/cutting.ts";
import type { Fault, HttpProxy } from "../agent.ts";

/** `retry` marks a temporary fault. `why` is shown during the wait, and `afterMs` is the provider's own figure. */
export interface Setback extends Fault {
  retry?: { why: string; afterMs?: number };
}

/** Why the SDK ended a run, in plain words: the cause, then the next action. */
export function explain(text: string, errorClass?: string, refusal?: Fault): Fault {
  if (errorClass === "context_window_exceeded") return faults.context;
  if (refusal) return refusal;
  if (text.includes("maximum output token limit")) return faults.cutOff;
  if (text.includes("empty response")) return faults.empty;
  if (/terminated|other side closed|ECONNRESET|finish reason/.test(text)) return faults.dropped;
  return { kind: errorClass === "auth" ? "auth" : "other", message: `The model call failed${quote(text)} Try again.` };
}

export const faults = {
  unreachable(origin: string, cause: string, proxy: HttpProxy | undefined): Setback {
    const next = /self.signed|issuer certificate|verify the first certificate/.test(cause)
      ? "If you trust its certificate authority, add that to the system's store or name its file in NODE_EXTRA_CA_CERTS, then restart the editor."
      : `Check that the server is running and that the base URL${proxy ? " and the proxy setting are" : " is"} right, then try again.`;
    // Waiting would not bring up a server that is not there.
    const broke = /ECONNRESET|EPIPE|other side closed/.test(cause);
    return {
      kind: "unreachable",
      message: `Could not reach ${origin} (${cause.trim()}). ${next}`,
      retry: broke ? { why: "The connection broke before the reply began." } : undefined,
    };
  },
  webPage: (address: string): Fault => ({
    kind: "settings",
    message: `${address} answered with a web page, not a model's reply. Check the base URL, which often ends in /v1.`,
  }),
  stall: (ms: number): Fault => ({
    kind: "stall",
    message: `The model stalled: it sent nothing for ${ms / 1000} seconds. Try again, or raise taskContract.stallSeconds if it is just slow.`,
  }),
  iterations: (cap: number): Fault => ({
    kind: "loop",
    message: `The model had not finished at the limit of ${cap} iterations. Try again with a narrower request, or raise taskContract.maxIterations.`,
  }),
  repeating: {
    kind: "loop",
    message:
      "The model was stuck in a loop of repeated or failing tool calls. Try again, or choose a more capable model.",
  },
  repeatingText: {
    kind: "loop",
    message:
      "The model's reply kept repeating itself, so it was stopped. Try again in other words, or choose another model.",
  },
  endless: {
    kind: "loop",
    message: `The model's reply passed the limit of ${limits.replyBytes / 2 ** 20} MB. Try again, or choose another model.`,
  },
  context: {
    kind: "context",
    message:
      "The step does not fit in the model's context window. Choose a model with a larger one, or narrow the request.",
  },
  tools: {
    refused: { kind: "tools", message: "The model's server does not take tools." },
    asText: { kind: "tools", message: "The model wrote a tool call as text, so nothing ran." },
    broken: { kind: "tools", message: "The model's tool calls came back broken." },
    lost: { kind: "tools", message: "The model's replies were empty. Ollama drops a tool call that it cannot read." },
    malformed: {
      kind: "tools",
      message: "The model's tool calls came back broken.",
      retry: { why: "The model's tool call was malformed.", afterMs: 0 },
    },
  },
  cutOff: {
    kind: "cut-off",
    message:
      "The model's reply was cut off at its output limit. Try again with a smaller change, or choose another model.",
  },
  dropped: { kind: "server", message: "The connection dropped before the model's reply was complete. Try again." },
  unreadable: {
    kind: "server",
    message: "The model's replies were broken off or unreadable. Try again, or choose another model.",
    retry: { why: "The model's reply was broken off or unreadable.", afterMs: 0 },
  },
  empty: { kind: "server", message: "The model's replies were empty. Try again, or choose another model." },
  filtered: { kind: "other", message: "The provider's content filter blocked the reply. Reword the request." },
} as const;

export function quote(text: string): string {
  const line = firstChars(text, 400).replace(/\s+/g, " ").trim();
  return line ? `: "${line}${text.length > 400 ? "…" : ""}".` : ".";
}
