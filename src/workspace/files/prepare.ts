import { constants } from "node:fs";
import { link, lstat, mkdir, open, rename, symlink, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ApprovedPath } from "../../contract/revision.ts";
import { onceReleased } from "../../disk-writes.ts";
import { createLike } from "./access.ts";
import { explained, ifAbsent } from "./faults.ts";
import { linkAt, linkIn } from "./links.ts";
import { confine, entryAt, foldersAbove, parentOf } from "./paths.ts";
import { discard, finishOverwrite, overwriteInPlace, sideFile, synced } from "./side-files.ts";
import { assertWithinLimit, assertWritable, hashOfFile, missingFolderOf, stampOf } from "./snapshot.ts";

/** Takes one path from one state to another. A state is the hash of a file's bytes, a link's mark, or null for absent. */
export interface Change {
  path: ApprovedPath;
  /** The path must still be in this state. */
  from: string | null;
  to: string | null;
  /** Files with the access that the path had, and is to have. Without one, an edited file keeps what it has on the disk. */
  fromLike?: string;
  toLike?: string;
  /** The modes that count where there is no file to go by. */
  fromMode?: number;
  toMode?: number;
  /** Another file takes the path, so the mode and the hard links of the file that is there now do not carry over. */
  isMove?: boolean;
  /** After a deletion, the folders that are left empty are removed, up to and including this one. */
  prune?: string;
  /** Those folders are the developer's, so one with access rules of its own stays. */
  isVacating?: boolean;
}

export interface Writer {
  root: string;
  bytesOf(hash: string): Promise<Uint8Array | null>;
  isUnsaved(absolutePath: string): boolean;
}

export interface Prepared {
  /** Changes the path in one step, so at every instant it holds all of the old bytes or all of the new. */
  land(): Promise<void>;
  discard(): Promise<void>;
}

/**
 * Writes and syncs the new bytes under another name, and changes nothing else. A change that goes "back" is prepared
 * before the change that it takes back has landed. Libraries for atomic writes would split hard links, and have no
 * last check just before their rename.
 */
export async function prepare(writer: Writer, change: Change, role: "new" | "back"): Promise<Prepared> {
  const { root } = writer;
  const { path, from, to } = change;
  const explain = (error: unknown) => Promise.reject(explained(error, path, "written"));
  const absolute = join(await confine(root, parentOf(path)), path.slice(path.lastIndexOf("/") + 1));
  // The developer can change the file while a scanner holds it, so each try checks again.
  const ifUntouched = (act: () => Promise<unknown>) => onceReleased(() => assertUntouched(writer, change).then(act));
  if (role === "new") {
    if (linkIn(from) === undefined) await assertWritable(root, path);
    await assertUntouched(writer, change).catch(explain);
  }
  if (to === null) {
    const remove = async () => from !== null && unlink(absolute);
    return { land: () => ifUntouched(remove).then(() => {}, explain), discard: async () => {} };
  }

  // In a folder that exists, so that neither a full disk nor a kill leaves a new one.
  const side = sideFile(dirname(join(root, (await missingFolderOf(root, path)) ?? path)), path, role);
  const present = await entryAt(absolute);
  const edited = present?.isFile() && from !== null && !change.isMove ? present : undefined;
  const target = linkIn(to);
  const bytes = (await writer.bytesOf(to)) ?? new Uint8Array();
  assertWithinLimit(path, bytes.length);
  const given = role === "new" && change.toLike && (await entryAt(change.toLike))?.isFile() ? change.toLike : undefined;
  const like = given ?? (edited || (role === "back" && present?.isFile()) ? absolute : undefined);
  const isAlike = await (target === undefined
    ? writeSide(side, bytes, like, change.toMode)
    : symlink(target, side)
  ).catch((error) => discard(side).then(() => explain(error)));
  const takePlace = () => ifUntouched(() => rename(side, absolute));

  async function create(): Promise<void> {
    await mkdir(dirname(absolute), { recursive: true });
    // Unlike a rename, a link never replaces a file that has just appeared. FAT and some shares have no links.
    await (target === undefined ? link(side, absolute) : symlink(target, absolute)).catch(async () => {
      if (await lstat(absolute).catch(ifAbsent)) throw changed(path);
      await rename(side, absolute);
    });
  }
  async function land(): Promise<unknown> {
    if (from === null) return ifUntouched(create);
    const needsInode = edited && target === undefined && (edited.nlink > 1 || (!isAlike && !given));
    return needsInode ? overwriteInPlace(absolute, path, bytes, side, takePlace) : takePlace();
  }
  return { land: () => land().then(() => {}, explain), discard: () => discard(side) };
}

/** Tidies up after a kill in mid-write. The file's own bytes stay as they are. */
export async function clearLeftovers(root: string, path: string): Promise<void> {
  if (!(await confine(root, parentOf(path)).catch(() => undefined))) return;
  for (const folder of ["", ...foldersAbove(path)])
    for (const role of ["new", "back"] as const) await discard(sideFile(join(root, folder), path, role));
  await finishOverwrite(join(root, path), path);
}

/** In this order, a save that lands between the two questions is caught by the second. */
async function assertUntouched({ root, isUnsaved }: Writer, { path, from }: Change): Promise<void> {
  if (linkIn(from) !== undefined) {
    if ((await linkAt(root, path)) !== from) throw changed(path);
    return;
  }
  if (isUnsaved(join(root, path))) {
    throw new Error(`${path} has unsaved changes, so nothing was written. Save or revert them first.`);
  }
  const absolute = await confine(root, path);
  const stamp = async () => stampOf(await lstat(absolute, { bigint: true }));
  const stats = await entryAt(absolute);
  const before = stats?.isFile() && (await stamp());
  const untouched = stats ? before && (await hashOfFile(absolute)) === from && (await stamp()) === before : !from;
  if (!untouched) throw changed(path);
}

/** The access is set before the first byte is written. Resolves to whether it is exactly that of `like`. */
async function writeSide(side: string, bytes: Uint8Array, like?: string, mode?: number): Promise<boolean> {
  const isAlike = like !== undefined && (await createLike(like, side));
  const flags = like ? constants.O_WRONLY | constants.O_NOFOLLOW : "wx";
  await synced(await open(side, flags, mode === undefined ? 0o666 : 0o600), async (file) => {
    const wanted = like ? (await file.stat()).mode : mode;
    if (like) await file.truncate();
    await file.writeFile(bytes);
    // Writing clears setuid. Disks without modes refuse this.
    if (wanted !== undefined) await file.chmod(wanted & 0o7777).catch(() => {});
  });
  return isAlike;
}

function changed(path: string): Error {
  return new Error(`${path} has changed since it was read, so nothing was written. Review it as it is now.`);
}
