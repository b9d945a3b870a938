import { createHash } from "node:crypto";
import { type BigIntStats, constants, lstatSync, realpathSync, type Stats } from "node:fs";
import { access, type FileHandle, lstat, open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { explained, ifAbsent } from "./faults.ts";
import { linkAt } from "./links.ts";
import { confine, entryAt, foldersAbove, isSpelledOtherwise } from "./paths.ts";

export interface Snapshot {
  /** SHA-256 in hex, or null for an absent file. */
  hash: string | null;
  bytes: Uint8Array | null;
  mode?: number;
  /** The topmost folder above an absent file that does not exist either. */
  missingDirectory?: string;
}

/** A younger file may change again without changing its stamp. Some file systems keep only whole seconds, or pairs. */
const racyMs = ({ mtimeNs }: BigIntStats) => (mtimeNs % 1_000_000_000n ? 100 : 2000);
const CACHED_FILES = 20_000;
const known = new Map<string, { stamp: string; hash: string }>();

export async function snapshot(root: string, path: string): Promise<Snapshot> {
  const file = await readProjectFile(root, path);
  if (file) return { hash: hashOf(file.bytes), ...file };
  const missingDirectory = await missingFolderOf(root, path);
  return { hash: null, bytes: null, ...(missingDirectory && { missingDirectory }) };
}

export async function readProjectFile(
  root: string,
  path: string,
): Promise<{ bytes: Uint8Array; mode: number } | undefined> {
  try {
    const absolute = await confine(root, path);
    const stats = await entryAt(absolute);
    if (!stats) return undefined;
    assertOrdinary(path, stats);
    assertWithinLimit(path, stats.size);
    return { bytes: await withFile(absolute, (file) => file.readFile()), mode: stats.mode & 0o7777 };
  } catch (error) {
    throw explained(error, path, "read");
  }
}

/** The hash of a snapshot, without holding the bytes. What has no hash gets a word that is not hex. */
export async function fingerprint(root: string, path: string): Promise<string | null> {
  const remembered = knownHashOf(join(root, path));
  if (remembered) return remembered;
  try {
    const absolute = await confine(root, path).catch((error) => {
      if (error.cause && codeOf(error.cause) !== "ELOOP") throw error;
    });
    if (!absolute) return (await linkAt(root, path)) ?? "link";
    const now = Date.now();
    const stats = await lstat(absolute, { bigint: true }).catch(ifAbsent);
    if (!stats || (await isSpelledOtherwise(absolute))) return null;
    if (!stats.isFile()) return stats.isDirectory() ? "directory" : "special";
    const stamp = stampOf(stats);
    const hash = await hashOfFile(absolute);
    if (known.size >= CACHED_FILES) known.clear();
    if (now - Math.max(Number(stats.ctimeMs), Number(stats.mtimeMs)) > racyMs(stats))
      known.set(absolute, { stamp, hash });
    return hash;
  } catch {
    return "unreadable";
  }
}

export async function fingerprints(root: string, paths: string[]): Promise<Map<string, string | null>> {
  return new Map(await Promise.all(paths.map(async (path) => [path, await fingerprint(root, path)] as const)));
}

/**
 * Every turn asks for every file of the task, so one that is unchanged and still in its place is not confined again.
 * Through the thread pool, these two calls would cost several times as much.
 */
function knownHashOf(absolute: string): string | undefined {
  const cached = known.get(absolute);
  try {
    return cached && stampAt(absolute) === cached.stamp && realpathSync.native(absolute) === absolute
      ? cached.hash
      : undefined;
  } catch {
    return undefined;
  }
}

export function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** In pieces, since files far over the size limit are fingerprinted too. */
export function hashOfFile(absolute: string): Promise<string> {
  return withFile(absolute, async (file) => {
    const hash = createHash("sha256");
    const buffer = Buffer.allocUnsafe(1 << 17);
    for (;;) {
      const { bytesRead } = await file.read(buffer);
      if (bytesRead === 0) return hash.digest("hex");
      hash.update(buffer.subarray(0, bytesRead));
    }
  });
}

export async function assertWritable(root: string, path: string): Promise<void> {
  try {
    const absolute = await confine(root, path);
    const stats = await lstat(absolute).catch(ifAbsent);
    if (stats) {
      assertOrdinary(path, stats);
      // `access` lets root through, so the mode is asked as well.
      const bits = stats.uid === process.getuid?.() ? 0o200 : 0o222;
      if (!(stats.mode & bits)) throw new Error(`${path} is read-only. Make it writable, then try again.`);
      await access(absolute, constants.W_OK);
    }
    const folder = dirname(join(root, (await missingFolderOf(root, path)) ?? path));
    await access(join(folder, "/"), constants.W_OK);
  } catch (error) {
    throw explained(error, path, "written");
  }
}

/** Whether what is at a path could be stored and put back: nothing, a link, or a file within the limit. */
export async function isStorable(root: string, path: string): Promise<boolean> {
  const stats = await lstat(join(root, path)).catch(ifAbsent);
  return !stats || stats.isSymbolicLink() || (stats.isFile() && stats.size <= limits.fileBytes);
}

export function assertWithinLimit(path: string, size: number): void {
  if (size <= limits.fileBytes) return;
  throw new Error(`${path} is over the limit of ${limits.fileBytes / 1024 / 1024} MB. Work on it by other means.`);
}

export function stampOf(stats: BigIntStats): string {
  return `${stats.dev}:${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`;
}

export function stampAt(absolute: string): string {
  const stats = lstatSync(absolute, { bigint: true, throwIfNoEntry: false });
  return stats ? stampOf(stats) : "absent";
}

export async function missingFolderOf(root: string, path: string): Promise<string | undefined> {
  for (const folder of foldersAbove(path)) {
    const stats = await lstat(join(root, folder)).catch(ifAbsent);
    if (!stats) return folder;
    if (!stats.isDirectory()) throw new Error(`${folder} is a file, so it cannot hold ${path}. Correct the path.`);
  }
  return undefined;
}

function assertOrdinary(path: string, stats: Stats): void {
  if (stats.isDirectory()) throw new Error(`${path || "."} is a directory. Name a file in it.`);
  if (!stats.isFile()) throw new Error(`${path} is not an ordinary file. Choose another one.`);
}

/** The flags hold if the file became a link or a pipe since it was examined. Windows has neither flag. */
async function withFile<T>(absolute: string, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(absolute, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  return use(file).finally(() => file.close());
}
