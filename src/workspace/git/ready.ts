import { existsSync } from "node:fs";
import { lstat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ifAbsent } from "../files/faults.ts";
import { gitIn, succeeded } from "./process.ts";
import { gitFolderOf, workTreeOf } from "./repository.ts";

const UNFINISHED = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};

/** Returns the work tree, or throws if these files cannot be committed now. */
export async function assertReady(root: string, paths: string[]): Promise<string> {
  const git = gitIn(root);
  const workTree = await workTreeOf(root);
  const gitFolder = workTree && (await gitFolderOf(workTree));
  if (!workTree || !gitFolder)
    throw new Error('This folder is not in a git repository. Run "git init" there to commit.');
  for (const path of paths) {
    if ((await workTreeOf(dirname(join(root, path)))) === workTree) continue;
    throw new Error(`${path} belongs to a submodule or a nested repository. Commit this task from Source Control.`);
  }
  for (const [name, operation] of Object.entries(UNFINISHED)) {
    if (!(await lstat(join(gitFolder, name)).catch(ifAbsent))) continue;
    throw new Error(`A git ${operation} is in progress. Finish or abort it, then commit again.`);
  }
  succeeded(await git(["rev-parse", "--git-dir"]));
  if (!(await git(["var", "GIT_AUTHOR_IDENT"])).ok) {
    throw new Error(
      'Git does not know who you are. Set "user.name" and "user.email" with git config, then commit again.',
    );
  }
  if (existsSync(join(gitFolder, "index.lock"))) {
    throw new Error(
      "Another git process is at work here, or has left its index.lock behind. Let it end, then commit again.",
    );
  }
  return workTree;
}
