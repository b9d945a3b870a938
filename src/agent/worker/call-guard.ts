import type { AgentTool } from "@cline/sdk";
import { messageOf } from "../../errors.ts";
import type { Call } from "../agent.ts";
import type { Host, WorkerTurn } from "../protocol.ts";
import { unwrapped } from "./messages.ts";

interface Reply {
  calls: Call[];
  isWhole: boolean;
  /** The arguments of one of its calls are no valid JSON. */
  isBroken: boolean;
}

export type CallGuard = ReturnType<typeof guardCalls>;

/**
 * Wraps the turn's tools so that no call runs if its reply was cut off, or if the turn has already made its proposal.
 * A `beforeTool` hook would not do: the SDK runs those for all of a reply's calls before it executes the first.
 */
export function guardCalls(turn: WorkerTurn, host: Host, others: AgentTool[]) {
  let reply: Reply & { ending?: Promise<string> } = { calls: [], isWhole: false, isBroken: false };
  let ended = false;

  function hostTool({ endsRun, ...tool }: WorkerTurn["tools"][number]): AgentTool {
    return {
      ...tool,
      lifecycle: { completesRun: endsRun },
      execute(input) {
        const call = { name: tool.name, input };
        if (!endsRun) return host.runTool(call);
        if (reply.isBroken) throw new Error("Another call in this reply is no valid JSON. Send them all again.");
        const together = reply.calls.filter(({ name }) => turn.tools.some((one) => one.endsRun && one.name === name));
        reply.ending ??= host.runTool(call, together);
        return reply.ending;
      },
    };
  }

  /** A tool that runs here in the worker answers through the host, which hides the keys. */
  function ownTool(tool: AgentTool): AgentTool {
    return {
      ...tool,
      async execute(input, context) {
        try {
          const output = await tool.execute(input, context);
          return await host.sendable(typeof output === "string" ? output : JSON.stringify(output));
        } catch (error) {
          throw new Error(await host.sendable(messageOf(error)));
        }
      },
    };
  }

  function guarded(tool: AgentTool): AgentTool {
    return {
      ...tool,
      async execute(input, context) {
        if (ended && !tool.lifecycle?.completesRun) throw new Error("This step has already made its one proposal.");
        // Even arguments that parse may be the first of several calls.
        if (!reply.isWhole) throw new Error(cutOffReason);
        const output = await tool.execute(unwrapped(tool.name, input), context);
        ended = tool.lifecycle?.completesRun === true;
        return output;
      },
    };
  }

  return {
    tools: [...turn.tools.map(hostTool), ...others.map(ownTool)].map(guarded),
    hasEnded: () => ended,
    onReply(next: Reply) {
      reply = next;
    },
  };
}

const cutOffReason =
  "Your reply was cut off at the output limit, so this call was not run. Send a shorter one, such as a few small edits in place of a whole file.";
