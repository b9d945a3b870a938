import type { Author, Hash, TaskEvent } from "./events.ts";
import { type Authorization, type Disk, fileState, pendingStep, type Task, underReview } from "./state.ts";

/** What the disk says has happened since the last event. It never asks for a write. */
export function settle(task: Task, disk: Disk): TaskEvent[] {
  const { writing, authorization } = task;
  const now = (path: string) => disk.get(path) ?? null;

  if (typeof writing === "object") {
    return [now(writing.path) === writing.to ? { type: "undone", undo: writing } : { type: "notWritten" }];
  }
  if (authorization && now(authorization.path) !== authorization.origin.before) {
    const after = now(authorization.path);
    const landed: TaskEvent = { type: "landed", after, by: authorOf(task, authorization, after) };
    const pending = pendingStep(task)?.id === authorization.step;
    return pending ? [landed, { type: "stepEnded", step: authorization.step, end: "settled" }] : [landed];
  }
  if (writing) return [{ type: "notWritten" }];

  const path = underReview(task);
  const write = path === undefined ? undefined : fileState(task, path).writes.at(-1);
  if (path !== undefined && write && now(path) === write.before) {
    return [{ type: "undone", undo: { path, from: write.after, to: write.before, writes: 1 }, byHand: true }];
  }
  return [];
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
