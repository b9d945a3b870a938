import * as z from "zod";
import type { HostTool } from "../../agent/agent.ts";
import { offers, type ToolPolicy } from "../../agent/policy.ts";
import { limits } from "../../limits.ts";
import type { Tried } from "../../task/events.ts";
import { commandsToRehearse } from "../../task/rehearsal.ts";
import { isUnderTcaf, type Step, type Task } from "../../task/state.ts";
import { firstChars } from "../../text/cutting.ts";
import { faultIn } from "../../workspace/rehearsal/faults.ts";
import type { Place } from "../../workspace/rehearsal/place.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import type { Ask } from "../steps/progress.ts";
import { placeFor } from "./places.ts";
import { withDrafts } from "./staging.ts";

// The model's own commands. Each runs on a stage of its own, from which nothing comes back but its output.

export type TryCommand = (command: string, signal: AbortSignal) => Promise<Tried>;

export function mayTry(task: Task, ports: Ports, policy: ToolPolicy): boolean {
  const { mode, commands } = ports.rehearsalSettings();
  return mode !== "off" && commands !== "off" && !isUnderTcaf(task) && offers(policy, "try_command");
}

/** A step's commands run one at a time, each once the developer allows it. Every one is recorded. */
export function commandTrier(open: OpenTask, ports: Ports, step: Step, ask: Ask): TryCommand {
  const tryCommand: TryCommand = async (command, signal) => {
    const { live } = open;
    const found = await placeFor(open, ports);
    const isAllowed = live.allowsCommands || ports.rehearsalSettings().commands === "allow";
    const question = {
      kind: "try",
      title: `Try this in ${found.kind === "copy" ? "a copy" : "the sandbox"}`,
      input: command,
    } as const;
    const tried: Tried = { command, place: found.kind };
    try {
      live.allowsNetworkOnce = false;
      if (!(isAllowed && found.kind === "sandbox") && !(await ask(question, signal))) return tried;
      // What the project's checks may have is not the model's.
      const place = found.kind === "sandbox" ? { ...found, secrets: false, network: live.allowsNetworkOnce } : found;
      tried.result = { exitCode: null, durationMs: 0, output: "", trouble: "It was ended before its result." };
      const commands = [...commandsToRehearse(open.task, open.disk).map((each) => each.command), command];
      tried.result = await withDrafts(
        open,
        ports,
        { place, drafts: open.task.drafts, commands, signal },
        async (stage) => {
          const { signs, ...result } = await stage.run(command, { ms: limits.triedCommandMs, isCheck: true });
          const blind = open.task.drafts.length > 0 && (await stage.whyBlind());
          const trouble =
            faultIn({ ...result, signs })?.text ?? (blind && `It may not have seen the drafts, because ${blind}.`);
          return trouble ? { ...result, trouble } : result;
        },
      );
      return tried;
    } finally {
      await open.later(() => open.note([{ type: "tried", step: step.id, tried }]));
    }
  };
  let last: Promise<unknown> = Promise.resolve();
  return (...call) => {
    const next = last.then(() => tryCommand(...call));
    last = next.catch(() => {});
    return next;
  };
}

const input = z.object({ command: z.string() });

/** A model that is told that its writes are lost may try to reset a database, so each place says only what holds there. */
const REACH: Record<Place["kind"], string> = {
  sandbox:
    "Each call starts afresh: what it writes is lost. Expect no network, and no uncommitted secret files such as .env.",
  copy:
    "Only its changes to the project's files are lost. It has the developer's real settings, network and databases, " +
    "and what it does to those or to other files is real. So run nothing that resets, migrates, deploys, publishes or installs globally.",
};

export function tryCommandTool(tryCommand: TryCommand, place: Place["kind"]): HostTool {
  const { $schema, additionalProperties, ...inputSchema } = z.toJSONSchema(input);
  const commandIn = (raw: unknown) => input.safeParse(raw).data?.command.trim() ?? "";
  return {
    name: "try_command",
    description:
      `Run a shell command at the root of ${place === "copy" ? "a copy" : "a throwaway view"} of the project, with the drafts so far, to reproduce a bug ` +
      `or see how a library behaves. ${REACH[place]} The developer may have to allow each call, so use few.`,
    inputSchema,
    describe: (raw) => `Try ${firstChars(commandIn(raw).split("\n", 1)[0] ?? "", 200)}`,
    async run(raw, signal) {
      const command = commandIn(raw);
      if (!command || command.includes("\0")) throw new Error('Call try_command again like this: {"command":"…"}');
      if (command.length > limits.triedCommandCharacters)
        throw new Error(`The command is longer than ${limits.triedCommandCharacters} characters. Shorten it.`);
      const { result } = await tryCommand(command, signal);
      if (!result) return "The developer declined to run it. Go on without it.";
      return [`exit code ${result.exitCode ?? "none"}`, result.trouble, result.output].filter(Boolean).join("\n");
    },
  };
}
