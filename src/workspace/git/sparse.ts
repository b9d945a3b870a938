import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { inertGitIn, literal, recordsOf } from "./process.ts";
import { gitFolderOf, workTreeOf } from "./repository.ts";

/** Throws if one of these absent paths is a tracked file that a sparse checkout leaves out. A commit would replace it. */
export async function requireCheckedOut(root: string, paths: string[]): Promise<void> {
  if (!paths.length || !(await isSparse((await workTreeOf(root)) ?? root))) return;
  const git = await inertGitIn(root);
  const listed = recordsOf(await git(["ls-files", "-z", "-t", "--", ...paths.map(literal)]));
  const skipped = listed.find((record) => record.startsWith("S "))?.slice(2);
  if (skipped)
    throw new Error(`${skipped} exists in git, outside your sparse checkout. Check it out, or choose another path.`);
}

/** Leaves out the paths that a sparse checkout does not have. They can be most of a repository, so folders are asked first. */
export async function withoutSparse(workTree: string, paths: string[]): Promise<string[]> {
  if (!paths.length || !(await isSparse(workTree))) return paths;
  const exists = (path: string) => existsSync(join(workTree, path));
  const folders = new Set([...new Set(paths.map(posix.dirname))].filter(exists));
  return paths.filter((path) => folders.has(posix.dirname(path)) && exists(path));
}

async function isSparse(workTree: string): Promise<boolean> {
  const gitFolder = await gitFolderOf(workTree);
  return gitFolder !== undefined && existsSync(join(gitFolder, "info/sparse-checkout"));
}
