import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { lastChars } from "../../text/cutting.ts";
import { plainOutput } from "../programs/command.ts";
import { type Attempt, attemptFolder, discard, isRunning, prepare, run, stagedId, storedAttempt } from "./attempt.ts";
import { unlikeCommit } from "./blobs.ts";
import { type Conclusion, conclude } from "./conclude.ts";
import { type Flag, isSame } from "./entries.ts";
import { type LeftOut, leavesWorkOut, type PlannedFile, plan, type TaskChange } from "./plan.ts";
import { gitIn } from "./process.ts";
import { headOf } from "./queries.ts";
import { assertReady } from "./ready.ts";
import { spelling, workTreeOf } from "./repository.ts";

export interface Commit {
  sha: string;
  differences: Difference[];
  /** The task's files in which the developer's own work stays uncommitted. */
  ownWork: string[];
}

/** Nothing was committed, because the developer must first decide about the other changes in these files. */
export interface Question {
  asks: { path: string; why: NonNullable<LeftOut["ask"]> }[];
}

/** A way in which the commit is not just the task's change. */
interface Difference {
  path: string;
  kind: "changed by a hook" | "left out" | `left out, marked ${Flag}` | "not the task's";
}

/**
 * Commits the task's writes, laid over HEAD. All else that is staged or modified stays so, in the same files too.
 * `key` names this commit, so that `recoverCommit` can finish it after a crash.
 */
export async function commitChange(
  change: TaskChange,
  key: string,
  message: string,
  signal: AbortSignal,
): Promise<Commit | Question> {
  if (!message.trim()) throw new Error("The commit message is empty. Write one, then commit again.");
  const workTree = await assertReady(change.root, [...change.writes.keys()]);
  const { fromTop, fromRoot } = spelling(workTree, change.root);
  const [git, folder = ""] = [gitIn(workTree), await attemptFolder(workTree, key)];
  const recovered = await recoverCommit(change.root, key);
  if (recovered && "sha" in recovered) return recovered;

  let attempt: Attempt | undefined;
  await mkdir(folder, { mode: 0o700 });
  try {
    const [earlier, staged] = await Promise.all([headOf(git), stagedId(git)]);
    const apart = gitIn(workTree, undefined, { GIT_INDEX_FILE: join(folder, "plan") });
    const files = await plan(git, apart, workTree, earlier, change);
    const asks = files.flatMap(({ path, ask }) => (ask ? { path: fromRoot(path), why: ask } : []));
    if (asks.length) return { asks };
    if (files.every(({ head, committed }) => isSame(head, committed))) throw new Error(whyNothing(files, fromRoot));
    const { whole, isExact } = change;
    attempt = await prepare(workTree, folder, { earlier, files, whole: whole.map(fromTop), isExact });
    const output = await run(gitIn(workTree, signal), folder, attempt, staged, message);
    const outcome = outcomeOf(attempt, await conclude(workTree, folder, attempt, false), fromRoot);
    if (outcome) return outcome;
    if (signal.aborted) throw new Error("The commit was stopped. Nothing was committed.");
    const report = lastChars(plainOutput(output).trim(), 3000) || "(no output)";
    throw new Error(`Git or one of its hooks refused the commit. Mend what it reports, then commit again:\n${report}`);
  } finally {
    if (!attempt) await discard(folder);
  }
}

/** Finishes a commit that was still running when its window closed. Returns undefined if no commit was made. */
export async function recoverCommit(root: string, key: string): Promise<Commit | Question | undefined> {
  const [workTree, folder] = await Promise.all([workTreeOf(root), attemptFolder(root, key)]);
  if (!workTree || !folder) return undefined;
  if (await isRunning(folder))
    throw new Error(`The hooks of your last commit are still running. Let them end. If they have, delete ${folder}`);
  const attempt = await storedAttempt(folder);
  if (!attempt) return discard(folder).then(() => undefined);
  return outcomeOf(attempt, await conclude(workTree, folder, attempt, true), spelling(workTree, root).fromRoot);
}

/** Which of these files the new commit does not hold as they are on disk. Filters run, as they did for the commit. */
export async function leftUncommitted(root: string, sha: string, paths: string[]): Promise<string[]> {
  const workTree = (await workTreeOf(root)) ?? root;
  const { fromTop, fromRoot } = spelling(workTree, root);
  return (await unlikeCommit(gitIn(workTree), workTree, sha, paths.map(fromTop))).map(fromRoot);
}

type Respell = (path: string) => string;

function outcomeOf({ files }: Attempt, conclusion: Conclusion, fromRoot: Respell) {
  const { sha, byHooks, swept, isTakenBack, trouble } = conclusion;
  if (trouble) throw new Error(trouble);
  const [paths, why] = swept.length ? [swept, "hook" as const] : [byHooks, "unseen" as const];
  if (isTakenBack) return { asks: paths.map((path) => ({ path: fromRoot(path), why })) };
  return sha ? described(sha, files, byHooks, fromRoot) : undefined;
}

/** `besides` lists the files whose committed content differs from the plan. */
export function described(sha: string, files: PlannedFile[], besides: string[], fromRoot: Respell): Commit {
  const kinds = new Map<string, Difference["kind"]>();
  for (const { path, flag, isIgnored } of files)
    if (flag || isIgnored) kinds.set(path, flag ? `left out, marked ${flag}` : "left out");
  for (const path of besides)
    kinds.set(path, files.some((file) => file.path === path) ? "changed by a hook" : "not the task's");
  return {
    sha,
    differences: [...kinds].map(([path, kind]) => ({ path: fromRoot(path), kind })),
    ownWork: files.filter((file) => leavesWorkOut(file) && !file.flag).map(({ path }) => fromRoot(path)),
  };
}

function whyNothing(files: PlannedFile[], fromRoot: Respell): string {
  const { path = "", flag } = files.find((file) => file.flag) ?? {};
  if (flag)
    return `${fromRoot(path)} is marked ${flag}, so git leaves it out. Clear that with "git update-index --no-${flag}", then commit again.`;
  if (files.some(leavesWorkOut)) return "There is nothing to commit but your own changes. Include them, or leave it.";
  return "There is nothing to commit: the task's files match the last commit, or git ignores them.";
}
