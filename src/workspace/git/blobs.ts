import { createHash } from "node:crypto";
import { lstat, readlink } from "node:fs/promises";
import { join } from "node:path";
import { limits } from "../../limits.ts";
import { ifAbsent } from "../files/faults.ts";
import { fingerprint } from "../files/snapshot.ts";
import { fewAtOnce } from "./marks.ts";
import { type Git, literal, recordsOf, succeeded } from "./process.ts";

export interface Blob {
  id: string;
  size: number;
  isLink: boolean;
}

export const isDiffable = (blob: Blob) => !blob.isLink && blob.size <= limits.fileBytes;

export async function blobsAt(git: Git, commit: string, paths: string[]): Promise<Map<string, Blob>> {
  const blobs = new Map<string, Blob>();
  // Windows allows a command line of 32 KB.
  for (let from = 0; from < paths.length; from += 100) {
    const tree = await git(["ls-tree", "-z", "--long", commit, "--", ...paths.slice(from, from + 100).map(literal)]);
    for (const record of recordsOf(succeeded(tree))) {
      const [, mode, id, size, path] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(record) ?? [];
      if (id && path) blobs.set(path, { id, size: Number(size), isLink: mode === "120000" });
    }
  }
  return blobs;
}

/** Which of these paths are not on disk as the commit has them. That includes a file which only one side has. */
export async function unlikeCommit(git: Git, workTree: string, commit: string, paths: string[]): Promise<string[]> {
  const blobs = await blobsAt(git, commit, paths);
  const held = await heldOnDisk(git, workTree, blobs);
  const stats = await Promise.all(paths.map((path) => lstat(join(workTree, path)).catch(ifAbsent)));
  return paths.filter((path, at) => (blobs.has(path) ? !held.has(path) : stats[at]?.isDirectory() === false));
}

/** The paths whose file on disk has the same content as its blob. */
export async function heldOnDisk(git: Git, workTree: string, blobs: Map<string, Blob>): Promise<Set<string>> {
  const held = new Set<string>();
  const files: { path: string; blob: Blob; size: number }[] = [];
  await fewAtOnce([...blobs], async ([path, blob]) => {
    const stats = await lstat(join(workTree, path)).catch(ifAbsent);
    if (stats?.isSymbolicLink()) {
      if (blob.isLink && isBlobOf(blob, await readlink(join(workTree, path)))) held.add(path);
    } else if (stats?.isFile()) {
      if (await isPointerTo(blob, workTree, path, stats.size)) held.add(path);
      else files.push({ path, blob, size: stats.size });
    }
  });

  async function compare(some: typeof files, ...options: string[]): Promise<void> {
    if (!some.length) return;
    const input = some.map(({ path }) => `./${path}\n`).join("");
    const output = succeeded(await git(["hash-object", ...options, "--stdin-paths"], input));
    const ids = output.stdout.toString().split("\n");
    for (const [at, { path, blob }] of some.entries()) if (ids[at] === blob.id) held.add(path);
  }
  await compare(files);
  // Under `autocrlf`, git stores a file unconverted if the index has CRLF for it. `hash-object` converts it regardless.
  const maybeRaw = files.filter(({ path, blob, size }) => !held.has(path) && size === blob.size);
  await compare(maybeRaw, "--no-filters");
  return held;
}

/** Git LFS stores a file's SHA-256 and size in its place, so the two can be compared without running its filter. */
async function isPointerTo(blob: Blob, workTree: string, path: string, size: number): Promise<boolean> {
  const pointer = (hash: string) => `version https://git-lfs.github.com/spec/v1\noid sha256:${hash}\nsize ${size}\n`;
  if (blob.size !== pointer("0".repeat(64)).length) return false;
  return isBlobOf(blob, pointer((await fingerprint(workTree, path)) ?? ""));
}

export function isBlobOf({ id }: { id: string }, content: string | Buffer): boolean {
  const hash = createHash(id.length === 40 ? "sha1" : "sha256");
  return (
    hash
      .update(`blob ${Buffer.byteLength(content)}\0`)
      .update(content)
      .digest("hex") === id
  );
}
