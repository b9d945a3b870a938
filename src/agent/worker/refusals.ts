import * as z from "zod";
import type { Fault } from "../agent.ts";
import type { WorkerTurn } from "../protocol.ts";
import type { Redact } from "../redact.ts";
import { faults, quote, type Setback } from "./faults.ts";
import { LONGEST_WAIT_MS } from "./retries.ts";
import { toolTrouble } from "./signs.ts";
import { listOf, type Wire } from "./wire.ts";

/** An error from the provider: an HTTP status, or an error inside a reply that began with 200. */
interface Refusal {
  status: number;
  address: string;
  body: string;
  headers?: Headers;
}

const OVERFLOW = /context[ _](size|length|window)|prompt is too long/i;
const BAD_KEY =
  /API[ _]key (is )?(not valid|invalid|expired)|invalid (API[ _]key|token)|auth\w+ failed|(access|security) token .{0,30}(invalid|expired)/i;
const NO_CREDIT = /insufficient_quota|credit balance/i;
/** OpenAI and Groq say this of a request that alone is past the account's tokens per minute, so no wait can help. */
const PAST_ALLOWANCE = /Request too large.*tokens per.*?Limit ([1-9]\d*)/i;

/** The cause in plain words and in the provider's own, then the next action. */
export function refused(turn: WorkerTurn, refusal: Refusal): Setback {
  const { status, address, body } = refusal;
  const error = errorIn(body);
  const code = status === 200 ? (error.code ?? status) : status;
  const detail = `${code === 200 ? "" : ` (HTTP ${code})`}${quote(error.words)}`;
  const fault = (kind: Fault["kind"], cause: string, next: string) => ({ kind, message: `${cause}${detail} ${next}` });
  function passing(kind: Fault["kind"], cause: string, next: string): Setback {
    const afterMs = waitAskedIn(refusal);
    if (!afterMs || afterMs <= LONGEST_WAIT_MS)
      return { ...fault(kind, cause, next), retry: { why: cause + detail, afterMs } };
    return fault(
      kind,
      cause,
      `Try again in ${Math.ceil(afterMs / 60_000)} minutes, as it asks, or choose another model.`,
    );
  }

  const trouble = turn.tools.length > 0 && toolTrouble(body);
  if (trouble) return faults.tools[trouble];
  // Gemini answers a wrong key with 400, and others with 403.
  if (code === 401 || BAD_KEY.test(body))
    return fault("auth", "The provider did not accept the API key", "Enter a valid key, then try again.");
  if (code === 402 || NO_CREDIT.test(body))
    return fault("rate-limit", "The account has no credit left", "Add some at the provider, or choose another model.");
  if (code === 403) {
    const next =
      "Check that your account may use this model, from your region and for this request, or choose another.";
    return fault("other", "The provider denied access", next);
  }
  if (code === 407) return fault("unreachable", "The proxy wants a login", "Add it to the http.proxy setting.");
  const allowance = PAST_ALLOWANCE.exec(error.words)?.[1];
  if (allowance) {
    const next = "Narrow the request, raise the limit at the provider, or choose another model.";
    const tooLarge = fault("context", "The step is larger than the account's rate limit allows", next);
    return { ...tooLarge, characters: Number(allowance) * 4 };
  }
  if (code === 429)
    return passing("rate-limit", "The provider's rate limit was reached", "Wait or check your plan, then try again.");
  if (code === 413 || OVERFLOW.test(body))
    return { ...faults.context, message: `${faults.context.message} The server said${quote(error.words)}` };
  // LM Studio answers an unknown path with 200.
  if (/Unexpected endpoint/.test(body))
    return fault("settings", `${address} is not the model's address`, "End the base URL in /v1.");
  if (code === 404) {
    const next =
      turn.model.provider === "ollama"
        ? `Check the base URL, or run: ollama pull ${turn.model.id}`
        : "Check the model's id and the base URL, which often ends in /v1.";
    return fault("settings", `${address} does not know "${turn.model.id}" or that path`, next);
  }
  if (code >= 500 || code === 408 || code === 409)
    return passing("server", "The model's server failed", "Try again in a moment.");
  if (code === 200) return fault("server", "The model's server failed during its reply", "Try again.");
  return fault("other", "The provider refused the request", "Try again, or choose another model.");
}

/** The failure that an event of a reply reports, if any. */
export function failureIn(turn: WorkerTurn, address: string, event: Wire, redact: Redact): Setback | undefined {
  if (listOf(event.candidates)[0]?.finishReason === "MALFORMED_FUNCTION_CALL") return faults.tools.malformed;
  const failed = event.type === "response.failed" ? event.response : (event.error || event.type === "error") && event;
  return failed ? refused(turn, { status: 200, address, body: redact(JSON.stringify(failed)) }) : undefined;
}

const described = z.object({
  message: z.string(),
  code: z.unknown().optional(),
  type: z.unknown().optional(),
  metadata: z.object({ raw: z.unknown().optional() }).nullish(),
});
const errorBody = z.union([
  z.object({ error: described }).transform(({ error }) => error),
  z.object({ error: z.string() }).transform(({ error }) => described.parse({ message: error })),
  described,
]);

/** Inside a stream, Anthropic and OpenAI name an error in place of its status. */
const statuses: Record<string, number> = {
  overloaded_error: 529,
  api_error: 500,
  server_error: 500,
  rate_limit_error: 429,
  rate_limit_exceeded: 429,
};

function errorIn(body: string): { words: string; code?: number } {
  try {
    const { message, code, type, metadata } = errorBody.parse(JSON.parse(body));
    // OpenRouter says only "Provider returned error", and keeps the cause here.
    const raw = metadata?.raw ?? "";
    const cause = errorIn(typeof raw === "string" ? raw : JSON.stringify(raw)).words;
    return {
      words: cause ? `${message}: ${cause}` : message,
      code: typeof code === "number" && code >= 400 && code < 600 ? code : (statuses[`${code}`] ?? statuses[`${type}`]),
    };
  } catch {
    return { words: body.trimStart().startsWith("<") ? "" : body };
  }
}

/** `Retry-After` is seconds or a date. Gemini puts its wait in the body. */
function waitAskedIn({ headers, body }: Refusal): number | undefined {
  const asked = headers?.get("retry-after") ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  if (!asked) return undefined;
  const ms = /^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
