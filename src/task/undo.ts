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

/** For the file under review, its last write. For any other file, or the whole task, every write. */
export function planUndo(task: Task, disk: Disk, path?: string): UndoPlan[] {
  requireIdle(task);
  const paths = path === undefined ? undoOrder(task) : [path];
  if (!paths.length) refuse("This task has written nothing to undo.");
  return paths.map((each) => planFile(task, disk, each, path !== undefined && path === underReview(task)));
}

/** A file that made a folder goes after the files and folders that were put into it. */
function undoOrder(task: Task): string[] {
  const madeFolder = (path: string) => fileState(task, path).writes[0]?.missingDirectory?.length ?? Number.MAX_VALUE;
  return writtenPaths(task).sort((a, b) => madeFolder(b) - madeFolder(a));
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
