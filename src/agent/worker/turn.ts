import { Agent, type AgentRunResult, type AgentTool, type BasicLogger, CORE_BUILD_VERSION, Llms } from "@cline/sdk";
import { faultOf } from "../agent.ts";
import { offers } from "../policy.ts";
import type { Host, TurnEnd, WorkerTurn } from "../protocol.ts";
import { redactor, secretsOf } from "../redact.ts";
import { deleteTranscript, saveTranscript } from "../transcripts.ts";
import { guardCalls } from "./call-guard.ts";
import { usableModel } from "./catalogue.ts";
import { mcpTools } from "./mcp.ts";
import { keepServers } from "./mcp-connections.ts";
import { type AgentMessage, earlierMessages, opening } from "./messages.ts";
import { joinRateLimit, type RateLimit } from "./rate-limits.ts";
import { loadSkills } from "./skills.ts";
import { supervise } from "./supervise.ts";

/**
 * Never rejects. Every turn gets a new agent that starts from the transcript, so a turn after a reload, in another
 * window or with another model is no special case.
 */
export async function runTurn(stateDir: string, asked: WorkerTurn, host: Host): Promise<TurnEnd> {
  let redact = redactor(secretsOf(asked));
  const rateLimit = joinRateLimit(asked, host);
  const releaseServers = asked.probe || asked.withoutTools ? undefined : keepServers(asked);
  try {
    const turn = { ...asked, model: await usableModel(asked.model) };
    redact = redactor(secretsOf(turn));
    const [skills, serverTools, earlier] = await Promise.all([
      turn.withoutTools ? undefined : loadSkills(turn.skills),
      turn.withoutTools ? [] : mcpTools(turn, host, redact),
      turn.resume ? earlierMessages(stateDir, turn.sessionId) : [],
    ]);
    const offered = offers(turn.policy, "skills") ? skills : undefined;
    const system = offered ? `${turn.system}\n\n${await host.sendable(offered.prompt)}` : turn.system;
    const others = offered ? [offered.tool, ...serverTools] : serverTools;
    host.signal.throwIfAborted();

    const { outcome, messages } = await converse(turn, host, { system, others, earlier, rateLimit });
    if (!turn.keep) {
      if (turn.resume) await deleteTranscript(stateDir, turn.sessionId);
    } else if (outcome.finishReason === "completed" || !turn.resume) {
      // A further turn that failed leaves no trace, so that its retry does not say the same thing twice.
      await saveTranscript(stateDir, turn.sessionId, redact(JSON.stringify(messages)));
    }
    return outcome;
  } catch (error) {
    if (host.signal.aborted) return { text: "", finishReason: "aborted" };
    const { kind, message } = faultOf(error);
    return { text: "", finishReason: "error", fault: { kind, message: redact(message) } };
  } finally {
    rateLimit.leave();
    releaseServers?.();
  }
}

interface Start {
  system: string;
  /** The tools of skills and MCP servers. */
  others: AgentTool[];
  earlier: AgentMessage[];
  rateLimit: RateLimit;
}

async function converse(turn: WorkerTurn, host: Host, { system, others, earlier, rateLimit }: Start) {
  const abort = () => agent.abort();
  const guard = guardCalls(turn, host, others);
  const { tools } = guard;
  const supervisor = supervise(turn, host, { guard, rateLimit, earlierCount: earlier.length, abort });
  const agent: Agent = new Agent({
    model: modelFor(turn, supervisor.fetch, supervisor.logger),
    messageModelInfo: { provider: turn.model.provider, id: turn.model.id },
    sessionId: providerSession(turn),
    systemPrompt: system,
    initialMessages: earlier,
    tools,
    hooks: supervisor.hooks,
  });
  host.signal.addEventListener("abort", abort);
  host.onProgress({ type: "sent", system, tools: tools.map(({ name }) => name) });
  let result: AgentRunResult;
  let said: AgentMessage | string = opening(turn);
  do {
    result = await agent.continue(said);
    while (await supervisor.mayRetry()) result = await agent.continue();
    said = await supervisor.followUp(result);
  } while (said);
  return { outcome: supervisor.outcome(result), messages: result.messages };
}

/** OpenRouter keeps a session with one of its providers, and so with one cache. To it, a whole task is one session. */
const providerSession = ({ cacheKey, sessionId }: WorkerTurn) => cacheKey ?? sessionId;

/** Given only a provider's name, `Agent` makes a model that takes neither our `fetch` nor a logger. */
function modelFor(turn: WorkerTurn, fetch: typeof globalThis.fetch, logger: BasicLogger) {
  const { provider: providerId, id: modelId, apiKey, baseUrl } = turn.model;
  // A few providers, such as Cline's own, are told the client and the session.
  const client = { client: { name: "task-contract" }, defaultSource: "core", coreVersion: CORE_BUILD_VERSION };
  const headers = Llms.resolveProviderRequestHeaders({ providerId, sessionId: providerSession(turn), ...client });
  // On Ollama the SDK would give up on a slow first token after five minutes, whatever the stall limit.
  const config = { providerId, apiKey, baseUrl, headers, fetch, timeoutMs: 2 ** 31 - 1 };
  const gateway = Llms.createGateway({ builtins: [providerId], providerConfigs: [config], logger });
  return gateway.createAgentModel({ providerId, modelId });
}
