import { fileChangeOf } from "../contract/revision.ts";
import { closeDraft, type NewStep, startStep } from "./decide.ts";
import { baseOf, batchOf, draftFor, isCollecting, nextFile, waitingDrafts } from "./drafts.ts";
import type { TaskEvent } from "./events.ts";
import { endKinds, jobEnded, openWrites } from "./jobs.ts";
import { ownerOf, withSources } from "./moves.ts";
import { refuse } from "./refusal.ts";
import { filesToRepair } from "./rehearsal.ts";
import type { WriteStep } from "./state.ts";
import {
  changedContent,
  type Disk,
  fileState,
  inForce,
  originOf,
  type Task,
  UNREADABLE,
  underReview,
} from "./state.ts";
import type { Feedback } from "./values.ts";

// The decisions about single files, from the start of a WRITE step to Keep.

/** The file that a WRITE step would be for: the chosen one, else the next. */
export function writablePath(task: Task, chosen = openWrites(task)[0]?.path ?? nextFile(task) ?? ""): string {
  const path = ownerOf(task, chosen);
  const missing = withSources(task, path).find((each) => !inForce(task)?.files.includes(each));
  return missing === undefined
    ? path
    : refuse(`${missing} is not in the approved contract. Add it, and approve the amendment.`);
}

export type Grant = Pick<WriteStep, "path" | "origin" | "others" | "makes" | "threads">;

/** While drafts are being collected, a new one joins them. A draft that is to be repaired, or has comments, stays until it is replaced. */
export function startWrite(task: Task, disk: Disk, grant: Grant, start: NewStep): TaskEvent[] {
  const isAlone = start.goal === "fileByFile";
  return [
    ...endKinds(task, "manual", "experiments"),
    ...(grant.threads || (filesToRepair(task).includes(grant.path) && !isAlone) ? [] : closeDraft(task, grant.path)),
    ...keep(task, disk, grant.path),
    ...startStep(
      { ...start, goal: isAlone && isCollecting(task) ? "draftAll" : start.goal },
      { kind: "WRITE", ...grant },
    ),
  ];
}

/** `onScreen` is the step that the click was about. */
export function reject(task: Task, reason: string, onScreen?: string): TaskEvent[] {
  const text = `The developer rejected an earlier proposal${reason.trim() ? `: ${reason.trim()}` : "."}`;
  const own = waitingDrafts(task).find(({ step }) => step === (onScreen ?? step));
  const steps = new Set(batchOf(task, onScreen).map(({ step }) => step));
  const closed = [...steps].map((step): TaskEvent => ({ type: "draftsClosed", step, status: "rejected" }));
  return own ? [feedbackOn(task, own.path, { text }), ...closed] : [];
}

/** The next attempt at the file is told this, and shown the draft that it is about. */
export function feedbackOn(task: Task, path: string, feedback: Feedback, showsDraft = true): TaskEvent {
  const draft = showsDraft ? draftFor(task, path) : undefined;
  const attempt = draft && { before: baseOf(draft.origin), after: draft.proposal.after };
  return { type: "feedbackAdded", path, feedback: { ...feedback, attempt } };
}

/** The deletion of a move's old path is kept with the move. */
export function keep(task: Task, disk: Disk, except?: string): TaskEvent[] {
  const path = underReview(task);
  if (path === undefined) return [];
  const from = fileState(task, path).writes.at(-1)?.from?.path ?? "";
  const isDeleted = fileState(task, from).status === "written" && disk.files.get(from) === null;
  return (isDeleted ? [path, from] : [path]).filter((each) => each !== except).map((each) => kept(task, disk, each));
}

/** If the edit was reverted outside the task, record the hash that we wrote, so that the file counts as unwritten until the edit returns. */
function kept(task: Task, disk: Disk, path: string): TaskEvent {
  const hash = (disk.gone.includes(path) ? changedContent(task, path) : disk.files.get(path)) ?? null;
  if (hash === UNREADABLE) refuse(`${path} cannot be read just now. Check its permissions, then try again.`);
  return { type: "kept", path, hash };
}

/**
 * Leaves a file as it is: skipped, or kept where something of an earlier write stands. When a move is skipped, its old
 * path is left as it is too.
 */
export function skip(task: Task, disk: Disk, path: string): TaskEvent[] {
  const paths = withSources(task, path);
  const left = paths.map((each): TaskEvent => {
    const { writes } = fileState(task, each);
    const stands = writes.length > 0 && disk.files.get(each) !== (originOf(task, each) ?? writes[0])?.before;
    // A generated file that waits is out of date, or its command failed.
    const isDelivered = stands && !disk.gone.includes(each) && !fileChangeOf(inForce(task), each)?.command;
    return isDelivered ? kept(task, disk, each) : { type: "skipped", path: each };
  });
  return [...revokeWrites(task, paths), ...paths.flatMap((each) => closeDraft(task, each)), ...left];
}

export const revokeWrites = (task: Task, paths: string[]): TaskEvent[] =>
  openWrites(task).flatMap(({ id, path }) => (paths.includes(path) ? jobEnded(id, "revoked") : []));
