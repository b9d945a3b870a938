import type { AgentResult, AgentTool, MessageWithMetadata } from "@cline/sdk";
import type { Call, Model, Progress } from "../agent.ts";
import { FaultError, faultOf } from "../fault.ts";
import { offers } from "../policy.ts";
import type { Outcome, Usage, WorkerTurn } from "../protocol.ts";
import { type Redact, redactor, secretsOf } from "../redact.ts";
import { deleteTranscript, readTranscript, saveTranscript } from "../transcripts.ts";
import { usableModel } from "./catalogue.ts";
import type { Core } from "./core.ts";
import { mcpTools } from "./mcp.ts";
import { loadSkills } from "./skills.ts";
import { supervise } from "./supervise.ts";

export interface Host {
  signal: AbortSignal;
  progress(progress: Progress): void;
  usage(usage: Usage): void;
  runTool(call: Call, together?: Call[]): Promise<string>;
  /** Resolves to what the model is to be told next, or to "". */
  hear(text: string): Promise<string>;
  /** Rejects if the developer declines. */
  approve(call: { server: string; tool: string; input: string }): Promise<unknown>;
}

/**
 * Never rejects. Every turn starts the session afresh from its transcript and frees it at the end, so a turn after a
 * reload, in another window or with another model is no special case.
 */
export async function runTurn(core: Core, stateDir: string, turn: WorkerTurn, host: Host): Promise<Outcome> {
  let redact = redactor(secretsOf(turn));
  try {
    const model = await usableModel(turn.model);
    redact = redactor(secretsOf({ ...turn, model }));
    const [skills, serverTools, earlier] = await Promise.all([
      turn.withoutTools ? undefined : loadSkills(turn.skills),
      turn.withoutTools ? [] : mcpTools(turn, host, redact),
      turn.resume ? earlierMessages(stateDir, turn.sessionId) : undefined,
    ]);
    const offered = offers(turn.policy, "skills") ? skills : undefined;
    const system = offered ? `${turn.system}\n\n${offered.prompt}` : turn.system;
    const tools = [...(offered ? [offered.tool] : []), ...serverTools];

    const { outcome, messages } = await session(core, { turn, host, model, system, others: tools, earlier, redact });
    if (!turn.keep) {
      if (turn.resume) await deleteTranscript(stateDir, turn.sessionId);
    } else if (messages && (outcome.finishReason === "completed" || !turn.resume)) {
      // A further turn that failed leaves no trace, so that its retry does not say the same thing twice.
      await saveTranscript(stateDir, turn.sessionId, redact(JSON.stringify(messages)));
    }
    return outcome;
  } catch (error) {
    if (host.signal.aborted) return { text: "", finishReason: "aborted" };
    const { kind, message } = faultOf(error);
    return { text: "", finishReason: "error", fault: { kind, message: redact(message) } };
  }
}

interface Session {
  turn: WorkerTurn;
  host: Host;
  model: Model;
  system: string;
  /** Those of skills and MCP servers. */
  others: AgentTool[];
  earlier?: MessageWithMetadata[];
  redact: Redact;
}

async function session({ cline, emptyDir }: Core, { turn, host, model, system, others, earlier, redact }: Session) {
  const { sessionId } = turn;
  const abort = () => void cline.abort(sessionId).catch(() => {});
  const supervisor = supervise(turn, host, redact, abort);
  const tools = [...turn.tools.map(supervisor.hostTool), ...others];
  host.signal.throwIfAborted();
  host.signal.addEventListener("abort", abort);
  let result: AgentResult | undefined;
  try {
    await cline.start({
      interactive: true,
      initialMessages: earlier,
      config: {
        sessionId,
        providerId: model.provider,
        modelId: model.id,
        apiKey: model.apiKey,
        baseUrl: model.baseUrl,
        // On Ollama the SDK would give up on a slow first token after five minutes, whatever the stall limit.
        providerConfig: {
          providerId: model.provider,
          modelId: model.id,
          fetch: supervisor.fetch,
          timeoutMs: 2 ** 31 - 1,
        },
        systemPrompt: system,
        mode: "act",
        maxIterations: turn.maxIterations,
        cwd: emptyDir,
        workspaceRoot: emptyDir,
        // The built-in tools read and write anywhere, and this also removes the provider's own web search.
        enableTools: false,
        enableSpawnAgent: false,
        enableAgentTeams: false,
        disableMcpSettingsTools: true,
        checkpoint: { enabled: false },
        extraTools: tools.map(supervisor.guard),
        hooks: supervisor.hooks,
        logger: supervisor.logger,
      },
      localRuntime: { configExtensions: [] },
      toolPolicies: {
        "*": { enabled: false },
        ...Object.fromEntries(tools.map(({ name }) => [name, { enabled: true }])),
      },
    });
    host.progress({ type: "sent", system, tools: tools.map(({ name }) => name) });
    for (let prompt = turn.prompt; prompt; prompt = await supervisor.followUp(result)) {
      result = await cline.send({ sessionId, prompt });
    }
  } finally {
    supervisor.end();
    host.signal.removeEventListener("abort", abort);
    await cline.delete(sessionId);
  }
  return { outcome: supervisor.outcome(result), messages: result?.messages };
}

async function earlierMessages(stateDir: string, sessionId: string): Promise<MessageWithMetadata[]> {
  try {
    return JSON.parse(await readTranscript(stateDir, sessionId));
  } catch {
    throw new FaultError("other", "The earlier turns of this session are no longer stored. Start a new task.");
  }
}
