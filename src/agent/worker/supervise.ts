import type { AgentHooks, AgentRunResult, BasicLogger } from "@cline/sdk";
import * as z from "zod";
import { limits } from "../../limits.ts";
import type { Usage } from "../agent.ts";
import type { Host, TurnEnd, WorkerTurn } from "../protocol.ts";
import { redactor, secretsOf } from "../redact.ts";
import { addedUsage } from "../usage.ts";
import type { CallGuard } from "./call-guard.ts";
import { explain, faults, type Setback } from "./faults.ts";
import { answerText, callsIn, withoutCalls } from "./messages.ts";
import { modelFetch } from "./model-fetch.ts";
import type { RateLimit } from "./rate-limits.ts";
import { countDown, MOST_RETRIES } from "./retries.ts";
import { callsAsText, hasBrokenCall, isLooping, isRepeatingItself, wasCut } from "./signs.ts";

interface Parts {
  guard: CallGuard;
  rateLimit: RateLimit;
  /** How many messages came from earlier turns. */
  earlierCount: number;
  abort(): void;
}

/** Watches one turn through the SDK's hooks: reports progress, keeps the limits, and says how it ended. */
export function supervise(turn: WorkerTurn, host: Host, { guard, rateLimit, earlierCount, abort }: Parts) {
  const redact = redactor(secretsOf(turn));
  let fault: Setback | undefined;
  let errorClass: string | undefined;
  let stallTimer: NodeJS.Timeout | undefined;
  let spent: Usage = { iterations: 0, inputTokens: 0, outputTokens: 0 };
  let text = "";
  let streamed = 0;
  let recent = "";
  let cutOffCalls = 0;
  let brokenReplies = 0;
  let replies = 0;
  let retries = 0;
  let isNextAllowed = false;

  function fail(cause: Setback) {
    fault ??= cause;
    abort();
  }
  function disarm() {
    clearTimeout(stallTimer);
    stallTimer = undefined;
  }
  function arm() {
    stallTimer = setTimeout(() => fail(faults.stall(turn.stallMs)), turn.stallMs);
  }
  // Bytes that trail a reply must not start the clock again while a tool runs.
  const alive = () => void stallTimer?.refresh();
  function retry(why: string) {
    requests.expectAnother();
    if (turn.probe) fail({ kind: "server", message: why });
    else host.onProgress({ type: "retry", text: redact(`${why} Trying again.`) });
  }
  /** Most requests have waited in `beforeModel`, before they were signed. Some retries do not pass through that hook. */
  async function beforeRequest() {
    if (!isNextAllowed) {
      disarm();
      await host.beforeRequest();
      arm();
    }
    isNextAllowed = false;
  }
  const requests = modelFetch(turn, redact, { beforeRequest, alive, fail });

  const hooks: AgentHooks = {
    async beforeModel({ request: { messages } }) {
      if (isLooping(messages.slice(earlierCount))) fault ??= faults.repeating;
      if (replies >= turn.maxIterations) fault ??= faults.iterations(turn.maxIterations);
      disarm();
      if (!fault && !turn.probe) await rateLimit.waitForOthers();
      if (!fault) await host.beforeRequest();
      // An abort that arrives before the run has begun is lost on the SDK.
      if (host.signal.aborted || fault) return { stop: true };
      [streamed, recent] = [0, ""];
      requests.expectAnother();
      isNextAllowed = true;
      arm();
      return turn.withoutTools ? { messages: messages.flatMap(withoutCalls) } : undefined;
    },
    afterModel({ assistantMessage, finishReason }) {
      disarm();
      const { content, metrics } = assistantMessage;
      const { inputTokens = 0, cacheReadTokens: cachedTokens, cost } = metrics ?? {};
      // The SDK counts reasoning apart, but it is paid for as output.
      const outputTokens = (metrics?.outputTokens ?? 0) + (metrics?.reasoningTokenCount ?? 0);
      spent = addedUsage(spent, { iterations: 1, inputTokens, cachedTokens, outputTokens, cost });
      replies++;
      retries = 0;
      host.onUsage(spent);
      text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
      const calls = callsIn(assistantMessage);
      const isWhole = finishReason === "stop" || finishReason === "tool-calls";
      const isBroken = hasBrokenCall(content);
      guard.onReply({ calls, isWhole, isBroken });
      if (wasCut(turn, inputTokens)) fault ??= { ...faults.context, characters: inputTokens * 4 };
      if (isWhole && !calls.length && callsAsText(text, turn.tools)) fault ??= faults.tools.asText;
      if (isWhole && isBroken && ++brokenReplies === 2) fault ??= faults.tools.broken;
      if (finishReason === "max-tokens") {
        if (turn.withoutTools || (calls.length && ++cutOffCalls === 3)) fault ??= faults.cutOff;
      } else if (finishReason === "content-filter") fault ??= faults.filtered;
      // The SDK would ask the model to go on, and then pass off the second half as the whole reply.
      else if (!isWhole && content.some((part) => part.type !== "reasoning") && finishReason !== "aborted") {
        fault ??= faults.dropped;
      }
      return fault ? { stop: true } : undefined;
    },
    afterTool: ({ result }) => ({ result: { ...result, output: answerText(result.output) } }),
    afterRun: disarm,
    onEvent(event) {
      if (event.type === "assistant-text-delta") {
        host.onProgress({ type: "text", text: event.text });
        recent = (recent + event.text).slice(-30_000);
        if (turn.withoutTools && isRepeatingItself(recent, turn)) fail(faults.repeatingText);
      }
      if (event.type === "assistant-reasoning-delta" && streamed === 0)
        host.onProgress({ type: "activity", text: "Thinking" });
      if (event.type === "assistant-text-delta" || event.type === "assistant-reasoning-delta") {
        streamed += Buffer.byteLength(event.text);
        if (streamed > limits.replyBytes) fail(faults.endless);
        alive();
      }
      if (event.type === "tool-started" && event.toolCall.toolName === "skills") {
        const skill = skillCall.safeParse(event.toolCall.input).data?.skill;
        if (skill) host.onProgress({ type: "activity", text: `Load the skill ${skill}` });
      }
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

  /** Waits before retrying a temporary fault. The SDK's own retries are silent, and ignore a wait of over a minute. */
  async function mayRetry(): Promise<boolean> {
    if (!fault?.retry || turn.probe) return false;
    retries++;
    const { why, afterMs = 1000 * 2 ** retries } = fault.retry;
    if (fault.kind === "rate-limit" || fault.retry.afterMs) rateLimit.holdOthers(redact(why), afterMs);
    if (retries > MOST_RETRIES) return false;
    fault = undefined;
    await countDown(host, redact(why), afterMs);
    return !host.signal.aborted;
  }

  /** What the host has to say to a reply that ended in text, or "". */
  async function followUp(result: AgentRunResult): Promise<string> {
    replies = 0;
    return guard.hasEnded() || outcome(result).finishReason !== "completed" ? "" : host.hear(text);
  }

  function outcome({ status, error }: AgentRunResult): TurnEnd {
    if (host.signal.aborted) return { text, finishReason: "aborted" };
    if (guard.hasEnded()) return { text, finishReason: "completed" };
    if (status !== "completed") fault ??= explain(error?.message ?? "", errorClass, requests.lastRefusal());
    else if (cutOffCalls > 0 && turn.tools.some((tool) => tool.endsRun)) fault ??= faults.cutOff;
    if (fault === faults.empty && turn.model.provider === "ollama" && turn.tools.length) fault = faults.tools.lost;
    if (!fault) return { text, finishReason: "completed" };
    const { kind, message } = fault;
    const characters = Math.min(fault.characters ?? Infinity, requests.lastSize());
    return {
      text,
      finishReason: "error",
      fault: { kind, message: redact(message), ...(kind === "context" && { characters }) },
    };
  }

  return { hooks, mayRetry, followUp, logger, fetch: requests.fetch, outcome };
}

const skillCall = z.object({ skill: z.string() });
