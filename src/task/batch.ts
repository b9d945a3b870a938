import type { ApprovedPath } from "../contract/revision.ts";
import { draftFor } from "./drafts.ts";
import { refuse } from "./refusal.ts";
import { type Disk, fileState, type Task, underReview, type Write, writtenPaths } from "./state.ts";
import type { Hash, Origin, Undo } from "./values.ts";

// A batch is what one click writes, all or nothing. Applying drafts is a batch, and Undo is the inverse batch.

/** The file that was at a path after this many writes of the task. */
export interface Version {
  path: string;
  writes: number;
}

export const presentVersion = (task: Task, path: string): Version => ({
  path,
  writes: fileState(task, path).writes.length,
});

/** The changes of the batch that the journal has announced. A first try and a try after a crash get the same. */
export function changesToMake(task: Task) {
  const { paths = [], undos } = task.batch ?? {};
  const moved = new Set(task.steps.map(({ origin }) => origin?.from?.path));
  const madeFolders = task.steps.flatMap(({ origin }) => origin?.missingDirectory ?? []).sort();
  // A folder that is left empty goes if the task made it, or if its last file was moved out of it.
  const pruneFor = (path: string, isDeleted: boolean) =>
    isDeleted && moved.has(path) ? path.split("/")[0] : madeFolders.find((folder) => path.startsWith(`${folder}/`));

  function undoing({ path, from, to, writes: count }: Undo) {
    const writes = fileState(task, path).writes.slice(-count);
    const isMove = writes.some((write) => write.from);
    const prune = pruneFor(path, from === null);
    const fromMode = writes.at(-1)?.from?.mode ?? writes.at(-1)?.mode;
    const arrives = to === null ? undefined : returning(task, undos ?? [], path, count);
    const files = { leaves: to === null || arrives ? presentVersion(task, path) : undefined, arrives };
    const modes = { fromMode, toMode: writes[0]?.mode };
    return { path: approvedPath(task, path), from, to, ...modes, ...files, isMove, prune, isVacating: false };
  }
  function applying(path: string) {
    const { origin, proposal } = draftFor(task, path) ?? {};
    if (!origin || !proposal || proposal.command) return [];
    const { before, mode, from } = origin;
    const prune = pruneFor(path, proposal.after === null);
    const modes = { fromMode: mode, toMode: from?.mode ?? mode };
    const leaves = endsFile({ ...origin, after: proposal.after }) ? presentVersion(task, path) : undefined;
    const files = { leaves, arrives: from && movedVersion(task, from) };
    const kind = { isMove: !!from, prune, isVacating: proposal.after === null && moved.has(path) };
    return { path: approvedPath(task, path), from: before, to: proposal.after, ...modes, ...files, ...kind };
  }
  return undos ? undos.filter(({ path }) => paths.includes(path)).map(undoing) : paths.flatMap(applying);
}

/** Whether a write takes the file away from its path, and is no edit of it. */
const endsFile = ({ after, from, startsEmpty }: Omit<Write, "by">) => Boolean(after === null || from || startsEmpty);

/** A move that is made a second time may find its file gone from the old path. */
function movedVersion(task: Task, { path, hash }: NonNullable<Origin["from"]>): Version {
  const { writes } = fileState(task, path);
  const at = writes.findLastIndex((write) => write.before === hash && endsFile(write));
  return { path, writes: at < 0 || writes.at(-1)?.after === hash ? writes.length : at };
}

/** The file that an Undo brings back to a path: from where it was moved to, or as it was when it left. */
function returning(task: Task, undos: Undo[], path: string, count: number): Version | undefined {
  const { writes } = fileState(task, path);
  const at = writes.findIndex((write, at) => at >= writes.length - count && endsFile(write));
  if (at < 0) return undefined;
  const holdsIt = (undo: Undo) => {
    const { from } = fileState(task, undo.path).writes.slice(-undo.writes).findLast(endsFile) ?? {};
    return undo.from !== null && from?.path === path && from.hash === writes[at]?.before;
  };
  const holder = undos.find(holdsIt);
  return holder ? presentVersion(task, holder.path) : { path, writes: at };
}

/** An Undo may also take back a write that was made under an earlier revision. */
function approvedPath(task: Task, path: string): ApprovedPath {
  const isApproved = task.approvals.some(({ revision }) => task.revisions[revision]?.files.includes(path));
  return isApproved ? (path as ApprovedPath) : refuse(`${path} is in no approved contract.`);
}

/** Every write of the chosen file, or the last write of a file under review. By default that file, or the last batch. */
export function planUndo(task: Task, disk: Disk, chosen?: string): Undo[] {
  const reviewed = underReview(task);
  const path = chosen ?? (task.lastBatch.includes(reviewed ?? "") ? undefined : reviewed);
  const counts = new Map<string, number>();
  if (path === undefined) for (const each of task.lastBatch) counts.set(each, (counts.get(each) ?? 0) + 1);
  else counts.set(path, path === reviewed ? 1 : fileState(task, path).writes.length);
  // Without the write that mends it, a file would be left in the state on which its command failed.
  for (const [each, count] of counts) {
    const { writes } = fileState(task, each);
    const first = writes.findLastIndex(({ mends }, at) => at <= writes.length - count && !mends);
    if (first >= 0) counts.set(each, writes.length - first);
  }
  return withMoves(task, disk, counts);
}

export const planUndoAll = (task: Task, disk: Disk) =>
  withMoves(task, disk, new Map(writtenPaths(task).map((path) => [path, fileState(task, path).writes.length])));

/** A move goes back as a whole, or its content would be in neither place. `counts` are the writes to take back. */
function withMoves(task: Task, disk: Disk, counts: Map<string, number>): Undo[] {
  const moves = [...task.files].flatMap(([to, { writes }]) =>
    writes.flatMap(({ from, by }, at) => (from && by !== "outside" ? { from, to, count: writes.length - at } : [])),
  );
  for (let isGrowing = true; isGrowing; ) {
    isGrowing = false;
    for (const { from, to, count } of moves) {
      const { writes } = fileState(task, from.path);
      const at = writes.findLastIndex(({ before }) => before === from.hash);
      const sinceMove = at < 0 ? 0 : writes.length - at;
      const isOldUndone = sinceMove > 0 && (counts.get(from.path) ?? 0) >= sinceMove;
      const isNewUndone = (counts.get(to) ?? 0) >= count;
      if (isNewUndone && !isOldUndone && sinceMove) counts.set(from.path, sinceMove);
      else if (isOldUndone && !isNewUndone && writes[at]?.after === null) counts.set(to, count);
      else continue;
      isGrowing = true;
    }
  }
  return [...counts].map(([path, writes]) => {
    const to: Hash = fileState(task, path).writes.at(-writes)?.before ?? null;
    return { path, from: disk.files.get(path) ?? null, to, writes };
  });
}

/** Whether the file holds work that no write of this task made. The developer must see such work before it goes. */
export function losesWork(task: Task, { path, from, to, writes: count }: Undo): boolean {
  const writes = fileState(task, path).writes.slice(-count);
  const isUnbroken = writes.every((write, at) => write.after === (writes[at + 1] ?? { before: from }).before);
  return from !== to && (!isUnbroken || writes.some(({ by }) => by === "outside"));
}
