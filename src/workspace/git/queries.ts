import { filtersIn, type Git, lineOf, recordsOf, succeeded } from "./process.ts";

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

/** The files that differ between two commits or trees. If one side is absent, that is every file of the other. */
export async function changedBetween(git: Git, from: string | undefined, to: string | undefined): Promise<string[]> {
  if (from === to) return [];
  const sides = [from ?? [], to ?? []].flat();
  const command = from && to ? ["diff-tree", "--no-renames"] : ["ls-tree"];
  return recordsOf(succeeded(await git([...command, "-r", "-z", "--name-only", ...sides])));
}

/**
 * The tracked paths that `git status` is silent about. The index is asked for submodules, since `.gitmodules` lacks a
 * repository that was added with `git add`. `flagged` files are `assume-unchanged` or `skip-worktree`.
 */
export async function unreportedBy(git: Git): Promise<{ submodules: string[]; flagged: string[] }> {
  const entries = `\0${succeeded(await git(["ls-files", "-z", "-v", "--stage"])).stdout}`;
  const pathsOf = (entry: RegExp) => [...entries.matchAll(entry)].flatMap(([, path]) => path ?? []);
  return {
    submodules: pathsOf(/\0. 160000 [^\t]+\t([^\0]+)/g),
    flagged: pathsOf(/\0[a-zS] 1[02]0\d+ [^\t]+\t([^\0]+)/g),
  };
}

/** The tracked files that pass through a filter program on their way into git. */
export async function filteredFiles(git: Git, workTree: string): Promise<string[]> {
  if (!(await filtersIn(workTree)).length) return [];
  const unfiltered = [":(exclude,attr:!filter)", ":(exclude,attr:-filter)"];
  return recordsOf(succeeded(await git(["ls-files", "-z", "--", ...unfiltered])));
}
