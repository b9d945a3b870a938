import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { agreeTo, hasAgreedTo, storeFor } from "../../store/tasks.ts";
import type { EventOf, Trial } from "../../task/events.ts";
import type { Action } from "../../task/goal.ts";
import { refuse } from "../../task/refusal.ts";
import { commandsToRehearse, draftedHashes, failuresOf, trialsOf } from "../../task/rehearsal.ts";
import { whyNot } from "../../task/why-not.ts";
import type { Place } from "../../workspace/rehearsal/place.ts";
import { basisOf } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { unsavedEdits } from "../review/proposing.ts";
import { asker } from "../steps/progress.ts";
import { placeFor, type TaskStage, withDrafts } from "./staging.ts";

type Result = Omit<EventOf<"trialEnded">, "type">;
type Round = Action & { type: "trial" };

const ms = limits.rehearsedCheckMs;

/** Records in the queue that a trial has started, and runs it outside. */
export async function startTrial(open: OpenTask, ports: Ports, round: Round): Promise<void> {
  await open.record(await unsavedEdits(open, ports.editor));
  const why = whyNot(open.task, open.disk, { type: "rehearse" });
  if (why) refuse(why);
  await open.record([{ type: "trialStarted" }]);
  const signal = open.signalWhile(({ isInTrial }) => isInTrial === true);
  void runTrial(open, ports, round, signal)
    .catch((error): Result => ({ why: `The rehearsal could not run, and the drafts are kept. ${messageOf(error)}` }))
    .then((result) => open.later(() => open.note(signal.aborted ? [] : [{ type: "trialEnded", ...result }])));
}

async function runTrial(open: OpenTask, ports: Ports, { round, rounds }: Round, signal: AbortSignal): Promise<Result> {
  const { disk, contents } = open;
  // A generator must make its file anew, and not find the last trial's.
  const drafts = open.task.drafts.map((draft) => ({ ...draft, proposal: { ...draft.proposal, preview: undefined } }));
  const task = { ...open.task, drafts };
  const planned = commandsToRehearse(task, disk);
  const commands = planned.map(({ command }) => command);
  const place = await placeFor(open, ports);
  if (!(await mayUse(open, ports, place, commands, signal))) return { why: "Nothing was run. The drafts are kept." };

  const basis = basisOf(open, ports.log);
  const runs: Trial["runs"] = [];
  const made: Record<string, string> = {};
  async function play(stage: TaskStage) {
    for (const { command, isGenerator } of planned) {
      const run = { command, ...(await stage.run(command, { ms, isCheck: !isGenerator })) };
      runs.push(run);
      const generated = drafts.filter(({ proposal }) => isGenerator && proposal.command === command);
      for (const { path } of run.exitCode === 0 ? generated : []) {
        const bytes = await stage.read(path);
        if (bytes) made[path] = await contents.put(bytes);
        else run.trouble = `It did not make ${path}.`;
      }
      if (run.trouble || (isGenerator && run.exitCode !== 0)) break;
    }
    return { hidden: stage.hidden.slice(0, 20), blind: await stage.whyBlind() };
  }
  const seen = await withDrafts(open, ports, { place, drafts, signal }, play);
  const hashes = { ...draftedHashes(task, disk), ...made };
  const trial = { ...(await basis), hashes, place: place.kind, round, rounds, commands, runs, ...seen };

  // What fails without the drafts too is not their doing. That is found once for each command of a click.
  const known = round
    ? trialsOf(task)
        .slice(-round)
        .flatMap((earlier) => earlier.runs)
    : [];
  const failed = drafts.length ? failuresOf(trial).filter(({ trouble }) => !trouble) : [];
  for (const run of failed)
    run.without = known.find(({ command, without }) => command === run.command && without)?.without;
  const lastUnknown = runs.findLastIndex((run) => failed.includes(run) && !run.without);
  if (lastUnknown >= 0) {
    await withDrafts(open, ports, { place, drafts: [], signal }, async (stage) => {
      // A check can need the one before it, as tests need a build. A generator is a part of the drafts.
      for (const [at, run] of runs.slice(0, lastUnknown + 1).entries()) {
        const isCheck = !planned[at]?.isGenerator;
        if (!isCheck && !failed.includes(run)) continue;
        const without = await stage.run(run.command, { ms, isCheck, isWithoutDrafts: true });
        if (failed.includes(run)) run.without = without;
      }
    });
  }
  return { trial, made };
}

/** A copy confines nothing, so the developer agrees to it once for a folder, or by choosing it in the settings. */
async function mayUse(open: OpenTask, ports: Ports, place: Place, commands: string[], signal: AbortSignal) {
  const store = storeFor(ports.storage, open.task.root);
  if (place.kind === "sandbox" || ports.rehearsalSettings().mode === "copy" || hasAgreedTo(store, "copy")) return true;
  const ask = asker(open.live, () => open.publish());
  const isAgreed = await ask({ kind: "copy", title: "Rehearse in a copy", input: commands.join("\n") }, signal);
  if (isAgreed) await agreeTo(store, "copy");
  return isAgreed;
}
