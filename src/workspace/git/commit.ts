import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, lstat, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ifAbsent } from "../files/faults.ts";
import { blobsAt, unlikeCommit } from "./blobs.ts";
import { type Git, gitIn, inertGitIn, lineOf, literal, recordsOf, succeeded } from "./process.ts";
import { changedBetween, headOf, statusOf } from "./queries.ts";
import { gitFolderOf, spelling, workTreeOf } from "./repository.ts";

export interface Commit {
  sha: string;
  differences: Difference[];
}

/** A way in which the commit is not just the given files as they were on disk. */
interface Difference {
  path: string;
  kind: "changed by a hook" | "left out" | "not the task's";
}

const UNFINISHED = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};

/**
 * Commits from a temporary index, and updates the real index only if that worked. Both steps run in one process,
 * which carries on if the editor closes during a slow hook.
 */
const COMMIT_AND_RESET = `alias.task-contract=!f() {
  GIT_INDEX_FILE="$TASK_CONTRACT_INDEX" git commit --quiet --cleanup=whitespace --file=-
  status=$?
  test $status = 0 && git reset --quiet -- "$@"
  rm -f "$TASK_CONTRACT_INDEX"
  return $status
}; f`;

/** Commits these files as they are on disk. Whatever else is staged or modified stays so. Ignored files are left out. */
export async function commitFiles(
  root: string,
  paths: string[],
  message: string,
  signal: AbortSignal,
): Promise<Commit> {
  if (!message.trim()) throw new Error("The commit message is empty. Write one, then commit again.");
  const { workTree, gitFolder } = await assertReady(root, paths);
  const git = gitIn(workTree);
  const { fromTop, fromRoot } = spelling(workTree, root);
  const own = paths.map(fromTop);
  const staged = await dirtyAmong(git, own);
  if (staged.length === 0) {
    throw new Error("There is nothing to commit: the task's files match the last commit, or git ignores them.");
  }

  const earlier = await headOf(git);
  const index = join(gitFolder, `task-contract-${randomUUID()}`);
  try {
    // With a copy of the index, hooks need not read every file again. Git uses its timestamp to tell stale entries.
    await cp(join(gitFolder, "index"), index, { preserveTimestamps: true }).catch(ifAbsent);
    const apart = gitIn(workTree, undefined, { GIT_INDEX_FILE: index });
    succeeded(await apart(["read-tree", ...(earlier ? ["--reset", earlier] : ["--empty"])]));
    succeeded(await apart(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], staged.join("\0")));
    // This is what the commit will hold unless a hook steps in, with line endings and filters as git applies them.
    const tree = lineOf(succeeded(await apart(["write-tree"]))) ?? "";
    const unstaged = own.filter((path) => !staged.includes(path));
    const leftOut = await unlikeCommit(git, workTree, tree, unstaged);
    const committing = gitIn(workTree, signal, { TASK_CONTRACT_INDEX: index });
    const result = await committing(["-c", COMMIT_AND_RESET, "task-contract", ...staged.map(literal)], message);
    const sha = await headOf(git);
    // A stop during a post-commit hook comes too late to prevent the commit.
    if (!sha || sha === earlier || !(result.ok || signal.aborted)) {
      if (signal.aborted) throw new Error("The commit was stopped. Nothing was committed.");
      const report = result.stderr || result.stdout.toString().slice(-3000).trim() || "(no output)";
      throw new Error(
        `Git or one of its hooks refused the commit. Mend what it reports, then commit again:\n${report}`,
      );
    }

    const byHooks = await changedBetween(git, tree, sha);
    await resetIndex(git, [...staged, ...byHooks]);
    const kinds = new Map<string, Difference["kind"]>(leftOut.map((path) => [path, "left out"]));
    for (const path of byHooks) kinds.set(path, own.includes(path) ? "changed by a hook" : "not the task's");
    return { sha, differences: [...kinds].map(([path, kind]) => ({ path: fromRoot(path), kind })) };
  } finally {
    await rm(index, { force: true });
  }
}

/**
 * The last commit after `base` that touched these files, if HEAD has them all as they are on disk. Set `mayLag` if we
 * may have made that commit and been killed before updating the index. The index is then brought up to date.
 */
export async function findCommit(
  root: string,
  paths: string[],
  base: string | null,
  mayLag: boolean,
): Promise<Commit | undefined> {
  const workTree = await workTreeOf(root);
  if (!workTree || !paths.length) return undefined;
  const git = await inertGitIn(workTree);
  const { fromTop, fromRoot } = spelling(workTree, root);
  const own = paths.map(fromTop);
  const sha = lineOf(await git(["rev-list", "-1", base ? `${base}..HEAD` : "HEAD", "--", ...own.map(literal)]));
  if (!sha) return undefined;
  const [dirty, unlike, blobs] = await Promise.all([
    dirtyAmong(git, own),
    unlikeCommit(git, workTree, "HEAD", own),
    blobsAt(git, "HEAD", own),
  ]);
  if (dirty.some((path) => unlike.includes(path))) return undefined;
  if (mayLag && dirty.length) await resetIndex(git, dirty);
  const differences: Difference[] = [
    ...unlike.filter((path) => !blobs.has(path)).map((path) => ({ path, kind: "left out" as const })),
    ...(await othersIn(git, sha, own)).map((path) => ({ path, kind: "not the task's" as const })),
  ];
  return { sha, differences: differences.map(({ path, kind }) => ({ path: fromRoot(path), kind })) };
}

/** Which of these files the new commit does not hold as they are on disk. Filters run, as they did for the commit. */
export async function leftUncommitted(root: string, sha: string, paths: string[]): Promise<string[]> {
  const workTree = (await workTreeOf(root)) ?? root;
  const { fromTop, fromRoot } = spelling(workTree, root);
  return (await unlikeCommit(gitIn(workTree), workTree, sha, paths.map(fromTop))).map(fromRoot);
}

/** Keeps exact matches only: for a path that has become a folder, git also lists every file inside it. */
async function dirtyAmong(git: Git, paths: string[]): Promise<string[]> {
  const status = paths.length ? await statusOf(git, paths.map(literal)) : [];
  return paths.filter((path) => status.some((entry) => entry.path === path));
}

async function othersIn(git: Git, sha: string, own: string[]): Promise<string[]> {
  const options = ["-r", "-z", "--root", "--name-only", "--no-commit-id", "--no-renames"];
  return recordsOf(succeeded(await git(["diff-tree", ...options, sha]))).filter((path) => !own.includes(path));
}

async function resetIndex(git: Git, paths: string[]): Promise<void> {
  succeeded(
    await git(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], paths.map(literal).join("\0")),
  );
}

async function assertReady(root: string, paths: string[]): Promise<{ workTree: string; gitFolder: string }> {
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
  return { workTree, gitFolder };
}
