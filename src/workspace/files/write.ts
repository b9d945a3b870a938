import { constants, type Stats } from "node:fs";
import { type FileHandle, link, lstat, mkdir, open, readFile, rename, rm, rmdir, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ApprovedPath } from "../../contract/revision.ts";
import { onceReleased, syncFolder } from "../../disk-writes.ts";
import { codeOf } from "../../errors.ts";
import { explained, ifAbsent } from "./faults.ts";
import { linkIn, removeLink, restoreLink } from "./links.ts";
import { confine, foldersAbove } from "./paths.ts";
import { assertWithinLimit, assertWritable, hashOf, hashOfFile, missingFolderOf, stampOf } from "./snapshot.ts";

export interface Write {
  root: string;
  path: ApprovedPath;
  /** The hash that the file must still have; null if it must be absent. */
  expected: string | null;
  /** Where the link leads that this write puts back, in place of any bytes. */
  link?: string;
  /** Null deletes the file. */
  bytes: Uint8Array | null;
  /** For a file that this write creates. */
  mode?: number;
  /** After a delete, removes the folders that are left empty, up to and including this one. */
  prune?: string;
  isUnsaved(absolutePath: string): boolean;
}

/** A shared file that was changed this long after an interrupted write was changed by someone else. */
const WRITE_MS = 10_000;

/**
 * The one function that writes project files. The new bytes are synced under another name and then take the file's
 * place in one step, so at every instant the path holds either all of the old bytes or all of the new.
 * Libraries for atomic writes would split hard links, and have no last check just before their rename.
 */
export async function writeProjectFile(write: Write): Promise<void> {
  const { root, path, bytes, expected } = write;
  try {
    if (write.link !== undefined) return await restoreLink(root, path, write.link);
    if (expected && linkIn(expected) !== undefined && bytes === null) return await removeLink(root, path, expected);
    assertWithinLimit(path, bytes?.length ?? 0);
    await clearLeftovers(root, path);
    await assertWritable(root, path);
    if (bytes === null) return await remove(write);
    await assertUntouched(write);
    await (expected === null ? create(write, bytes) : replace(write, bytes));
  } catch (error) {
    throw explained(error, path, "written");
  }
}

/** Tidies up after a kill in mid-write. The file's own bytes stay as they are. */
export async function clearLeftovers(root: string, path: string): Promise<void> {
  const absolute = await confine(root, path).catch(() => undefined);
  if (!absolute) return;
  for (const folder of ["", ...foldersAbove(path)]) {
    const staged = sideFile(join(root, folder), path, "new");
    if (await lstat(staged).catch(ifAbsent)) await unlink(staged);
  }

  const held = sideFile(dirname(absolute), path, "old");
  const original = await lstat(held).catch(ifAbsent);
  if (!original) return;
  const current = await lstat(absolute).catch(ifAbsent);
  const shared = original.isFile() && original.nlink > 1;
  if (shared && current?.isFile() && current.ino !== original.ino && original.mtimeMs < current.mtimeMs + WRITE_MS) {
    await overwrite(held, await readFile(absolute));
    await rename(held, absolute);
  } else {
    await unlink(held);
  }
}

/** In this order, a save that lands between the two questions is caught by the second. */
async function assertUntouched({ root, path, expected, isUnsaved }: Write): Promise<void> {
  if (isUnsaved(join(root, path))) {
    throw new Error(`${path} has unsaved changes, so nothing was written. Save or revert them first.`);
  }
  const absolute = await confine(root, path);
  const stats = await lstat(absolute, { bigint: true }).catch(ifAbsent);
  const untouched = stats
    ? stats.isFile() &&
      (await hashOfFile(absolute)) === expected &&
      stampOf(await lstat(absolute, { bigint: true })) === stampOf(stats)
    : expected === null;
  if (!untouched) throw changed(path);
}

/** The developer can change the file while a scanner holds it, so each try checks again. */
function ifUntouched(write: Write, act: () => Promise<unknown>): Promise<unknown> {
  return onceReleased(() => assertUntouched(write).then(act));
}

async function remove(write: Write): Promise<void> {
  const { root, path, expected, prune } = write;
  await ifUntouched(write, async () => expected !== null && unlink(join(root, path)));
  await syncFolder(dirname(join(root, path)));
  await pruneFolders(root, path, prune);
}

async function create(write: Write, bytes: Uint8Array): Promise<void> {
  const { root, path, mode } = write;
  const absolute = join(root, path);
  const missing = await missingFolderOf(root, path);
  // Staged in a folder that exists, so that neither a full disk nor a kill while writing leaves a new one.
  const staged = sideFile(dirname(join(root, missing ?? path)), path, "new");
  try {
    await stage(staged, bytes, mode);
    await ifUntouched(write, async () => {
      await mkdir(dirname(absolute), { recursive: true });
      // Unlike a rename, a link never replaces a file that has just appeared. FAT and some shares have no links.
      await link(staged, absolute).catch((error) => {
        if (codeOf(error) === "EEXIST") throw changed(path);
        return rename(staged, absolute);
      });
    });
  } catch (error) {
    await pruneFolders(root, path, missing);
    throw error;
  } finally {
    await discard(staged);
  }
  await syncFolder(dirname(absolute));
}

async function replace(write: Write, bytes: Uint8Array): Promise<void> {
  const absolute = join(write.root, write.path);
  const staged = sideFile(dirname(absolute), write.path, "new");
  const original = await lstat(absolute);
  try {
    const copy = await stage(staged, bytes, original.mode, original);
    if (original.nlink > 1 || copy.uid !== original.uid || copy.gid !== original.gid) {
      await replaceKeepingInode(write, bytes, staged);
    } else {
      await ifUntouched(write, () => rename(staged, absolute));
    }
  } finally {
    await discard(staged);
  }
  await syncFolder(dirname(absolute));
}

/**
 * Hard links, and an owner that we may not assign, belong to the inode, which can only be overwritten in place. The
 * staged copy stands in at the path meanwhile, so the path is never half written.
 */
async function replaceKeepingInode(write: Write, bytes: Uint8Array, staged: string): Promise<void> {
  const absolute = join(write.root, write.path);
  const held = sideFile(dirname(absolute), write.path, "old");
  const earlier = await readFile(absolute);
  await onceReleased(() => link(absolute, held));
  try {
    await ifUntouched(write, () => rename(staged, absolute));
  } catch (error) {
    await discard(held);
    throw error;
  }
  const standIn = stampOf(await lstat(absolute, { bigint: true }));
  const failure = await overwrite(held, bytes).catch((error: unknown) => error);
  if (failure) await overwrite(held, earlier);
  // Whoever saved over the stand-in has the newest bytes, which matter more than the link.
  await onceReleased(async () =>
    stampOf(await lstat(absolute, { bigint: true })) === standIn ? rename(held, absolute) : discard(held),
  );
  if (failure) throw failure;
}

async function stage(staged: string, bytes: Uint8Array, mode?: number, owner?: Stats): Promise<Stats> {
  return synced(await open(staged, "wx", mode === undefined ? 0o666 : 0o600), async (file) => {
    await file.writeFile(bytes);
    // The owner comes first, since changing it clears setuid. Disks without owners or modes refuse both.
    if (owner) await file.chown(owner.uid, owner.gid).catch(() => {});
    if (mode !== undefined) await file.chmod(mode & 0o7777).catch(() => {});
    return file.stat();
  });
}

/** Truncating last keeps the old blocks, so the earlier bytes still fit if the disk fills up. */
async function overwrite(absolute: string, bytes: Uint8Array): Promise<void> {
  return synced(await open(absolute, constants.O_WRONLY | constants.O_NOFOLLOW), async (file) => {
    await file.writeFile(bytes);
    await file.truncate(bytes.length);
  });
}

async function synced<T>(file: FileHandle, change: (file: FileHandle) => Promise<T>): Promise<T> {
  try {
    const result = await change(file);
    await file.sync();
    return result;
  } finally {
    await file.close();
  }
}

async function pruneFolders(root: string, path: string, topmost: string | undefined): Promise<void> {
  const folders = foldersAbove(path);
  if (topmost === undefined || !folders.includes(topmost)) return;
  for (const folder of folders.slice(folders.indexOf(topmost)).reverse()) {
    // `rmdir` refuses a folder that has gained anything else.
    await rmdir(join(root, folder)).catch(() => {});
  }
}

function discard(file: string): Promise<void> {
  return onceReleased(() => rm(file, { force: true })).catch(() => {});
}

/** Named by a hash of the path: recovery can find it, and it fits however long the file's own name is. */
function sideFile(folder: string, path: string, role: "new" | "old"): string {
  return join(folder, `.task-contract-${hashOf(Buffer.from(path)).slice(0, 16)}.${role}`);
}

function changed(path: string): Error {
  return new Error(`${path} has changed since it was read, so nothing was written. Review it as it is now.`);
}
