import type { FileChange } from "../contract/contract.ts";
import { tickedFiles } from "../contract/revision.ts";
import { draftFor, hasDrafts, watchedWrites } from "./drafts.ts";
import type { TaskEvent } from "./events.ts";
import { isOpen, jobEnded, openSteps, openWrite, stepOf } from "./jobs.ts";
import { type Disk, fileState, inForce, isFinished, isMade, type Task, UNREADABLE, underReview } from "./state.ts";
import type { Author, Hash } from "./values.ts";

/** The SHA-256 of no bytes. */
export const EMPTY = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

/**
 * What the disk says has happened since the last event. It never asks for a write. Cline's own extension leaves a file
 * empty before it writes it, so on the manual route an empty file counts only once the developer acts: `isFinal`.
 */
export function settle(task: Task, disk: Disk, isFinal = true): TaskEvent[] {
  const now = (path: string) => disk.files.get(path) ?? null;
  // A command may write its file more than once.
  if (isOpen(task, task.batch?.job)) return [];
  if (task.batch) return task.batch.paths.some((path) => now(path) === UNREADABLE) ? [] : batchResult(task, now);

  const changed = watchedWrites(task).find(({ path, origin }) => now(path) !== origin.before);
  if (changed) {
    const { path } = changed;
    const by = authorOf(task, path, now(path));
    if (now(path) === UNREADABLE || (now(path) === EMPTY && by === "manual route" && !isFinal)) return [];
    const job = openWrite(task, path)?.id;
    return [{ type: "landed", job, path, after: now(path), by }, ...(job ? [jobEnded(job, "settled")] : [])];
  }

  const outdated = isFinished(task) ? [] : reopenGenerated(task);
  if (outdated.length) return outdated;

  const path = underReview(task);
  if (path === undefined)
    return hasDrafts(task) || openSteps(task).length || isFinished(task) ? [] : forReview(task, disk).slice(0, 1);
  const write = fileState(task, path).writes.at(-1);
  if (!write || now(path) !== write.before || write.before === write.after) return [];
  return [{ type: "undone", undo: { path, from: write.after, to: write.before, writes: 1 }, byHand: true }];
}

/** Which files of the announced batch have been written, by us or by the command that has just ended. */
function batchResult(task: Task, now: (path: string) => Hash): TaskEvent[] {
  const { paths = [], undos, keep, job } = task.batch ?? {};
  const ended: TaskEvent = { type: "batchEnded" };
  if (undos) {
    const left = undos.filter(({ path }) => paths.includes(path));
    // A file that needed no write cannot show whether the batch was made, so it follows the others.
    const isWhole = left.every(({ path, to }) => now(path) === to);
    const made = left.filter(({ path, from, to }) => now(path) === to && (isWhole || from !== to));
    return [...made.map((undo): TaskEvent => ({ type: "undone", undo })), ended];
  }
  const drafts = paths.flatMap((path) => draftFor(task, path) ?? []);
  const { step = "", run } = drafts[0] ?? {};
  const mayKeep = keep && (job === undefined || run?.exitCode === 0);
  const isWhole = drafts.every(({ path, proposal }) => !proposal.command && now(path) === proposal.after);
  const changed = drafts.filter(({ path, origin }) => isWhole || now(path) !== origin.before);
  const landings = changed.map(({ path }) => ({ path, after: now(path), by: authorOf(task, path, now(path)) }));
  // A change from outside drops the rest of its step's drafts, so our own writes are recorded first.
  const events = landings
    .sort((one, other) => Number(one.by === "outside") - Number(other.by === "outside"))
    .flatMap(({ path, after, by }): TaskEvent[] => {
      const isKept = mayKeep && by !== "outside" && by !== "manual route" && (by !== "command" || isMade(after));
      return [{ type: "landed", path, after, by }, ...(isKept ? [{ type: "kept", path, hash: after } as const] : [])];
    });

  // A file that a successful command leaves as it is was up to date.
  const same = drafts.filter((draft) => !changed.includes(draft));
  if (run?.exitCode === 0 && same.length && same.every(({ path }) => isMade(now(path))))
    events.push(
      { type: "draftsClosed", step, status: "set aside" },
      ...same.map(({ path }) => ({ type: "kept", path, hash: now(path) }) as const),
    );
  const unmade = run?.exitCode === 0 ? drafts.find(({ path }) => !isMade(now(path)))?.path : undefined;
  return [...events, { ...ended, unmade }];
}

function authorOf(task: Task, path: string, after: Hash): Author {
  const { proposal, step = openWrite(task, path)?.id } = draftFor(task, path) ?? {};
  if (proposal?.command && task.batch?.paths.includes(path)) return "command";
  if (proposal && proposal.after === after) return proposal.edited ? "edited proposal" : "proposal";
  return stepOf(task, step)?.route === "manual" ? "manual route" : "outside";
}

/**
 * A generated file must be made again once a file that its command may have read is written, or is `drafted`. That is
 * any file of the contract, except one that was planned to follow it and had not been written when it was made.
 */
export function reopenGenerated(task: Task, drafted?: string): TaskEvent[] {
  const revision = inForce(task);
  const files = revision ? tickedFiles(revision) : [];
  const changed = task.changes.map(({ path }) => path);
  return files.flatMap(({ path, command }) => {
    const { status, keptAt } = fileState(task, path);
    if (!command || status !== "kept" || !keptAt) return [];
    const planned = task.revisions[keptAt.revision]?.files ?? [];
    const [before, since] = [changed.slice(0, keptAt.changes), [drafted, ...changed.slice(keptAt.changes)]];
    const follows = (other: FileChange) =>
      planned.indexOf(other.path) > planned.indexOf(path) && (other.command || !before.includes(other.path));
    const isOutdated = files.some(
      (other) => other.command !== command && since.includes(other.path) && !follows(other),
    );
    return isOutdated ? ({ type: "reopened", path } as const) : [];
  });
}

/** Files that wait to be written, and already hold something to review. They get their turn one at a time. */
export function forReview(task: Task, disk: Disk): Extract<TaskEvent, { type: "cameBack" | "landedEarly" }>[] {
  return [...task.files].flatMap(([path, { status, stashedWrite, watched }]): ReturnType<typeof forReview> => {
    const after = disk.files.get(path);
    if (status !== "todo" || after === undefined || after === UNREADABLE) return [];
    if (stashedWrite?.after === after) return [{ type: "cameBack", path }];
    return watched && watched.before !== after ? [{ type: "landedEarly", path, after }] : [];
  });
}
