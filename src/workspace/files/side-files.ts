import { constants } from "node:fs";
import { type FileHandle, link, lstat, open, readFile, rename, rm, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { onceReleased } from "../../disk-writes.ts";
import { ifAbsent } from "./faults.ts";
import { hashOf, stampOf } from "./snapshot.ts";

// The files that stand beside a project file while it is written.

/** A shared file that was changed this long after an interrupted write was changed by someone else. */
const WRITE_MS = 10_000;

/** Named by a hash of the path: recovery can find it, and it fits however long the file's own name is. */
export function sideFile(folder: string, path: string, role: "new" | "back" | "old"): string {
  return join(folder, `.task-contract-${hashOf(Buffer.from(path)).slice(0, 16)}.${role}`);
}

export function discard(file: string): Promise<void> {
  return onceReleased(() => rm(file, { force: true })).catch(() => {});
}

/**
 * Hard links, and any access that we cannot copy, belong to the inode, which can only be overwritten in place.
 * `standIn` puts `side`, a copy of the new bytes, at the path meanwhile, so the path is never half written.
 */
export async function overwriteInPlace(
  absolute: string,
  path: string,
  bytes: Uint8Array,
  side: string,
  standIn: () => Promise<unknown>,
) {
  const held = sideFile(dirname(absolute), path, "old");
  const earlier = await readFile(absolute);
  // FAT and some shares have no links, and there the copy is all that can be had.
  const [{ nlink, uid }, copy] = await Promise.all([lstat(absolute), lstat(side)]);
  const isNeeded = nlink > 1 || uid !== copy.uid;
  if (isNeeded) await onceReleased(() => link(absolute, held));
  else if (await link(absolute, held).catch(() => true)) return void (await standIn());
  try {
    await standIn();
  } catch (error) {
    await discard(held);
    throw error;
  }
  const stamp = stampOf(await lstat(absolute, { bigint: true }));
  const failure = await overwrite(held, bytes).catch((error: unknown) => error);
  if (failure) await overwrite(held, earlier);
  // Whoever saved over the stand-in has the newest bytes, which matter more than the link.
  await onceReleased(async () =>
    stampOf(await lstat(absolute, { bigint: true })) === stamp ? rename(held, absolute) : discard(held),
  );
  if (failure) throw failure;
}

/** After a kill during `overwriteInPlace`, gives the path its own inode again. */
export async function finishOverwrite(absolute: string, path: string): Promise<void> {
  const held = sideFile(dirname(absolute), path, "old");
  const original = await lstat(held).catch(ifAbsent);
  if (!original) return;
  const current = await lstat(absolute).catch(ifAbsent);
  if (
    original.isFile() &&
    current?.isFile() &&
    current.ino !== original.ino &&
    original.mtimeMs < current.mtimeMs + WRITE_MS
  ) {
    await overwrite(held, await readFile(absolute));
    await rename(held, absolute);
  } else {
    await unlink(held);
  }
}

/** Truncating last keeps the old blocks, so the earlier bytes still fit if the disk fills up. */
async function overwrite(absolute: string, bytes: Uint8Array): Promise<void> {
  return synced(await open(absolute, constants.O_WRONLY | constants.O_NOFOLLOW), async (file) => {
    await file.writeFile(bytes);
    await file.truncate(bytes.length);
  });
}

export async function synced<T>(file: FileHandle, change: (file: FileHandle) => Promise<T>): Promise<T> {
  try {
    const result = await change(file);
    await file.sync();
    return result;
  } finally {
    await file.close();
  }
}
