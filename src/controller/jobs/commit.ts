import type { Log } from "../../errors.ts";
import { type ReadOnlyTask, storedSurvey } from "../../project/disk.ts";
import { plainMessage } from "../../task/commit-message.ts";
import * as decide from "../../task/decide.ts";
import type { EventOf, TaskEvent } from "../../task/events.ts";
import { openJob } from "../../task/jobs.ts";
import { checksOf, isImplemented } from "../../task/progress.ts";
import { changedSinceAcceptance, checkedWith } from "../../task/record.ts";
import { refuse } from "../../task/refusal.ts";
import { committedPaths, type Disk, fileState, type Task, taskPaths, writtenPaths } from "../../task/state.ts";
import { hasEndedAttempt } from "../../workspace/git/attempt.ts";
import { changedSince } from "../../workspace/git/changes.ts";
import { type Commit, commitChange, leftUncommitted, recoverCommit } from "../../workspace/git/commit.ts";
import { findCommit } from "../../workspace/git/found.ts";
import { type LeftOut, leftOutOf, type TaskChange } from "../../workspace/git/plan.ts";
import { uncommittedIn } from "../../workspace/git/standing.ts";
import { type Survey, survey } from "../../workspace/git/survey.ts";
import type { Live } from "../live.ts";
import type { OpenTask } from "../open/open-task.ts";
import { outsideChanges } from "../open/side-effects.ts";
import type { Started } from "./run-job.ts";
import { jobStart, runJob } from "./run-job.ts";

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

interface Committing extends Pick<TaskChange, "isExact"> {
  message?: string;
  everything?: boolean;
}

/** Git's hooks can take minutes, so the commit runs outside the queue and can be stopped. */
export async function commit(open: OpenTask, how: Committing): Promise<Started> {
  const { task } = open;
  const { message = plainMessage(task), everything, isExact } = how;
  const asked = task.commitAsks?.map(({ path }) => path) ?? [];
  const whole = everything ? [...writtenPaths(task), ...(await unwrittenWork(task)), ...asked] : [];
  const change = { ...changeOf(open, whole), isExact };
  if (!change.writes.size) refuse("The task changed no file, so there is nothing to commit.");
  if (!message.trim()) refuse("Type a commit message.");
  // The project is read before the hooks run, so that their changes are not taken for changes since the acceptance.
  const [before] = await Promise.all([survey(open.target).catch(() => undefined), open.readProject()]);
  await open.readDisk();
  const { disk } = open;
  return runJob(open, [jobStart({ kind: "commit" }), { type: "committing", message }], async ({ signal }) => {
    const made = await open.alone(signal, () => commitChange(change, keyOf(task), message, signal));
    if ("asks" in made) return () => [{ type: "commitAsked", ...made }];
    const uncommitted = before && (await leftByHooks(open, before, made).catch(() => undefined));
    return () => committed(open.task, disk, { ...made, uncommitted });
  });
}

/** Which of the task's files hold work that a commit would leave out. Git's filters run, so call it only after a click. */
export const workLeftOut = (open: ReadOnlyTask): Promise<LeftOut[]> => leftOutOf(changeOf(open), true);

/** What the sidebar says of a commit before it is made. */
export async function commitOutlook(open: ReadOnlyTask): Promise<Pick<Live, "leftOut" | "checkedWith">> {
  const { task, disk } = open;
  const isNear = task.acceptance ? !task.commit : isImplemented(task) && hasPassed(task, disk);
  if (!isNear || task.abandoned) return { leftOut: [], checkedWith: [] };
  const [leftOut, uncommitted] = await Promise.all([leftOutOf(changeOf(open), false), uncommittedIn(task.root)]);
  const others = [...uncommitted.keys()].filter((path) => !committedPaths(task).includes(path));
  const own = leftOut.filter(({ ask }) => !ask).map(({ path }) => path);
  return { leftOut, checkedWith: checkedWith(task, disk, [...own, ...others]) };
}

const hasPassed = (task: Task, disk: Disk) => checksOf(task, disk).every(({ status }) => status === "passed");

/** A commit that was made in a terminal, or that outlived the window which began it. */
export async function recordFoundCommit(open: OpenTask): Promise<void> {
  const { task } = open;
  const isWaiting = () => open.task.acceptance && !open.task.commit && !openJob(open.task, "commit");
  if (!isWaiting()) return;
  // This can write to the repository, so it waits for its turn, and for this window to hold the task.
  if (await hasEndedAttempt(task.root, keyOf(task)))
    return open.later(async () => {
      const made = isWaiting() && (await recoverCommit(task.root, keyOf(open.task)));
      if (made && "asks" in made) await open.recordFact([{ type: "commitAsked", ...made }]);
      else if (made) await recordFound(made);
    });
  if (open.disk.gone.length || !task.survey) return;
  const { head } = await storedSurvey(open.contents, task.survey);
  const found = await findCommit(changeOf(open), keyOf(task), head);
  if (found) await open.later(async () => (isWaiting() && !open.disk.gone.length ? recordFound(found) : undefined));

  async function recordFound(made: Commit): Promise<void> {
    await open.readProject();
    await open.recordFact(await committed(open.task, open.disk, { ...made, found: true }));
  }
}

/** A write from outside is the developer's, as is any edit before, between or after the task's writes. */
function changeOf({ task, contents }: ReadOnlyTask, more: string[] = []): TaskChange {
  const whole = [...task.included, ...more];
  const paths = [...writtenPaths(task), ...taskPaths(task).filter((path) => whole.includes(path))];
  const writesTo = (path: string) => fileState(task, path).writes.filter(({ by }) => by !== "outside");
  return { root: task.root, writes: new Map(paths.map((path) => [path, writesTo(path)])), whole, read: contents.bytes };
}

/** An attempt from before an Undo must not be finished for a later acceptance. */
const keyOf = (task: Task) => `${task.id} ${task.overturned.length}`;

/** The files that changed while the commit was made and did not go into it, as when a formatter skips `git add`. */
async function leftByHooks({ target }: OpenTask, before: Survey, { sha, ownWork }: Commit): Promise<string[]> {
  const paths = (await changedSince(target, before, { besides: ownWork })).map(({ path }) => path);
  return leftUncommitted(target.root, sha, paths);
}

/** `disk` is the project as it was before the hooks ran. */
async function committed(
  task: Task,
  disk: Disk,
  made: Commit & Omit<EventOf<"committed">, "type">,
): Promise<TaskEvent[]> {
  const leftOut = (await unwrittenWork(task))
    .filter((path) => !task.included.includes(path))
    .map((path) => ({ path, kind: "left out" as const }));
  const uncommitted = [...(await uncommittedIn(task.root)).keys()];
  const others = uncommitted.filter(
    (path) => !committedPaths(task).includes(path) && !made.uncommitted?.includes(path),
  );
  return [
    {
      type: "committed",
      ...made,
      changed: changedSinceAcceptance(task, disk),
      checkedWith: checkedWith(task, disk, [...made.ownWork, ...others]),
      differences: [...made.differences, ...leftOut],
    },
  ];
}

/** The contract's files that an accepted task did not write, and that hold uncommitted work. */
export async function unwrittenWork(task: Task): Promise<string[]> {
  const unwritten = taskPaths(task).filter((path) => !writtenPaths(task).includes(path));
  if (!task.acceptance || task.commit || !unwritten.length) return [];
  const uncommitted = await uncommittedIn(task.root);
  return unwritten.filter((path) => uncommitted.has(path));
}
