import { plainMessage } from "../../task/commit-message.ts";
import * as decide from "../../task/decide.ts";
import type { EventOf } from "../../task/events.ts";
import { changedSinceAcceptance } from "../../task/record.ts";
import { refuse } from "../../task/refusal.ts";
import { committedPaths, type Task, taskPaths, writtenPaths } from "../../task/state.ts";
import { changedSince } from "../../workspace/git/changes.ts";
import { type Commit, commitFiles, findCommit, leftUncommitted } from "../../workspace/git/commit.ts";
import { uncommittedIn } from "../../workspace/git/standing.ts";
import { type Survey, survey } from "../../workspace/git/survey.ts";
import { storedSurvey } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import { outsideChanges } from "../open/side-effects.ts";
import type { Log } from "../ports.ts";

/** The outcome is fixed here, so no watcher is trusted to have seen every change. */
export async function accept(open: OpenTask, log: Log, reason: string): Promise<void> {
  const [outside] = await Promise.all([outsideChanges(open, log), open.readProject()]);
  const paths = outside.map(({ path }) => path);
  await open.record(decide.accept(open.task, open.disk, reason, paths));
}

export async function include(open: OpenTask, path: string, included: boolean): Promise<void> {
  if (!taskPaths(open.task).includes(path)) refuse(`${path} is not in the contract.`);
  await open.record([{ type: "included", path, included }]);
}

/** Git's hooks can take minutes, so the commit runs outside the queue and can be stopped. */
export async function commit(open: OpenTask, message = plainMessage(open.task)): Promise<void> {
  const { task } = open;
  const paths = committedPaths(task);
  if (!paths.length) refuse("The task changed no file, so there is nothing to commit.");
  if (!message.trim()) refuse("Type a commit message.");
  // The project is read before the hooks run, so that their changes are not taken for changes since the acceptance.
  const [before] = await Promise.all([survey(open.target).catch(() => undefined), open.readProject()]);
  await open.readDisk();
  const changed = changedSinceAcceptance(task, open.disk);
  await open.record([{ type: "committing", message }]);
  const committed = commitFiles(task.root, paths, message, open.untilStopped());
  const finish = () =>
    open.later(async () => {
      try {
        const made = await committed;
        const uncommitted = before && (await leftByHooks(open, before, made).catch(() => undefined));
        await recordCommit(open, { ...made, changed, uncommitted });
      } finally {
        if (open.task.isCommitting) await open.note([{ type: "commitEnded" }]);
      }
    });
  void committed.then(finish, finish);
}

/** A commit that was made in a terminal, or that outlived the window which began it. */
export async function recordFoundCommit(open: OpenTask): Promise<void> {
  const { task } = open;
  const isWaiting = () =>
    open.task.acceptance && !open.task.commit && !open.task.isCommitting && !open.disk.gone.length;
  if (!isWaiting() || !task.survey) return;
  const { head } = await storedSurvey(open.contents, task.survey);
  const found = await findCommit(task.root, committedPaths(task), head, task.commitMessage !== undefined);
  if (!found) return;
  await open.later(async () => {
    if (!isWaiting()) return;
    await open.readProject();
    await recordCommit(open, { ...found, changed: changedSinceAcceptance(open.task, open.disk), found: true });
  });
}

/** The files that changed while the commit was made and did not go into it, as when a formatter skips `git add`. */
async function leftByHooks({ target }: OpenTask, before: Survey, { sha }: Commit): Promise<string[]> {
  const paths = (await changedSince(target, before)).map(({ path }) => path);
  return leftUncommitted(target.root, sha, paths);
}

async function recordCommit(open: OpenTask, made: Commit & Omit<EventOf<"committed">, "type">): Promise<void> {
  const leftOut = (await unwrittenWork(open.task))
    .filter((path) => !open.task.included.includes(path))
    .map((path) => ({ path, kind: "left out" as const }));
  await open.note([{ type: "committed", ...made, differences: [...made.differences, ...leftOut] }]);
}

/** The contract's files that an accepted task did not write, and that hold uncommitted work. */
export async function unwrittenWork(task: Task): Promise<string[]> {
  const unwritten = taskPaths(task).filter((path) => !writtenPaths(task).includes(path));
  if (!task.acceptance || task.commit || !unwritten.length) return [];
  const uncommitted = await uncommittedIn(task.root);
  return unwritten.filter((path) => uncommitted.has(path));
}
