import { fileChangeOf, isOldPath } from "../contract/revision.ts";
import { fileState, shownRevision, type Task } from "./state.ts";

// A move is two drafts: the new path gets the old one's content, and the old path is deleted or gets other content.
// One rule keeps every arrangement of moves safe, be it a chain, a swap or a new file at the old path: nothing is
// written to a path until its content has been moved, or is moved in the same batch.

/** The old path of the move to `path`, unless that move has been made. */
export function sourceOf(task: Task, path: string): string | undefined {
  const from = fileChangeOf(shownRevision(task), path)?.from;
  const { writes, status } = fileState(task, path);
  // A move that the developer made by hand counts once they have kept it.
  const isMade = writes.some((write) => write.from?.path === from && (write.by !== "outside" || status === "kept"));
  return isMade ? undefined : from;
}

/** Where the content of `path` is still to be moved to. */
export function destinationOf(task: Task, path: string): string | undefined {
  const revision = shownRevision(task);
  const move = revision?.contract.files.find((file) => file.from === path && revision.files.includes(file.path));
  return move && sourceOf(task, move.path) !== undefined ? move.path : undefined;
}

/** An old path that is only deleted has no step of its own. It goes with its move. */
export function ownerOf(task: Task, path: string): string {
  const revision = shownRevision(task);
  const move = revision && isOldPath(revision, path) && revision.contract.files.find(({ from }) => from === path);
  return move && sourceOf(task, move.path) !== undefined ? move.path : path;
}

/** A path, and those that cannot be written without it: the old path of its move, and so on along a chain. */
export const withSources = (task: Task, path: string) => chain(ownerOf(task, path), (each) => sourceOf(task, each));

/** A path, and those that must be written before it or with it. */
export const withDestinations = (task: Task, path: string) => chain(path, (each) => destinationOf(task, each));

/** A path, and all that moves join it to in either direction. They are ticked and unticked together. */
export function withItsMoves(task: Task, path: string): string[] {
  const files = shownRevision(task)?.contract.files ?? [];
  const moves = files.flatMap(({ path, from }) => (from && sourceOf(task, path) ? [[path, from]] : []));
  const paths = new Set([path]);
  for (const each of paths) for (const other of moves.filter((move) => move.includes(each)).flat()) paths.add(other);
  return [...paths];
}

/** A move that has been made is shown once, under its new path. */
export function withoutOldPaths(task: Task, paths: string[]): string[] {
  const old = new Set(paths.map((path) => fileState(task, path).writes[0]?.from?.path));
  return paths.filter((path) => !old.has(path) || fileState(task, path).writes.at(-1)?.after !== null);
}

function chain(first: string, next: (path: string) => string | undefined): string[] {
  // A set visits what is added to it meanwhile, and a swap adds nothing new.
  const paths = new Set([first]);
  for (const path of paths) paths.add(next(path) ?? first);
  return [...paths];
}
