import { messageOf } from "../errors.ts";
import { FaultError, faultOf, type HostTool, type Turn, type TurnIo, type TurnResult, type Usage } from "./agent.ts";
import { offers, policyProblem, withheld } from "./policy.ts";
import { type Host, type TurnEnd, unlessAborted, type WorkerTurn } from "./protocol.ts";

type Run = (turn: WorkerTurn, host: Host) => Promise<TurnEnd>;

/** The host's half of a turn: it runs the tools that the worker asks for, and relays approvals and progress. */
export async function hostTurn(turn: Turn, io: TurnIo, run: Run): Promise<TurnResult> {
  const finished = new AbortController();
  // Tools also stop when the worker dies under them.
  const signal = AbortSignal.any([io.signal, finished.signal]);
  let usage: Usage = { iterations: 0, inputTokens: 0, outputTokens: 0 };
  try {
    const tools = offeredTools(turn);
    const host: Host = {
      ...io,
      signal,
      onUsage(spent) {
        usage = spent;
        io.onUsage?.(spent);
      },
      beforeRequest: async () => io.beforeRequest?.(),
      hear: async (text) => io.sendable((await io.hear?.(text)) ?? ""),
      async runTool({ name, input }, together) {
        const tool = tools.find((offered) => offered.name === name);
        if (!tool) throw new Error(`This step has no tool named ${name}.`);
        io.onProgress({ type: "activity", text: tool.describe(input) });
        return tool.run(input, signal, together).then(io.sendable, async (error) => {
          throw new Error(await io.sendable(messageOf(error)));
        });
      },
    };
    const specs = tools.map(({ name, description, inputSchema, endsRun }) => ({
      name,
      description,
      inputSchema,
      endsRun,
    }));
    return { ...(await unlessAborted(signal, () => run({ ...turn, tools: specs }, host))), ...usage };
  } catch (error) {
    if (signal.aborted) return { text: "", finishReason: "aborted", ...usage };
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
