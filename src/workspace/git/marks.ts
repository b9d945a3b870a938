import { lstat } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { linkAt } from "../files/links.ts";
import { fingerprint } from "../files/snapshot.ts";

/** Stands for what a path holds: a hash, a link's destination, a size and a time, or null for no file. */
export type Mark = string | null;

/** Above these limits, a file is marked by its size and time, so one that is merely touched counts as modified. */
const HASHED_FILES = 10_000;
const HASHED_BYTES = 256 * 1024 * 1024;

export async function markOf(root: string, path: string, mayHash: (size: number) => boolean): Promise<Mark> {
  const stats = await lstat(join(root, path)).catch(() => undefined);
  if (stats?.isSymbolicLink()) return (await linkAt(root, path)) ?? "link";
  if (!stats?.isFile()) return null;
  return mayHash(stats.size) ? fingerprint(root, path) : `${stats.size}:${stats.mtimeMs}`;
}

export const isHash = (mark: Mark | undefined) => typeof mark === "string" && !mark.includes(":");

/** Returns a function that says, for each file in turn, whether hashing it keeps the survey within its limits. */
export function hashingBudget(): (size: number) => boolean {
  const left = { files: HASHED_FILES, bytes: HASHED_BYTES };
  return (size) => {
    if (left.files === 0 || size > left.bytes) return false;
    left.files--;
    left.bytes -= size;
    return true;
  };
}

/** Maps a few items at a time, so as not to run out of file handles. After a failure, no further item starts. */
export function fewAtOnce<T, R>(items: T[], work: (item: T) => Promise<R>, size = 64): Promise<R[]> {
  const limit = pLimit(size);
  return limit.map(items, (item) => work(item)).finally(limit.clearQueue);
}
