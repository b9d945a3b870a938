import type { Author, Hash, TaskEvent } from "./events.ts";
import {
  type Authorization,
  type Disk,
  fileState,
  isFinished,
  pendingStep,
  type Task,
  UNREADABLE,
  underReview,
} from "./state.ts";

/** The SHA-256 of no bytes. */
export const EMPTY = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

/**
 * What the disk says has happened since the last event. It never asks for a write. Cline's own extension leaves a file
 * empty before it writes it, so on the manual route an empty file counts only once the developer acts: `isFinal`.
 */
export function settle(task: Task, disk: Disk, isFinal = true): TaskEvent[] {
  const { writing, authorization } = task;
  const now = (path: string) => disk.files.get(path) ?? null;

  if (typeof writing === "object") {
    if (now(writing.path) === UNREADABLE) return [];
    return [now(writing.path) === writing.to ? { type: "undone", undo: writing } : { type: "notWritten" }];
  }
  if (authorization && now(authorization.path) !== authorization.origin.before) {
    const after = now(authorization.path);
    const by = authorOf(task, authorization, after);
    if (after === UNREADABLE || (after === EMPTY && by === "manual route" && !isFinal)) return [];
    const landed: TaskEvent = { type: "landed", after, by };
    const pending = pendingStep(task)?.id === authorization.step;
    return pending ? [landed, { type: "stepEnded", step: authorization.step, end: "settled" }] : [landed];
  }
  if (writing) return [{ type: "notWritten" }];

  const path = underReview(task);
  if (path === undefined)
    return authorization || pendingStep(task) || isFinished(task) ? [] : forReview(task, disk).slice(0, 1);
  const write = fileState(task, path).writes.at(-1);
  if (!write || now(path) !== write.before) return [];
  return [{ type: "undone", undo: { path, from: write.after, to: write.before, writes: 1 }, byHand: true }];
}

/** Files that wait to be written, and already hold something to review. They get their turn one at a time. */
export function forReview(task: Task, disk: Disk): Extract<TaskEvent, { type: "cameBack" | "landedEarly" }>[] {
  return [...task.files].flatMap(([path, { status, lifted, watched }]): ReturnType<typeof forReview> => {
    const after = disk.files.get(path);
    if (status !== "todo" || after === undefined || after === UNREADABLE) return [];
    if (lifted?.after === after) return [{ type: "cameBack", path }];
    return watched && watched.before !== after ? [{ type: "landedEarly", path, after }] : [];
  });
}

/** Ends what was running in a window that is gone. A step in Cline's own extension outlives it. */
export function interrupt(task: Task): TaskEvent[] {
  const step = pendingStep(task);
  const events: TaskEvent[] = [];
  if (step?.route === "session") events.push({ type: "stepEnded", step: step.id, end: "interrupted" });
  if (task.runningCheck !== undefined) events.push({ type: "checkEnded" });
  return events;
}

function authorOf(task: Task, { proposal, step }: Authorization, after: Hash): Author {
  if (proposal && proposal.after === after) return proposal.edited ? "edited proposal" : "proposal";
  return task.steps.find(({ id }) => id === step)?.route === "manual" ? "manual route" : "outside";
}
