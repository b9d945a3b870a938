import { messageOf } from "../errors.ts";
import type { HostTool, Turn, TurnIo, TurnResult } from "./agent.ts";
import { FaultError, faultOf } from "./fault.ts";
import { offers, policyProblem, withheld } from "./policy.ts";
import type { FromWorker, Outcome, Usage } from "./protocol.ts";
import type { WorkerProcess } from "./worker-process.ts";

type Schedule = (use: (worker: WorkerProcess, id: number) => Promise<Outcome>) => Promise<Outcome>;

/** The host's half of a turn: it runs the tools that the worker asks for, and relays approvals and progress. */
export async function hostTurn(turn: Turn, io: TurnIo, schedule: Schedule): Promise<TurnResult> {
  const finished = new AbortController();
  // Tools also stop when the worker dies under them.
  const signal = AbortSignal.any([io.signal, finished.signal]);
  const aborted: Outcome = { text: "", finishReason: "aborted" };
  let usage: Usage = { iterations: 0, inputTokens: 0, outputTokens: 0 };

  function converse(tools: HostTool[], worker: WorkerProcess, id: number): Promise<Outcome> {
    const answer = (call: number, work: () => Promise<string>) =>
      work().then(
        (text) => worker.send({ type: "answer", call, ok: true, text }),
        (error) => worker.send({ type: "answer", call, ok: false, text: messageOf(error) }),
      );
    const listen = (message: FromWorker) => {
      if (message.type === "result") {
        return {
          text: message.text,
          finishReason: message.finishReason,
          ...(message.fault && { fault: message.fault }),
        };
      }
      if (signal.aborted) return undefined;
      if (message.type === "usage") usage = message.usage;
      if (message.type === "progress") io.onProgress(message.progress);
      if (message.type === "tool") {
        void answer(message.call, async () => {
          const tool = tools.find(({ name }) => name === message.name);
          if (!tool) throw new Error(`This step has no tool named ${message.name}.`);
          io.onProgress({ type: "activity", text: tool.describe(message.input) });
          return tool.run(message.input, signal, message.together);
        });
      }
      if (message.type === "hear") void answer(message.call, async () => (await io.hear?.(message.text)) ?? "");
      if (message.type === "approve") {
        const { server, tool, input } = message;
        void answer(message.call, async () => {
          if (await io.approve({ server, tool, input })) return "";
          throw new Error("The developer declined this call. Do not repeat it; go on without it.");
        });
      }
      return undefined;
    };
    const specs = tools.map(({ name, description, inputSchema, endsRun }) => ({
      name,
      description,
      inputSchema,
      endsRun,
    }));
    const abort = () => worker.send({ type: "abort", id });
    io.signal.addEventListener("abort", abort);
    return worker
      .request({ type: "run", id, turn: { ...turn, tools: specs } }, listen)
      .finally(() => io.signal.removeEventListener("abort", abort));
  }

  if (io.signal.aborted) return { ...aborted, ...usage };
  const stopped = Promise.withResolvers<Outcome>();
  signal.addEventListener("abort", () => stopped.resolve(aborted));
  try {
    const tools = offeredTools(turn);
    const ran = schedule(async (worker, id) => (signal.aborted ? aborted : converse(tools, worker, id)));
    return { ...(await Promise.race([stopped.promise, ran])), ...usage };
  } catch (error) {
    return { text: "", finishReason: "error", fault: faultOf(error), ...usage };
  } finally {
    finished.abort();
  }
}

function offeredTools({ tools, policy, mcpServers, withoutTools }: Turn): HostTool[] {
  // Only the worker learns an MCP server's tools, so it checks those names.
  const mayBeMcp = (name: string) => name.includes("__") && Object.keys(mcpServers).length > 0;
  const problem = policyProblem(policy, (name) => mayBeMcp(name) || tools.some((tool) => tool.name === name));
  if (problem) throw new FaultError("settings", problem);
  const needed = tools.find((tool) => tool.endsRun && !offers(policy, tool.name));
  if (needed) throw new FaultError("settings", withheld(policy, needed.name));
  return tools.filter((tool) => !withoutTools && offers(policy, tool.name));
}
