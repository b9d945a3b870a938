import { nextFile } from "./drafts.ts";
import { inForce, isFinished, pendingStep, shownRevision, type Task, underReview } from "./state.ts";

/** What a task is doing, or else what it waits for. */
export type Phase =
  | "committing"
  | "finished"
  | "checking"
  | "generating"
  /** The commands of a rehearsal are running. */
  | "trial"
  /** A session is running. */
  | "session"
  /** A step is with Cline's own extension. */
  | "manual"
  /** The model's reply was no contract, and waits for the developer. */
  | "reply"
  /** A written file waits to be kept or undone. */
  | "review"
  /** There is no contract yet. */
  | "request"
  | "approval"
  | "drafts"
  /** Files are left to write. */
  | "files"
  /** Every file is done. */
  | "checks";

/** Where several apply, the earlier one is what the developer must deal with first. */
export function phaseOf(task: Task): Phase {
  if (task.isCommitting) return "committing";
  if (isFinished(task)) return "finished";
  if (task.runningCheck !== undefined) return "checking";
  if (task.generating) return "generating";
  if (task.isInTrial) return "trial";
  const step = pendingStep(task);
  if (step) return step.route;
  if (task.reply) return "reply";
  if (underReview(task) !== undefined) return "review";
  if (!shownRevision(task)) return "request";
  if (!inForce(task)) return "approval";
  if (task.drafts.length) return "drafts";
  return nextFile(task) === undefined ? "checks" : "files";
}

/** Whether a session, a command, a check, a trial or a commit is running. */
export const isBusy = (task: Task) =>
  ["committing", "checking", "generating", "trial", "session"].includes(phaseOf(task));
