import { tickedFiles } from "../contract/revision.ts";
import type { Author, Hash, TaskEvent } from "./events.ts";
import { openWrites } from "./proposals.ts";
import {
  type Disk,
  fileState,
  inForce,
  isFinished,
  type OpenWrite,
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
  const { applying, undoing, generating } = task;
  const now = (path: string) => disk.files.get(path) ?? null;

  // A command may write its file more than once.
  if (generating) return [];
  if (undoing) {
    if (now(undoing.path) === UNREADABLE) return [];
    return [now(undoing.path) === undoing.to ? { type: "undone", undo: undoing } : { type: "notWritten" }];
  }
  // A draft is no pending write, so the developer's own edit only outdates it.
  const pending = openWrites(task).filter(
    ({ path, isDraft, proposal }) => !(isDraft && proposal) || applying?.paths.includes(path),
  );
  const changed = pending.find(({ path, origin }) => now(path) !== origin.before);
  if (changed) return landing(task, changed, now(changed.path), isFinal);
  if (applying) return [{ type: "notWritten" }];

  const outdated = isFinished(task) ? [] : outdatedGenerated(task);
  if (outdated.length) return outdated.map((path) => ({ type: "reopened", path }));

  const path = underReview(task);
  if (path === undefined)
    return openWrites(task).length || pendingStep(task) || isFinished(task) ? [] : forReview(task, disk).slice(0, 1);
  const write = fileState(task, path).writes.at(-1);
  if (!write || now(path) !== write.before) return [];
  return [{ type: "undone", undo: { path, from: write.after, to: write.before, writes: 1 }, byHand: true }];
}

/** A command may read any file that comes before its own in the contract. If one of those changes, it must run again. */
function outdatedGenerated(task: Task): string[] {
  const revision = inForce(task);
  const files = revision ? tickedFiles(revision) : [];
  return files.flatMap(({ path, command }, at) => {
    const { status, changesWhenKept } = fileState(task, path);
    if (!command || status !== "kept") return [];
    const since = [...task.changes.slice(changesWhenKept), ...task.proposals].map((change) => change.path);
    return files.slice(0, at).some((input) => input.command !== command && since.includes(input.path)) ? path : [];
  });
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
  if (task.generating) events.push({ type: "commandEnded" });
  return events;
}

function landing(task: Task, write: OpenWrite, after: Hash, isFinal: boolean): TaskEvent[] {
  const { path, step } = write;
  const by = authorOf(task, write, after);
  if (after === UNREADABLE || (after === EMPTY && by === "manual route" && !isFinal)) return [];
  const landed: TaskEvent = { type: "landed", path, after, by };
  if (pendingStep(task)?.id === step) return [landed, { type: "stepEnded", step, end: "settled" }];
  const isRemoved = by === "command" && after === null;
  const isKept = task.applying?.keep && by !== "outside" && by !== "manual route" && !isRemoved;
  return isKept ? [landed, { type: "kept", path, hash: after }] : [landed];
}

function authorOf(task: Task, { path, proposal, step }: OpenWrite, after: Hash): Author {
  if (proposal?.command && task.applying?.paths.includes(path)) return "command";
  if (proposal && proposal.after === after) return proposal.edited ? "edited proposal" : "proposal";
  return task.steps.find(({ id }) => id === step)?.route === "manual" ? "manual route" : "outside";
}
