import { fileChangeOf } from "../contract/revision.ts";
import {
  earlierChange,
  filesToDraft,
  hasDrafts,
  isFileByFile,
  missingMove,
  nextFile,
  setAside,
  waitingDrafts,
  writingOrder,
} from "./drafts.ts";
import { type Action, type Goal, roundsIn } from "./goal.ts";
import { isAwaited, isOpen, openWrite, openWrites, stepOf } from "./jobs.ts";
import { withDestinations } from "./moves.ts";
import { isImplemented } from "./progress.ts";
import { callsForRepair, changedSinceTrial, filesToRepair, isRepeating, openTrial } from "./rehearsal.ts";
import { type Disk, inForce, shownRevision, type Task, underReview } from "./state.ts";
import { sentThreads } from "./threads.ts";

/** The jobs that a goal waits for. A step in Cline's own extension does not make the task busy, but counts here. */
export const jobsAhead = (task: Task, { started }: Goal) =>
  task.jobs.filter((job) => isAwaited(job) || started.some((action) => action.job === job.id));

/** What can be started now for a goal. If that is nothing, and no job is ahead of it, the goal is over. */
export function nextActions(task: Task, disk: Disk, goal: Goal): Action[] {
  if (!inForce(task) || !goal.started.every((action) => goesWell(task, action))) return [];
  // Only drafts are made side by side.
  const ahead = jobsAhead(task, goal).length;
  if (ahead && (goal.name === "fileByFile" || ahead > openWrites(task).length)) return [];
  const answers = goal.answer && !goal.apply ? toAnswer(task, goal) : [];
  if (answers.length || openWrites(task).some(({ threads }) => threads)) return answers;
  if (goal.rehearse) return toRehearse(task, disk, goal, goal.rehearse);
  const applying = toApply(task, goal);
  const next = applying.length ? applying : toDraft(task, disk, goal);
  if (next.length || ahead || hasDrafts(task) || (goal.apply && !isImplemented(task))) return next;
  const check = goal.checks?.find((text) => !goal.started.some((each) => each.type === "check" && each.check === text));
  if (check !== undefined) return [{ type: "check", check }];
  return goal.commit ? [{ type: "commit" }] : goal.accept ? [{ type: "accept" }] : [];
}

/** A fault, a question, an amendment, Stop or a file to review ends the goal. A check that fails does not. */
function goesWell(task: Task, action: Goal["started"][number]): boolean {
  if (underReview(task) !== undefined) return false;
  if (isOpen(task, action.job)) return true;
  switch (action.type) {
    case "write":
      return waitingDrafts(task).every(({ step, proposal }) => proposal.command || !action.steps.includes(step));
    case "generate":
      return waitingDrafts(task).every(({ step }) => step !== action.step);
    case "check":
      return !task.cutShort.includes(action.check);
    case "trial":
      return task.trials.some(({ job }) => job === action.job);
    case "experiments":
    case "accept":
    case "commit":
      return false;
    default:
      return ["answered", "restarted"].includes(stepOf(task, action.job)?.end ?? "") && !task.reply;
  }
}

/** A command can read any of the written files, so the commands run last. */
function toApply(task: Task, { apply, started }: Goal): Action[] {
  if (!apply) return [];
  if (!started.length) return [{ type: "write", ...apply }];
  const command = waitingDrafts(task).find(({ step }) => apply.steps.includes(step));
  return command ? [{ type: "generate", step: command.step, keep: apply.keep }] : [];
}

/** Each of these sessions edits its own draft, so none waits for another. A file that another's session sends back gets a second one. */
function toAnswer(task: Task, { atOnce, started }: Goal): Action[] {
  const sessions = (path: string) =>
    started.filter((action) => action.type === "answer" && action.path === path).length;
  return writingOrder(task)
    .filter((path) => sentThreads(task, path).length && !openWrite(task, path) && sessions(path) < 2)
    .slice(0, Math.max(0, atOnce - openWrites(task).length))
    .map((path) => ({ type: "answer", path }));
}

function toDraft(task: Task, disk: Disk, goal: Goal): Action[] {
  if (!goal.draft) return [];
  const { route, reuse } = goal.draft;
  const tried = pathsTried(task, goal.started);
  // File by file, a further file is drafted only if the first cannot be applied without it, as in a swap.
  const one = isFileByFile(task) ? missingMove(task, waitingDrafts(task)) : tried.length ? undefined : nextFile(task);
  const wanted =
    goal.name === "fileByFile"
      ? [one ?? []].flat()
      : filesToDraft(task).filter((path) => !reuse || earlierChange(task, disk, path));
  const due = wanted.filter((path) => !tried.includes(path));
  return ready(task, goal, due).map((path) => ({ type: reuse ? "reuse" : "draft", path, route }));
}

/** It ends at a pass, at trouble, at the limit, or when the repairs leave the drafts as a trial has already seen them. */
function toRehearse(
  task: Task,
  disk: Disk,
  goal: Goal,
  { rounds, ifChanged }: NonNullable<Goal["rehearse"]>,
): Action[] {
  const { started } = goal;
  const round = roundsIn(goal, "trial");
  const trials = round ? task.trials.slice(-round) : [];
  const last = trials.at(-1);
  if (last && started.at(-1)?.type === "trial") {
    if (last.experiments === "start") return [{ type: "experiments" }];
    const isNew = last.brokenByRepair || !isRepeating(task, disk, trials.slice(0, -1));
    return callsForRepair(task, last) && isNew ? [{ type: "diagnose" }] : [];
  }
  const tried = pathsTried(task, started.slice(started.findLastIndex(({ type }) => type === "trial") + 1));
  // A draft that a later file's session wants changed is set aside, and gets one more session in the round.
  const isDue = (path: string) => tried.filter((each) => each === path).length <= Number(isSentBack(task, path));
  const wanted = new Set([...filesToRepair(task), ...filesToDraft(task)]);
  const due = writingOrder(task).filter((path) => wanted.has(path) && isDue(path));
  if (due.length) return ready(task, goal, due).map((path) => ({ type: "draft", path, route: "session" }));
  const isBlocked = jobsAhead(task, goal).length || filesToDraft(task).length;
  const earlier = ifChanged && !round && openTrial(task);
  if (earlier && !changedSinceTrial(task, disk, earlier)) return [];
  return isBlocked || isRepeating(task, disk, trials.slice(-1)) ? [] : [{ type: "trial", round, rounds }];
}

/** Of the files that are `due`, those whose sessions can start now: each needs none that is still due or running. */
function ready(task: Task, { atOnce, started }: Goal, due: string[]): string[] {
  const running = openWrites(task).flatMap(({ id, path }) => (started.some(({ job }) => job === id) ? path : []));
  const unfinished = new Set([...due, ...running]);
  const paths: string[] = [];
  const earlier: string[] = [];
  for (const path of writingOrder(task).filter((each) => unfinished.has(each))) {
    if (paths.length + running.length >= atOnce) break;
    const { needs } = fileChangeOf(shownRevision(task), path) ?? {};
    const needed = needs ? [...needs, ...withDestinations(task, path)] : earlier;
    if (!running.includes(path) && !earlier.some((other) => needed.includes(other))) paths.push(path);
    earlier.push(path);
  }
  return paths;
}

const isSentBack = (task: Task, path: string) =>
  setAside(task, path) !== undefined &&
  setAside(task, path)?.step === task.steps.findLast((step) => step.path === path)?.id;

const pathsTried = (task: Task, started: Goal["started"]) =>
  started.flatMap((action) => ("route" in action && stepOf(task, action.job)?.end !== "restarted" ? action.path : []));
