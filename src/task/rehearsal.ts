import { tickedFiles } from "../contract/revision.ts";
import { draftFor, isOutdated, waitingDrafts } from "./drafts.ts";
import { CHANGING, changedAfter, checksOf, isCurrent } from "./progress.ts";
import {
  type DatedTrial,
  type Disk,
  hashesOn,
  isDone,
  type Step,
  shownRevision,
  type Task,
  taskPaths,
} from "./state.ts";
import { isPass } from "./test-results.ts";
import type { Hashes, Trial } from "./values.ts";

// A rehearsal is a trial of the drafts and, while that fails, rounds of a diagnosis, repairs and another trial. Nothing
// here counts as evidence: that comes only from checks on the project itself.

/** What a trial runs, in order: the commands of the generated files, and then the checks. */
export function commandsToRehearse(task: Task, disk: Disk): { command: string; isGenerator: boolean }[] {
  const revision = shownRevision(task);
  const waiting = (revision ? tickedFiles(revision) : []).filter(({ path }) => !isDone(task, path));
  const generators = new Set(waiting.flatMap(({ command }) => command ?? []));
  return [
    ...[...generators].map((command) => ({ command, isGenerator: true })),
    ...checksOf(task, disk).flatMap(({ command }) => (command ? { command, isGenerator: false } : [])),
  ];
}

/** All that a click on Rehearse allows to run: the formatter first. */
export const allCommands = (task: Task, disk: Disk) => [
  ...[shownRevision(task)?.contract.format || []].flat(),
  ...commandsToRehearse(task, disk).map(({ command }) => command),
];

/** The task's files as they would be with the drafts applied. A generated file is as the last trial made it. */
export function draftedHashes(task: Task, disk: Disk): Hashes {
  const drafted = waitingDrafts(task).map((draft) => {
    const { after, preview } = draft.proposal;
    return [draft.path, isOutdated(disk, draft) ? CHANGING : (preview ?? after)];
  });
  return { ...hashesOn(task, disk), ...Object.fromEntries(drafted) };
}

export const failuresOf = (trial: Trial) => trial.runs.filter((run) => !isPass(run) || run.trouble);

export const hasPassed = (trial: Trial) => !failuresOf(trial).length && !trial.blind;

/** A trial is inconclusive if the place was at fault, and nothing failed apart from that. */
export function resultOf(trial: Trial): "passed" | "failed" | "inconclusive" {
  if (hasPassed(trial)) return "passed";
  return trial.blind || failuresOf(trial).every(({ trouble }) => trouble) ? "inconclusive" : "failed";
}

/** The checks that fail without the drafts too, for no known cause. A run on the project itself would tell more. */
export function unexplained(task: Task, disk: Disk, trial: Trial): Trial["runs"] {
  const checks = checksOf(task, disk).map(({ command }) => command);
  return trial.runs.filter(
    ({ command, without, trouble, forReal }) =>
      without && !isPass(without) && !trouble && !forReal && checks.includes(command),
  );
}

/** What has changed since a trial: paths, or nothing where that is a command or cannot be told. Undefined if it still holds. */
export function changedSinceTrial(task: Task, disk: Disk, trial: Trial): string[] | undefined {
  const files = new Map(Object.entries(draftedHashes(task, disk)));
  for (const path of disk.typedIn ?? []) files.set(path, CHANGING);
  const changed = changedAfter(task, { ...disk, files }, trial);
  // A file that has left the contract since is no longer as the trial saw it.
  const dropped = Object.keys(trial.hashes).filter((path) => !files.has(path));
  const hasRun = allCommands(task, disk).every((command) => trial.commands.includes(command));
  return changed?.length === 0 && !dropped.length && hasRun ? undefined : [...(changed ?? []), ...dropped];
}

/** Whether the model's review is about the files as they are, with the drafts if it read those. */
export function isReviewCurrent(task: Task, disk: Disk): boolean {
  const { review } = task;
  const files = review?.isOfDrafts ? new Map(Object.entries(draftedHashes(task, disk))) : disk.files;
  return review !== undefined && isCurrent(task, { ...disk, files }, review);
}

/** The trials of the present drafts, or of those that were applied last. They can be from several clicks. */
export const trialsOf = ({ trials }: Task) => trials.filter(({ changes }) => changes === trials.at(-1)?.changes);

/** The last trial, unless something has been written since. */
export function openTrial(task: Task): DatedTrial | undefined {
  const trial = task.trials.at(-1);
  return trial?.changes === task.changes.length ? trial : undefined;
}

/** The generated files of the last batch that came out differently than in the trial before it. */
export function unlikeTrial(task: Task): string[] {
  const trial = task.trials.at(-1);
  if (!trial || !hasPassed(trial)) return [];
  const first = new Map(
    task.changes
      .slice(trial.changes)
      .reverse()
      .map((change) => [change.path, change]),
  );
  const isUnlike = (path: string) => first.get(path)?.by === "command" && first.get(path)?.after !== trial.hashes[path];
  return task.lastBatch.filter(
    (path) => isUnlike(path) && first.get(path) === task.changes.findLast((each) => each.path === path),
  );
}

/** The diagnosis that followed a trial, and the WRITE steps that followed that, up to the next trial. */
export function roundAfter(task: Task, trial: DatedTrial): { diagnosis?: Step; repairs: Step[] } {
  const [first, ...rest] = task.steps.slice(trial.steps, task.trials[task.trials.indexOf(trial) + 1]?.steps);
  const isRound = first?.kind === "DIAGNOSE" && !first.isRequest && !hasPassed(trial);
  return isRound ? { diagnosis: first, repairs: rest.filter(({ makes }) => makes === "repair") } : { repairs: [] };
}

/** The drafts that the last diagnosis blames, and that nobody has changed or looked at again since. */
export function filesToRepair(task: Task): string[] {
  const trial = openTrial(task);
  if (!trial) return [];
  const { diagnosis } = roundAfter(task, trial);
  return (diagnosis?.blamed ?? []).filter((path) => {
    const { after, command } = draftFor(task, path)?.proposal ?? {};
    const isAnswered = task.steps.slice(trial.steps).some((step) => step.path === path && step.end === "answered");
    return after === trial.hashes[path] && !command && !isAnswered;
  });
}

/** Whether a WRITE step would follow from a trial that failed, with no word of the developer's since. */
export function isRepairDue(task: Task): boolean {
  const trial = openTrial(task);
  if (!trial || !roundAfter(task, trial).diagnosis) return false;
  return task.steps.slice(trial.steps).every(({ kind }) => kind !== "INSPECT");
}

/** The files in which a repair has changed a test, or has taken back the draft of one. */
export function repairedTests(task: Task): string[] {
  const repairs = openTrial(task) ? trialsOf(task).flatMap((trial) => roundAfter(task, trial).repairs) : [];
  const takenBack = repairs.flatMap(({ path = "", takenBack }) => (takenBack === "test" ? path : []));
  return [
    ...new Set([
      ...waitingDrafts(task).flatMap(({ path, proposal }) => (proposal.repairedTest ? path : [])),
      ...takenBack,
    ]),
  ];
}

/** Whether one of these trials has already seen the drafts as they are now. Generated files follow from the others. */
export function isRepeating(task: Task, disk: Disk, trials: Trial[]): boolean {
  const now = Object.entries(draftedHashes(task, disk)).filter(([path]) => !draftFor(task, path)?.proposal.command);
  return trials.some(({ hashes }) => now.every(([path, hash]) => hashes[path] === hash));
}

/** The names of one kind from all of a trial's runs. */
export const namesIn = (trial: Trial, list: "newFailures" | "oldFailures" | "lostTests") => [
  ...new Set(trial.runs.flatMap(({ compared }) => compared?.[list] ?? [])),
];

/** It failed, but every test ran, and only old failures are left. */
export const isNothingNew = (trial: Trial) =>
  resultOf(trial) === "failed" &&
  failuresOf(trial).every(({ compared, trouble }) => compared?.isNothingNew && !trouble);

/** Whether a repair is the next thing to try after this trial. A task can be meant to mend an old failure, so that gets one diagnosis. */
export function callsForRepair(task: Task, trial: Trial): boolean {
  const diagnosed = task.trials
    .filter((earlier) => roundAfter(task, earlier).diagnosis?.end === "answered")
    .flatMap((earlier) => namesIn(earlier, "oldFailures"));
  if (isNothingNew(trial) && namesIn(trial, "oldFailures").every((name) => diagnosed.includes(name))) return false;
  const isTroubled = trial.blind || trial.runs.some(({ trouble }) => trouble);
  return failuresOf(trial).length > 0 && !isTroubled && trial.round < trial.rounds;
}

/** What fails after a repair and did not before it, if the repair has mended nothing. */
export function brokenBy(before: Trial, after: Trial): string[] {
  const isNamed = ({ tests, trouble }: Trial["runs"][number]) =>
    !trouble && (!tests || (tests.failures.length === tests.failed && !tests.notLoaded.length));
  // A repair that lets a file load, or a build finish, may well bring failures to light.
  if (!failuresOf(before).every((run) => isNamed(run) && run.tests?.failed) || resultOf(after) !== "failed") return [];
  const failing = (trial: Trial) =>
    failuresOf(trial).flatMap(({ command, tests }) => (tests?.failed ? tests.failures : command));
  const [was, is] = [failing(before), failing(after)];
  return was.every((name) => is.includes(name)) ? is.filter((name) => !was.includes(name)) : [];
}

export interface RehearsalSummary {
  status: "running" | "passed" | "failed" | "inconclusive" | "stale";
  /** The rounds of repair that the last click has started. */
  rounds: number;
  newFailures?: string[];
  oldFailures?: string[];
  lostTests?: string[];
}

/** The result of the last rehearsal. */
export function rehearsalOf(task: Task, disk: Disk): RehearsalSummary | undefined {
  const trial = task.trials.at(-1);
  if (!trial) return undefined;
  const rounds = trial.round + Number(trial === openTrial(task) && roundAfter(task, trial).diagnosis !== undefined);
  const lists = (["newFailures", "oldFailures", "lostTests"] as const).map((list) => [list, namesIn(trial, list)]);
  return {
    status: changedSinceTrial(task, disk, trial) ? "stale" : resultOf(trial),
    rounds,
    ...(trial.runs.some(({ compared }) => compared) && Object.fromEntries(lists)),
  };
}

/** The generated files that are not as their drafts showed them, or that the last batch made without a diff. */
export const unseenGenerated = (task: Task, disk: Disk) =>
  taskPaths(task).filter((path) => {
    const { command, preview } = task.drafts.findLast((draft) => draft.path === path)?.proposal ?? {};
    return command && (preview ? preview !== disk.files.get(path) : task.lastBatch.includes(path));
  });
