import { requireIdle } from "./decide.ts";
import type { Origin, Undo } from "./events.ts";
import { refuse } from "./refusal.ts";
import { type Disk, fileState, type Task, underReview, writtenPaths } from "./state.ts";

export interface UndoPlan {
  undo: Undo;
  origin: Origin;
  /** The file holds work that no write of this task made, so the developer must see it before it goes. */
  losesWork: boolean;
}

/** The last write of the file under review, or else of each file in the lot. Of any other file, every write. */
export function planUndo(task: Task, disk: Disk, chosen?: string): UndoPlan[] {
  const reviewed = underReview(task);
  const path = chosen ?? reviewed;
  if (path === undefined) return plan(task, disk, task.lot.length ? task.lot : refuse("Name the file to undo."), true);
  // A move goes back as a whole.
  const moved = [...task.files].find(([to, { writes }]) => {
    const from = writes.at(path === reviewed ? -1 : 0)?.from?.path;
    return from !== undefined && [to, from].includes(path) && fileState(task, from).writes.length;
  });
  const from = moved?.[1].writes.find((write) => write.from)?.from?.path;
  return plan(task, disk, moved && from ? [from, moved[0]] : [path], path === reviewed);
}

export function planUndoAll(task: Task, disk: Disk): UndoPlan[] {
  const paths = writtenPaths(task);
  return plan(task, disk, paths.length ? paths : refuse("This task has written nothing to undo."), false);
}

/** A file that made a folder goes after the files and folders that were put into it. */
function plan(task: Task, disk: Disk, paths: string[], lastOnly: boolean): UndoPlan[] {
  requireIdle(task);
  const madeFolder = ({ origin }: UndoPlan) => origin.missingDirectory?.length ?? Number.MAX_VALUE;
  return paths.map((path) => planFile(task, disk, path, lastOnly)).sort((a, b) => madeFolder(b) - madeFolder(a));
}

function planFile(task: Task, disk: Disk, path: string, lastOnly: boolean): UndoPlan {
  const writes = fileState(task, path).writes.slice(lastOnly ? -1 : 0);
  const origin = writes[0] ?? refuse(`This task has no write to ${path} to undo.`);
  const from = disk.files.get(path) ?? null;
  const unbroken = writes.every((write, i) => write.after === (writes[i + 1] ?? { before: from }).before);
  const foreign = writes.some((write) => write.by === "outside");
  return {
    undo: { path, from, to: origin.before, writes: writes.length },
    origin,
    losesWork: from !== origin.before && (!unbroken || foreign),
  };
}
