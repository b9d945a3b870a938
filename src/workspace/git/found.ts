import { attemptFolder, isRunning } from "./attempt.ts";
import { unlikeCommit } from "./blobs.ts";
import { type Commit, described } from "./commit.ts";
import { isSame } from "./entries.ts";
import { preview, type TaskChange } from "./plan.ts";
import { type Git, inertGitIn, lineOf, literal, recordsOf, succeeded } from "./process.ts";
import { spelling, workTreeOf } from "./repository.ts";

/** The last commit after `base` that touched the task's files, if HEAD holds all of the task's change. */
export async function findCommit(change: TaskChange, key: string, base: string | null): Promise<Commit | undefined> {
  const [workTree, folder] = await Promise.all([workTreeOf(change.root), attemptFolder(change.root, key)]);
  // While our own commit is in its post-commit hook, it may yet be taken back.
  if (!workTree || !folder || !change.writes.size || (await isRunning(folder))) return undefined;
  const { fromTop, fromRoot } = spelling(workTree, change.root);
  const git = await inertGitIn(workTree);
  const own = [...change.writes.keys()].map(fromTop);
  const sha = lineOf(await git(["rev-list", "-1", base ? `${base}..HEAD` : "HEAD", "--", ...own.map(literal)]));
  if (!sha) return undefined;
  const [files, unlike] = await Promise.all([
    preview(workTree, change, false),
    unlikeCommit(git, workTree, "HEAD", own),
  ]);
  const held = files.filter(({ ask, flag, head, committed }) => !ask && !flag && isSame(head, committed));
  if (!unlike.every((path) => held.some((file) => file.path === path))) return undefined;
  return described(sha, files, await othersIn(git, sha, own), fromRoot);
}

async function othersIn(git: Git, sha: string, own: string[]): Promise<string[]> {
  const options = ["-r", "-z", "--root", "--name-only", "--no-commit-id", "--no-renames"];
  return recordsOf(succeeded(await git(["diff-tree", ...options, sha]))).filter((path) => !own.includes(path));
}
