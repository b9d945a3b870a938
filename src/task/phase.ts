import { hasDrafts, nextFile } from "./drafts.ts";
import { isBusy, openJob } from "./jobs.ts";
import { inForce, isFinished, shownRevision, type Task, underReview } from "./state.ts";

/** What a task is doing, or else what it waits for. */
export type Phase =
  /** A job is running that the developer waits for. */
  | "working"
  | "finished"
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
  if (isBusy(task)) return "working";
  if (isFinished(task)) return "finished";
  if (openJob(task, "manual")) return "manual";
  if (task.reply) return "reply";
  if (underReview(task) !== undefined) return "review";
  if (!shownRevision(task)) return "request";
  if (!inForce(task)) return "approval";
  if (hasDrafts(task)) return "drafts";
  return nextFile(task) === undefined ? "checks" : "files";
}
