import { existsSync } from "node:fs";
import { join } from "node:path";
import { inertGitIn, literal, recordsOf } from "./process.ts";
import { gitFolderOf, workTreeOf } from "./repository.ts";

/** Throws if one of these absent paths is a tracked file that a sparse checkout leaves out. A commit would replace it. */
export async function requireCheckedOut(root: string, paths: string[]): Promise<void> {
  const gitFolder = paths.length ? await gitFolderOf((await workTreeOf(root)) ?? root) : undefined;
  if (!gitFolder || !existsSync(join(gitFolder, "info/sparse-checkout"))) return;
  const git = await inertGitIn(root);
  const listed = recordsOf(await git(["ls-files", "-z", "-t", "--", ...paths.map(literal)]));
  const skipped = listed.find((record) => record.startsWith("S "))?.slice(2);
  if (skipped)
    throw new Error(`${skipped} exists in git, outside your sparse checkout. Check it out, or choose another path.`);
}
