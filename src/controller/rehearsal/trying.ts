import pLimit from "p-limit";
import { offers, type ToolPolicy } from "../../agent/policy.ts";
import { limits } from "../../limits.ts";
import { hasDrafts, waitingDrafts } from "../../task/drafts.ts";
import { commandsToRehearse } from "../../task/rehearsal.ts";
import { isUnderTcaf, type Task } from "../../task/state.ts";
import type { Tried } from "../../task/values.ts";
import { faultIn } from "../../workspace/rehearsal/faults.ts";
import type { RunningJob } from "../jobs/run-job.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { placeFor } from "./places.ts";
import { withDrafts } from "./staging.ts";

// The model's own commands. Each runs on a stage of its own, from which nothing comes back but its output.

type TryCommand = (command: string, signal: AbortSignal) => Promise<Tried>;

const ENDED = { exitCode: null, durationMs: 0, output: "", trouble: "It was ended before its result." };

export function mayTry(task: Task, ports: Ports, policy: ToolPolicy): boolean {
  const { mode, commands } = ports.rehearsalSettings();
  return mode !== "off" && commands !== "off" && !isUnderTcaf(task) && offers(policy, "try_command");
}

/** A step's commands run one at a time, each once the developer allows it. Every one is recorded. */
export function commandTrier(open: OpenTask, ports: Ports, job: RunningJob): TryCommand {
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
      const consent = isAllowed && found.kind === "sandbox" ? {} : await job.ask(question, signal);
      // Stop is no refusal, so the record does not call the command declined.
      if (!consent && signal.aborted) tried.result = ENDED;
      if (!consent) return tried;
      // What the project's checks may have is not the model's.
      const place = found.kind === "sandbox" ? { ...found, secrets: false, network: consent.network } : found;
      tried.result = ENDED;
      const commands = [...commandsToRehearse(open.task, open.disk).map((each) => each.command), command];
      tried.result = await withDrafts(
        open,
        ports,
        { place, drafts: waitingDrafts(open.task), commands, signal, stream: job.stream },
        async (stage) => {
          const { signs, tests, ...result } = await stage.run(command, { ms: limits.triedCommandMs, isCheck: true });
          const blind = hasDrafts(open.task) && (await stage.whyBlind());
          const trouble =
            faultIn({ ...result, signs })?.text ?? (blind && `It may not have seen the drafts, because ${blind}.`);
          return trouble ? { ...result, trouble } : result;
        },
      );
      return tried;
    } finally {
      await job.record({ type: "tried", job: job.id, tried });
    }
  };
  const inTurn = pLimit(1);
  return (...call) => inTurn(tryCommand, ...call);
}
