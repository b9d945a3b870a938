import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { basisOf } from "../../project/disk.ts";
import { waitingDrafts } from "../../task/drafts.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { Action } from "../../task/goal.ts";
import { jobEnded } from "../../task/jobs.ts";
import { refuse } from "../../task/refusal.ts";
import { commandsToRehearse, draftedHashes, openTrial, trialsOf, unexplained } from "../../task/rehearsal.ts";
import type { GoalName, Trial } from "../../task/values.ts";
import { whyNot } from "../../task/why-not.ts";
import { faultIn } from "../../workspace/rehearsal/faults.ts";
import type { Place } from "../../workspace/rehearsal/place.ts";
import type { StageResult } from "../../workspace/rehearsal/stage.ts";
import { runInProject } from "../finish/running.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { agreedPlace, placeFor } from "../rehearsal/places.ts";
import { type TaskStage, withDrafts } from "../rehearsal/staging.ts";
import { unsavedEdits } from "../review/proposing.ts";
import type { RunningJob, Started } from "./run-job.ts";
import { jobStart, runJob } from "./run-job.ts";

type Round = Action & { type: "trial" };
type Run = Trial["runs"][number];

/** One command on the drafts and, if it fails, without them. `unmade` is a file that a generator failed to make. */
interface Played {
  command: string;
  isGenerator: boolean;
  result: StageResult;
  without?: StageResult;
  unmade?: string;
}

const ms = limits.rehearsedCheckMs;

export async function startTrial(open: OpenTask, ports: Ports, round: Round): Promise<Started> {
  await open.record(await unsavedEdits(open, ports.editor));
  const why = whyNot(open.task, open.disk, { type: "rehearse" });
  if (why) refuse(why);
  return start(open, "rehearse", (job) => runTrial(open, ports, round, job));
}

/** Runs the checks that fail with and without the drafts on the project itself. One that passes there fails by the place's fault. */
export const tryOnProject = (open: OpenTask, ports: Ports) =>
  start(open, undefined, async ({ id, signal }) => {
    const trial = openTrial(open.task);
    const place = await placeFor(open, ports, false);
    const runs: Run[] = [];
    for (const run of trial?.runs ?? []) {
      const isAsked = trial && unexplained(open.task, open.disk, trial).includes(run);
      const ran = isAsked
        ? await open.alone(signal, () => runInProject(open, ports, run.command, signal, { CI: "true" }))
        : undefined;
      if (ran?.stopped) return jobEnded(id, "stopped");
      const forReal = ran ? { exitCode: ran.exitCode, durationMs: ran.durationMs, output: ran.output } : run.forReal;
      runs.push({ ...run, forReal, ...(ran?.exitCode === 0 && passesForReal(place, trial?.hidden)) });
    }
    return { type: "triedOnProject", runs };
  });

const start = (open: OpenTask, goal: GoalName | undefined, run: (job: RunningJob) => Promise<TaskEvent>) =>
  runJob(open, [jobStart({ kind: "trial", goal })], async (job) => {
    const result = await run(job).catch((error) =>
      failed(job, `The rehearsal could not run, and the drafts are kept. ${messageOf(error)}`),
    );
    return () => [result];
  });

const failed = ({ id }: RunningJob, message: string): TaskEvent => ({
  ...jobEnded(id, "failed"),
  fault: { kind: "rehearsal", message },
});

async function runTrial(open: OpenTask, ports: Ports, { round, rounds }: Round, job: RunningJob): Promise<TaskEvent> {
  const { disk, contents } = open;
  const { signal, stream } = job;
  // A generator must make its file anew, and not find the last trial's.
  const drafts = waitingDrafts(open.task).map((draft) => ({
    ...draft,
    proposal: { ...draft.proposal, preview: undefined },
  }));
  const task = { ...open.task, drafts };
  const planned = commandsToRehearse(task, disk);
  const commands = planned.map(({ command }) => command);
  const place = await agreedPlace(open, ports, commands, job);
  if (!place) return failed(job, "Nothing was run. The drafts are kept.");

  const basis = basisOf(open, ports.log);
  const played: Played[] = [];
  const made: Record<string, string> = {};
  const changed = new Set<string>();
  const staging = {
    place,
    commands,
    signal,
    stream,
    onChanged: (paths: string[]) => paths.map((path) => changed.add(path)),
  };
  async function play(stage: TaskStage) {
    for (const { command, isGenerator } of planned) {
      const each: Played = { command, isGenerator, result: await stage.run(command, { ms, isCheck: !isGenerator }) };
      const { exitCode } = each.result;
      played.push(each);
      const generated = drafts.filter(({ proposal }) => isGenerator && proposal.command === command);
      for (const { path } of exitCode === 0 ? generated : []) {
        const bytes = await stage.read(path);
        if (bytes) made[path] = await contents.put(bytes);
        else each.unmade = path;
      }
      // After a command that had to be ended, the next one would most likely be too.
      if (each.unmade || exitCode === null || (isGenerator && exitCode !== 0)) break;
    }
    return { hidden: stage.hidden.slice(0, 20), blind: await stage.whyBlind() };
  }
  const seen = await withDrafts(open, ports, { ...staging, drafts }, play);

  // What fails without the drafts too is not their doing. That is found once for each command of a click, unless there
  // are signs of the place to compare.
  const earlier = trialsOf(task).flatMap(({ runs }) => runs);
  const ofClick = round ? trialsOf(task).slice(-round) : [];
  const failures = played.filter(({ result }) => result.exitCode !== 0);
  for (const each of failures) {
    const known = ofClick.flatMap(({ runs }) => runs).find((run) => run.command === each.command && run.without);
    if (known?.without && !each.result.signs.length) each.without = { ...known.without, signs: [] };
  }
  const lastUnknown = drafts.length ? played.findLastIndex((each) => failures.includes(each) && !each.without) : -1;
  if (lastUnknown >= 0) {
    await withDrafts(open, ports, { ...staging, drafts: [] }, async (stage) => {
      // A check can need the one before it, as tests need a build. A generator is a part of the drafts.
      for (const each of played.slice(0, lastUnknown + 1)) {
        if (each.isGenerator && !failures.includes(each)) continue;
        const without = await stage.run(each.command, { ms, isCheck: !each.isGenerator, isWithoutDrafts: true });
        if (failures.includes(each)) each.without = without;
      }
    });
  }

  const runs = played.map((each) => {
    const { forReal } = earlier.findLast((run) => run.command === each.command && run.forReal) ?? {};
    const isStillUnlike = forReal?.exitCode === 0 && each.without && each.without.exitCode !== 0;
    return { ...(isStillUnlike && { forReal, ...passesForReal(place, seen.hidden) }), ...judged(each) };
  });
  const hashes = { ...draftedHashes(task, disk), ...made };
  const harm = changed.size > 0 && { changed: [...changed].slice(0, 100) };
  return {
    type: "rehearsed",
    job: job.id,
    trial: { ...(await basis), hashes, place: place.kind, round, rounds, commands, runs, ...seen, ...harm },
    made,
  };
}

/** A command's result as it is recorded, with the fault of the place if there is one. */
function judged({ command, result, without, unmade }: Played): Run {
  const stored = ({ signs, ...rest }: StageResult) => rest;
  const fault = unmade ? { text: `It did not make ${unmade}.`, cure: undefined } : faultIn(result, without);
  return {
    command,
    ...stored(result),
    ...(without && { without: stored(without) }),
    ...(fault && { trouble: fault.text, cure: fault.cure }),
    // The drafts made it hang or the like, and its output does not say so.
    ...(!fault && result.exitCode === null && { output: `${result.output}\n${result.signs[0]?.text ?? ""}`.trim() }),
  };
}

/** The cause is not known, so the cure is the smallest step towards a real run that is still left. */
function passesForReal(place: Place, hidden: string[] = []): Pick<Run, "trouble" | "cure"> {
  const trouble = `Without the drafts it passes in your project and fails in the ${place.kind}, so the ${place.kind} is at fault.`;
  if (place.kind === "copy") return { trouble, cure: "apply" };
  return { trouble, cure: hidden.length && !place.secrets ? "secrets" : place.network ? "copy" : "network" };
}
