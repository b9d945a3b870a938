import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { ifAbsent } from "../files/faults.ts";
import { type Git, lineOf, literal, recordsOf, succeeded } from "./process.ts";

export interface Blob {
  id: string;
  size: number;
  isLink: boolean;
}

/** Undefined before the first commit. */
export async function headOf(git: Git): Promise<string | undefined> {
  return lineOf(await git(["rev-parse", "--quiet", "--verify", "HEAD"]));
}

/** What differs from HEAD or is untracked, relative to the work tree. A nested repository ends in a slash. */
export async function statusOf(git: Git, pathspecs: string[], withIgnored = false) {
  const options = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  if (withIgnored) options.push("--ignored=matching");
  return recordsOf(succeeded(await git(["status", ...options, "--", ...pathspecs]))).map((record) => ({
    path: record.slice(3),
    untracked: record.startsWith("??"),
    ignored: record.startsWith("!!"),
  }));
}

/** The tracked files that an ignore rule matches, relative to git's folder. */
export async function trackedDespiteRules(git: Git): Promise<string[]> {
  return recordsOf(succeeded(await git(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"])));
}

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

/** The id that git would give each of these that is a file. `prefix` leads from the top of the work tree to `root`. */
export async function idsOnDisk(git: Git, root: string, paths: string[], prefix = "") {
  const stats = await Promise.all(paths.map((path) => lstat(join(root, path)).catch(ifAbsent)));
  const files = paths.filter((_, index) => stats[index]?.isFile());
  const input = files.map((path) => `./${prefix}${path}\n`).join("");
  const ids = input && succeeded(await git(["hash-object", "--stdin-paths"], input)).stdout.toString();
  const lines = ids.split("\n");
  return new Map(files.map((path, index) => [path, lines[index]]));
}
