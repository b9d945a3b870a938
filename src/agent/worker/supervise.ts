import type { AgentHooks, AgentResult, BasicLogger } from "@cline/sdk";
import { limits } from "../../limits.ts";
import type { Fault } from "../agent.ts";
import type { Outcome, WorkerTurn } from "../protocol.ts";
import type { Redact } from "../redact.ts";
import { explain, faults } from "./faults.ts";
import { modelFetch } from "./model-fetch.ts";
import type { Host } from "./turn.ts";

/** Watches one turn through the SDK's hooks: reports progress, keeps the limits, and guards the tool calls. */
export function supervise(turn: WorkerTurn, host: Host, redact: Redact, abort: () => void) {
  let fault: Fault | undefined;
  let errorClass: string | undefined;
  let stallTimer: NodeJS.Timeout | undefined;
  let text = "";
  let streamed = 0;
  let replyIsWhole = true;
  let cutOffCalls = 0;
  let ended = false;

  function fail(cause: Fault) {
    fault ??= cause;
    abort();
  }
  function awaitModel() {
    clearTimeout(stallTimer);
    stallTimer = setTimeout(() => fail(faults.stall(turn.stallMs)), turn.stallMs);
  }
  function retry(why: string) {
    if (turn.probe) fail({ kind: "server", message: why });
    else host.progress({ type: "retry", text: redact(`${why} Trying again.`) });
  }
  const requests = modelFetch(turn, redact, { sent: awaitModel, retry, fail });

  const hooks: AgentHooks = {
    beforeModel() {
      // An abort that arrives before the run has begun is lost on the SDK.
      if (host.signal.aborted || fault) return { stop: true };
      streamed = 0;
      requests.reset();
      awaitModel();
      return undefined;
    },
    afterModel({ assistantMessage: { content }, finishReason, snapshot: { iteration, usage } }) {
      clearTimeout(stallTimer);
      const { inputTokens, outputTokens, totalCost } = usage;
      host.usage({ iterations: iteration, inputTokens, outputTokens, ...(totalCost ? { cost: totalCost } : {}) });
      text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
      replyIsWhole = finishReason === "stop" || finishReason === "tool-calls";
      const calls = content.some((part) => part.type === "tool-call");
      if (finishReason === "max-tokens") {
        if (calls && ++cutOffCalls === 3) fault ??= faults.cutOff;
      } else if (finishReason === "content-filter") fault ??= faults.filtered;
      // The SDK would ask the model to go on, and then pass off the second half as the whole reply.
      else if (!replyIsWhole && content.some((part) => part.type !== "reasoning") && finishReason !== "aborted") {
        fault ??= faults.dropped;
      }
      return fault ? { stop: true } : undefined;
    },
    beforeTool() {
      if (ended) return { skip: true, reason: "This step has already made its one proposal." };
      // The SDK repairs cut-off JSON, which would run as a shorter list of edits.
      if (!replyIsWhole) return { skip: true, reason: cutOffReason };
      return undefined;
    },
    afterTool({ tool, result }) {
      if (tool.lifecycle?.completesRun && !result.isError) ended = true;
      return undefined;
    },
    onEvent(event) {
      if (event.type === "assistant-text-delta") host.progress({ type: "text", text: event.text });
      if (event.type === "assistant-reasoning-delta" && streamed === 0)
        host.progress({ type: "activity", text: "Thinking" });
      if (event.type === "assistant-text-delta" || event.type === "assistant-reasoning-delta") {
        streamed += Buffer.byteLength(event.text);
        if (streamed > limits.replyBytes) fail(faults.endless);
        awaitModel();
      }
      if (event.type === "tool-call-delta") awaitModel();
      if (event.type === "run-failed") errorClass = event.errorClass;
      if (event.type === "status-notice") {
        if (event.metadata?.kind === "provider_error_retry")
          retry(`The provider failed: ${event.metadata.providerError}.`);
        if (event.metadata?.kind === "max_tokens_recovery") retry("The reply was cut off at the model's output limit.");
      }
    },
  };

  // The provider layer tells of its own retries nowhere but in the log.
  const logger: BasicLogger = {
    debug() {},
    log(message) {
      if (message.startsWith("Transient network interruption")) retry("The connection broke before the reply began.");
      if (message.startsWith("Model returned an empty response")) retry("The model's reply was empty.");
    },
  };

  function outcome(result: AgentResult | undefined): Outcome {
    if (host.signal.aborted) return { text, finishReason: "aborted" };
    if (ended) return { text, finishReason: "completed" };
    const finishReason = result?.finishReason ?? "error";
    if (finishReason !== "completed") fault ??= explain(turn, result, errorClass, requests.lastRefusal());
    else if (cutOffCalls > 0 && turn.tools.some((tool) => tool.endsRun)) fault ??= faults.cutOff;
    if (!fault) return { text, finishReason };
    return { text, finishReason: "error", fault: { ...fault, message: redact(fault.message) } };
  }

  return { hooks, logger, fetch: requests.fetch, outcome, end: () => clearTimeout(stallTimer) };
}

const cutOffReason =
  "Your reply was cut off at the output limit, so this call was not run. Send a shorter one, such as a few small edits in place of a whole file.";
