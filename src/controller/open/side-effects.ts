import { fileState, isFinished, type Step, taskPaths } from "../../task/state.ts";
import { changedSince, type OutsideChange } from "../../workspace/git/changes.ts";
import { standingOf } from "../../workspace/git/standing.ts";
import type { Log } from "../ports.ts";
import { type ReadOnlyTask, storedSurvey, storeSurvey } from "./disk.ts";
import type { OpenTask } from "./open-task.ts";

// The files outside the contract that have changed during a task.

/** Notes the whole project once, to compare with later. A failure costs only that comparison. */
export async function noteSurvey(open: OpenTask, { id, path }: Step, log: Log): Promise<void> {
  const { task } = open;
  const untouched = path !== undefined && !fileState(task, path).writes.length;
  const [survey, standing] = await Promise.all([
    task.survey ? undefined : storeSurvey(open, true).catch(log),
    untouched && standingOf(task.root, path),
  ]);
  const uncommitted = standing === "uncommitted" ? path : undefined;
  if (survey || uncommitted) await open.later(() => open.note([{ type: "surveyed", step: id, survey, uncommitted }]));
}

/** What has changed since the task's first step, and is not the task's to write. */
export async function outsideChanges(
  { task, disk, target, contents }: ReadOnlyTask,
  log: Log,
): Promise<OutsideChange[]> {
  if (!task.survey || isFinished(task)) return [];
  // Cline's own extension can also reach an ignored file, or one whose turn it is not.
  const isManual = task.steps.some(({ route }) => route === "manual");
  const isOutOfTurn = (path: string) => {
    const { status, kept, watched } = fileState(task, path);
    const now = disk.files.get(path);
    return (
      isManual && (status === "skipped" || (status === "kept" && now !== kept) || (watched && now !== watched.before))
    );
  };
  const besides = [...task.changes.map(({ path }) => path), ...taskPaths(task)].filter((path) => !isOutOfTurn(path));
  const changes = await storedSurvey(contents, task.survey)
    .then((first) => changedSince(target, first, { withIgnored: isManual, besides }))
    .catch(log);
  return changes ?? [];
}
