import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { basisOf } from "../../project/disk.ts";
import { generatedLines } from "../../project/proposal.ts";
import { waitingDrafts } from "../../task/drafts.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { Action } from "../../task/goal.ts";
import { endKinds, jobEnded } from "../../task/jobs.ts";
import { refuse } from "../../task/refusal.ts";
import {
  allCommands,
  commandsToRehearse,
  draftedHashes,
  openTrial,
  trialsOf,
  unexplained,
} from "../../task/rehearsal.ts";
import { isPass } from "../../task/test-results.ts";
import type { GoalName, Trial } from "../../task/values.ts";
import { whyNot } from "../../task/why-not.ts";
import { runInProject } from "../finish/running.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { formatDrafts } from "../rehearsal/formatting.ts";
import type { Played } from "../rehearsal/judging.ts";
import { judged, passesForReal, withoutWorseRepair } from "../rehearsal/judging.ts";
import { agreedPlace, isClosed, placeFor, startsExperiments } from "../rehearsal/places.ts";
import { type TaskStage, withDrafts } from "../rehearsal/staging.ts";
import { unsavedEdits } from "../review/proposing.ts";
import { baselineFor } from "./baseline.ts";
import type { RunningJob, Started } from "./run-job.ts";
import { jobStart, runJob } from "./run-job.ts";

type Round = Action & { type: "trial" };
type Run = Trial["runs"][number];

const ms = limits.rehearsedCheckMs;

export async function startTrial(open: OpenTask, ports: Ports, round: Round): Promise<Started> {
  await open.record([...(await unsavedEdits(open, ports.editor)), ...endKinds(open.task, "experiments")]);
  const why = whyNot(open.task, open.disk, { type: "rehearse" });
  if (why) refuse(why);
  return start(open, "rehearse", async (job) => {
    const result = await runTrial(open, ports, round, job);
    return result.type === "rehearsed" ? withoutWorseRepair(open.task, result) : [result];
  });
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
      if (ran?.stopped) return [jobEnded(id, "stopped")];
      const forReal = ran ? { exitCode: ran.exitCode, durationMs: ran.durationMs, output: ran.output } : run.forReal;
      runs.push({ ...run, forReal, ...(ran?.exitCode === 0 && passesForReal(place, trial?.hidden)) });
    }
    return [{ type: "triedOnProject", runs }];
  });

const start = (open: OpenTask, goal: GoalName | undefined, run: (job: RunningJob) => Promise<TaskEvent[]>) =>
  runJob(open, [jobStart({ kind: "trial", goal })], async (job) => {
    const result = await run(job).catch((error) => [
      failed(job, `The rehearsal could not run, and the drafts are kept. ${messageOf(error)}`),
    ]);
    return () => result;
  });

const failed = ({ id }: RunningJob, message: string): TaskEvent => ({
  ...jobEnded(id, "failed"),
  fault: { kind: "rehearsal", message },
});

async function runTrial(open: OpenTask, ports: Ports, { round, rounds }: Round, job: RunningJob): Promise<TaskEvent> {
  const { signal, stream } = job;
  const planned = commandsToRehearse(open.task, open.disk);
  const commands = allCommands(open.task, open.disk);
  const place = await agreedPlace(open, ports, commands, job);
  if (!place) return failed(job, "Nothing was run. The drafts are kept.");

  const basis = basisOf(open, ports.log);
  // Two runs at once would share a copy, or a database.
  if (!isClosed(place)) await open.live.baseline?.results.catch(() => {});
  const changed = new Set<string>();
  const staging = {
    place,
    commands,
    signal,
    stream,
    onChanged: (paths: string[]) => paths.map((path) => changed.add(path)),
  };
  const formatting = await formatDrafts(open, ports, job, staging);

  const { disk, contents } = open;
  // A generator must make its file anew, and not find the last trial's.
  const drafts = waitingDrafts(open.task).map((draft) => ({
    ...draft,
    proposal: { ...draft.proposal, preview: undefined },
  }));
  const task = { ...open.task, drafts };
  const played: Played[] = [];
  const made: Record<string, string> = {};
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

  // What fails without the drafts too is not their doing.
  const earlier = trialsOf(task).flatMap(({ runs }) => runs);
  const baseline =
    drafts.length && played.some(({ isGenerator }) => !isGenerator)
      ? await baselineFor(open, ports, job, place, await basis)
      : undefined;
  for (const each of played) {
    if (!each.isGenerator) each.without = baseline?.get(each.command);
    else if (each.result.exitCode !== 0)
      each.without = await withDrafts(open, ports, { ...staging, drafts: [] }, (stage) =>
        stage.run(each.command, { ms, isCheck: false, isWithoutDrafts: true }),
      );
  }

  const runs = played.map((each) => {
    const { forReal } = earlier.findLast((run) => run.command === each.command && run.forReal) ?? {};
    const isStillUnlike =
      forReal?.exitCode === 0 && !isPass(each.result) && each.without && each.without.exitCode !== 0;
    return { ...(isStillUnlike && { forReal, ...passesForReal(place, seen.hidden) }), ...judged(each) };
  });
  const hashes = { ...draftedHashes(task, disk), ...made };
  const harm = changed.size > 0 && { changed: [...changed].slice(0, 100) };
  const mayExperiment =
    drafts.length > 0 && ports.rehearsalSettings().proofSeconds > 0 && runs.every((run) => isPass(run) && !run.trouble);
  const experiments = mayExperiment ? (startsExperiments(open, ports, place) ? "start" : "offer") : undefined;
  return {
    type: "rehearsed",
    job: job.id,
    lines: await generatedLines(open, drafts, made),
    trial: {
      ...(await basis),
      hashes,
      place: place.kind,
      round,
      rounds,
      commands,
      runs,
      formatting,
      experiments,
      ...seen,
      ...harm,
    },
    made,
  };
}
