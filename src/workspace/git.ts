import { lstat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ifAbsent } from "./faults.ts";
import { type Git, gitIn, inertGitIn, lineOf, literal, statusOf, succeeded } from "./git-process.ts";
import { gitFolderOf, workTreeOf } from "./repository.ts";

const UNFINISHED = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};

/**
 * Commits these files as they are on disk, and returns the commit's id. Whatever else is staged or modified stays so.
 * Files that git ignores are left out.
 */
export async function commitFiles(
  root: string,
  paths: string[],
  message: string,
  signal: AbortSignal,
): Promise<string> {
  if (!message.trim()) throw new Error("The commit message is empty. Write one, then commit again.");
  const git = gitIn(root);
  await assertReady(git, root, paths);
  const changes = paths.length ? await statusOf(git, paths.map(literal)) : [];
  if (changes.length === 0) {
    throw new Error("There is nothing to commit: the task's files match the last commit, or git ignores them.");
  }

  const fromTop = ({ path }: { path: string }) => `:(top,literal)${path}`;
  const untracked = changes.filter((change) => change.untracked).map(fromTop);
  const head = async () => lineOf(await git(["rev-parse", "--quiet", "--verify", "HEAD"]));
  const earlier = await head();
  // `commit --only` takes only paths that the index knows.
  if (untracked.length) succeeded(await git(["add", "--intent-to-add", "--", ...untracked]));
  const options = ["--quiet", "--only", "--cleanup=whitespace", "--file=-"];
  const result = await gitIn(root, signal)(["commit", ...options, "--", ...changes.map(fromTop)], message);
  const commit = await head();
  // A stop during a post-commit hook comes too late to prevent the commit.
  if (commit && commit !== earlier && (result.ok || signal.aborted)) return commit;

  if (untracked.length) await git(["rm", "--quiet", "--cached", "--force", "--ignore-unmatch", "--", ...untracked]);
  if (signal.aborted) throw new Error("The commit was stopped. Nothing was committed.");
  const report = result.stderr || result.stdout.toString().slice(-3000).trim() || "(no output)";
  throw new Error(`Git or one of its hooks refused the commit. Mend what it reports, then commit again:\n${report}`);
}

/** Whether the file holds work that HEAD lacks. */
export async function isUncommitted(root: string, path: string): Promise<boolean> {
  try {
    const workTree = await workTreeOf(dirname(join(root, path)));
    if (!workTree) return false;
    return (await statusOf(await inertGitIn(workTree), [literal(join(root, path))])).length > 0;
  } catch {
    return false;
  }
}

async function assertReady(git: Git, root: string, paths: string[]): Promise<void> {
  const workTree = await workTreeOf(root);
  const gitFolder = workTree && (await gitFolderOf(workTree));
  if (!gitFolder) throw new Error('This folder is not in a git repository. Run "git init" there to commit.');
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
}
