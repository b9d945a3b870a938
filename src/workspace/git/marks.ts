import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { linkAt } from "../files/links.ts";
import { fingerprint } from "../files/snapshot.ts";

/** Stands for what a path holds: a hash, a link's destination, a size and a time, or null for no file. */
export type Mark = string | null;

/** Past these, a file is marked by its size and time, so one that is merely touched counts as modified. */
const HASHED_FILES = 10_000;
const HASHED_BYTES = 256 * 1024 * 1024;

export async function markOf(root: string, path: string, mayHash: (size: number) => boolean): Promise<Mark> {
  const stats = await lstat(join(root, path)).catch(() => undefined);
  if (stats?.isSymbolicLink()) return (await linkAt(root, path)) ?? "link";
  if (!stats?.isFile()) return null;
  return mayHash(stats.size) ? fingerprint(root, path) : `${stats.size}:${stats.mtimeMs}`;
}

export const isHash = (mark: Mark | undefined) => typeof mark === "string" && !mark.includes(":");

/** Says of each file in turn whether one survey can still afford to hash it. */
export function hashingBudget(): (size: number) => boolean {
  const left = { files: HASHED_FILES, bytes: HASHED_BYTES };
  return (size) => {
    if (left.files === 0 || size > left.bytes) return false;
    left.files--;
    left.bytes -= size;
    return true;
  };
}

/** All at once would run out of file handles, and files would be marked as unreadable. */
export async function inBatches<T, R>(items: T[], work: (item: T) => Promise<R>, size = 64): Promise<R[]> {
  const results: R[] = [];
  for (let from = 0; from < items.length; from += size) {
    results.push(...(await Promise.all(items.slice(from, from + size).map(work))));
  }
  return results;
}
