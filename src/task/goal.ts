import { batchOf, earlierChange, filesToWrite, isNeedless, missingMove, nextFile, setAside } from "./drafts.ts";
import type { Pace, Route } from "./events.ts";
import type { Intent } from "./intents.ts";
import { isBusy } from "./phase.ts";
import { checksOf, isImplemented } from "./progress.ts";
import { callsForRepair, filesToRepair, isRepeating } from "./rehearsal.ts";
import { type Disk, inForce, isUnderTcaf, type Task, underReview } from "./state.ts";

/**
 * All that one click asked for. Its parts are carried out in this order, until one goes wrong. A goal is never stored,
 * so nothing starts again after a reload.
 */
export interface Goal {
  /** Write the drafts of these steps, and run their commands. Without `keep`, each file stops at its actual diff. */
  apply?: { steps: string[]; keep: boolean };
  /** Draft the next file, or all that are left. With `reuse`, from their earlier changes and with no model. */
  draft?: { pace: Pace; route: Route; reuse?: boolean };
  /** Draft all that is left, try the drafts, and repair them at most this many times. It stands alone. */
  rehearse?: { rounds: number };
  checks?: string[];
  accept?: boolean;
  /** What has been started for this goal so far. */
  done: Action[];
}

export type Action =
  | { type: "write"; steps: string[]; keep: boolean }
  | { type: "generate"; step: string; keep: boolean }
  | { type: "draft" | "reuse"; path: string; pace: Pace; route: Route }
  | { type: "trial"; round: number; rounds: number }
  | { type: "diagnose" }
  | { type: "check"; check: string }
  | { type: "accept" }
  /** The click itself started a session, such as a diagnosis. */
  | { type: "session" };

/** The goal that a click sets, if it asks for more than a decision. `rounds` is the setting for a rehearsal. */
export function goalOf(task: Task, disk: Disk, intent: Intent, rounds = 0): Goal | undefined {
  const commands = (index?: number) =>
    checksOf(task, disk).flatMap(({ text, command }, at) => (command && at === (index ?? at) ? text : []));
  const route = ("route" in intent && intent.route) || (task.steps.at(-1)?.route ?? "session");
  const afterwards = {
    writeNext: { draft: { pace: "file", route } },
    draftAll: { draft: { pace: isUnderTcaf(task) ? "file" : "all", route: "session" } },
    rehearse: { rehearse: { rounds } },
    check: { checks: commands() },
    accept: { accept: true },
    keep: {},
  } satisfies Record<string, Partial<Goal>>;

  switch (intent.type) {
    case "apply":
    case "applyAll": {
      const drafts = intent.type === "apply" ? batchOf(task, intent.step) : task.drafts;
      const steps = [...new Set(drafts.map(({ step }) => step))];
      // TCAF asks for a stop at each actual diff.
      const wish = isUnderTcaf(task) ? undefined : (intent.goal ?? (intent.type === "applyAll" ? "keep" : undefined));
      return { apply: { steps, keep: wish !== undefined }, ...(wish && afterwards[wish]), done: [] };
    }
    case "approve":
    case "keep":
      return intent.goal && { ...afterwards[intent.goal], done: [] };
    case "draftAll":
    case "rehearse":
      return { ...afterwards[intent.type], done: [] };
    case "fix":
      return { ...afterwards.draftAll, done: [{ type: "session" }] };
    case "runChecks":
      return { checks: commands(intent.index), done: [] };
    case "reuse":
      if (intent.path === undefined) return { draft: { pace: "all", route, reuse: true }, done: [] };
      return { draft: { pace: "file", route }, done: [{ type: "reuse", path: intent.path, pace: "file", route }] };
    case "authorize":
      return { ...afterwards.writeNext, done: [{ type: "draft", path: intent.path ?? "", pace: "file", route }] };
    default:
      return undefined;
  }
}

/** What to do now for a goal. Nothing, while the task is busy. Otherwise nothing means that the goal is over. */
export function nextAction(task: Task, disk: Disk, goal: Goal): Action | undefined {
  const last = goal.done.at(-1);
  if (isBusy(task) || !inForce(task) || (last && !wentWell(task, last))) return undefined;
  if (goal.rehearse) return toRehearse(task, disk, goal.rehearse.rounds, goal.done);
  const next = toApply(task, goal) ?? toDraft(task, disk, goal);
  if (next || task.drafts.length || (goal.apply && !isImplemented(task))) return next;
  const check = goal.checks?.find((text) => !goal.done.some((done) => done.type === "check" && done.check === text));
  if (check !== undefined) return { type: "check", check };
  return goal.accept ? { type: "accept" } : undefined;
}

/** A fault, a question, an amendment, Stop or a file to review ends the goal. A check that fails does not. */
function wentWell(task: Task, action: Action): boolean {
  if (underReview(task) !== undefined) return false;
  switch (action.type) {
    case "write":
      return task.drafts.every(({ step, proposal }) => proposal.command || !action.steps.includes(step));
    case "generate":
      return task.drafts.every(({ step }) => step !== action.step);
    case "check":
      return !task.cutShort.includes(action.check);
    case "trial":
      // A trial that gives no result leaves a notice that says why.
      return !task.notice;
    case "accept":
      return false;
    default:
      return task.steps.at(-1)?.end === "answered" && !task.reply;
  }
}

/** A command can read any of the written files, so the commands run last. */
function toApply(task: Task, { apply, done }: Goal): Action | undefined {
  if (!apply) return undefined;
  if (!done.length) return { type: "write", ...apply };
  const command = task.drafts.find(({ step }) => apply.steps.includes(step));
  return command && { type: "generate", step: command.step, keep: apply.keep };
}

function toDraft(task: Task, disk: Disk, { draft, done }: Goal): Action | undefined {
  if (!draft) return undefined;
  const { pace, route, reuse } = draft;
  const tried = pathsIn(done);
  // File by file, a further file is drafted only if the first cannot be applied without it, as in a swap.
  const isFirst = !tried.length && !(task.pace === "file" && task.drafts.length);
  const one = isFirst ? nextFile(task) : task.pace === "file" ? missingMove(task, task.drafts) : undefined;
  const wanted =
    pace === "file" ? [one] : filesToDraft(task).filter((path) => !reuse || earlierChange(task, disk, path));
  const path = wanted.find((each) => each !== undefined && !tried.includes(each));
  return path === undefined ? undefined : { type: reuse ? "reuse" : "draft", path, pace, route };
}

/** It ends at a pass, at trouble, at the limit, or when the repairs leave the drafts as a trial has already seen them. */
function toRehearse(task: Task, disk: Disk, rounds: number, done: Action[]): Action | undefined {
  const round = roundsIn(done, "trial");
  const trials = round ? task.trials.slice(-round) : [];
  const last = trials.at(-1);
  if (last && done.at(-1)?.type === "trial")
    return callsForRepair(last) && !isRepeating(task, disk, trials.slice(0, -1)) ? { type: "diagnose" } : undefined;
  const tried = pathsIn(done.slice(done.findLastIndex(({ type }) => type === "trial") + 1));
  // A draft that a later file's session wants changed is set aside, and gets one more session in the round.
  const isDue = (path: string) => tried.filter((each) => each === path).length <= Number(isSentBack(task, path));
  const path = [...filesToRepair(task), ...filesToDraft(task)].find(isDue);
  if (path !== undefined) return { type: "draft", path, pace: "all", route: "session" };
  return filesToDraft(task).length || isRepeating(task, disk, trials.slice(-1))
    ? undefined
    : { type: "trial", round, rounds };
}

const isSentBack = (task: Task, path: string) =>
  setAside(task, path) !== undefined && setAside(task, path) === task.steps.findLast((step) => step.path === path);

export const roundsIn = (done: Action[], type: "trial" | "diagnose") =>
  done.filter((each) => each.type === type).length;

const pathsIn = (done: Action[]) => done.flatMap((action) => ("path" in action ? action.path : []));

/** A file in which the model has found nothing to change waits for the developer. */
export const filesToDraft = (task: Task) => filesToWrite(task).filter((path) => !isNeedless(task, path));
