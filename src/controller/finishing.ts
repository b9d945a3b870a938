import * as decide from "../task/decide.ts";
import { commitMessage } from "../task/record.ts";
import { refuse } from "../task/refusal.ts";
import { taskPaths, writtenPaths } from "../task/state.ts";
import { commitFiles } from "../workspace/git.ts";
import type { OpenTask } from "./open-task.ts";
import { outsideChanges } from "./side-effects.ts";

export async function accept(open: OpenTask, reason: string): Promise<void> {
  const outside = (await outsideChanges(open)).map((change) => change.path);
  // The task's diff is shown from these for good, whatever becomes of the files.
  for (const path of writtenPaths(open.task)) await open.store(path);
  await open.record(decide.accept(open.task, open.disk, reason, outside));
}

/** Git's hooks can take minutes, so the commit runs outside the queue and can be stopped. */
export async function commit(open: OpenTask, message = commitMessage(open.task)): Promise<void> {
  const { task, live } = open;
  const paths = writtenPaths(task);
  if (!task.acceptance) refuse("Accept the task first.");
  if (task.commit || live.committing) refuse(`The task is ${task.commit ? "already" : "being"} committed.`);
  if (!paths.length) refuse("The task changed no file, so there is nothing to commit.");
  if (!message.trim()) refuse("Type a commit message.");
  live.committing = new AbortController();
  const committed = commitFiles(task.root, paths, message, live.committing.signal);
  const finish = () =>
    open.later(async () => {
      // Mending what a hook reports, or the hook's own formatting, changes files after the acceptance.
      const changed = taskPaths(task).filter((path) => open.disk.get(path) !== task.acceptance?.hashes[path]);
      try {
        await open.record([{ type: "committed", sha: await committed, changed }]);
      } finally {
        live.committing = undefined;
      }
    });
  void committed.then(finish, finish);
}
