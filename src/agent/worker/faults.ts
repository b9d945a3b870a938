import * as z from "zod";
import { limits } from "../../limits.ts";
import type { Fault, HttpProxy } from "../agent.ts";
import type { WorkerTurn } from "../protocol.ts";

export interface Refusal {
  status: number;
  address: string;
  body: string;
}

export const OVERFLOW = /context (size|length|window)/i;

/** Why the SDK ended a run, in plain words: the cause, then the next action. */
export function explain(turn: WorkerTurn, text: string, errorClass?: string, refusal?: Refusal): Fault {
  if (errorClass === "context_window_exceeded") return faults.context;
  if (refusal) return refused(turn, refusal, errorClass);
  if (text.includes("exceeded maxIterations")) return faults.iterations(turn.maxIterations);
  if (text.includes("maximum output token limit")) return faults.cutOff;
  if (text.includes("empty response")) return faults.empty;
  if (/terminated|other side closed|ECONNRESET|finish reason/.test(text)) return faults.dropped;
  return { kind: errorClass === "auth" ? "auth" : "other", message: `The model call failed${quote(text)} Try again.` };
}

export function refused(turn: WorkerTurn, { status, address, body }: Refusal, errorClass?: string): Fault {
  const detail = `(HTTP ${status})${quote(providerMessage(body))}`;
  // Gemini answers a wrong key with 400.
  if (status === 401 || status === 403 || errorClass === "auth" || /API[ _]key (is )?(not valid|invalid)/i.test(body)) {
    return {
      kind: "auth",
      message: `The provider did not accept the API key ${detail} Enter a valid key, then try again.`,
    };
  }
  if (status === 407) {
    return { kind: "unreachable", message: `The proxy wants a login ${detail} Add it to the http.proxy setting.` };
  }
  if (status === 429 || status === 402) {
    const next = "Wait a little or check your plan, then try again.";
    return { kind: "rate-limit", message: `The provider's rate limit or quota was reached ${detail} ${next}` };
  }
  if (status === 413 || OVERFLOW.test(body)) return faults.context;
  if (status === 404) {
    const next = "Check the model's id and the base URL, which often ends in /v1.";
    return { kind: "settings", message: `${address} does not know "${turn.model.id}" or that path ${detail} ${next}` };
  }
  if (status >= 500) return { kind: "server", message: `The model's server failed ${detail} Try again in a moment.` };
  return { kind: "other", message: `The provider refused the request ${detail} Try again, or choose another model.` };
}

export const faults = {
  unreachable: (origin: string, cause: string, proxy: HttpProxy | undefined): Fault => ({
    kind: "unreachable",
    message: `Could not reach ${origin} (${cause.trim()}). Check that the server is running and that the base URL${proxy ? " and the proxy setting are" : " is"} right, then try again.`,
  }),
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
  },
  cutOff: {
    kind: "cut-off",
    message:
      "The model's reply was cut off at its output limit. Try again with a smaller change, or choose another model.",
  },
  dropped: { kind: "server", message: "The connection dropped before the model's reply was complete. Try again." },
  empty: { kind: "server", message: "The model's replies were empty. Try again, or choose another model." },
  filtered: { kind: "other", message: "The provider's content filter blocked the reply. Reword the request." },
} as const;

const described = z.object({ message: z.string() }).transform(({ message }) => message);
const errorBody = z.union([
  z.object({ error: z.union([z.string(), described]) }).transform(({ error }) => error),
  described,
]);

function providerMessage(body: string): string {
  try {
    return errorBody.parse(JSON.parse(body));
  } catch {
    return body.trimStart().startsWith("<") ? "" : body;
  }
}

function quote(text: string): string {
  const line = text.slice(0, 400).replace(/\s+/g, " ").trim();
  return line ? `: "${line}${text.length > 400 ? "…" : ""}".` : ".";
}
