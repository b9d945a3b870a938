import type { Log } from "../../errors.ts";
import { type ReadOnlyTask, storedSurvey, storeSurvey } from "../../project/disk.ts";
import { fileState, isFinished, type Step, taskPaths } from "../../task/state.ts";
import { changedSince, type OutsideChange } from "../../workspace/git/changes.ts";
import { standingOf } from "../../workspace/git/standing.ts";
import type { RunningJob } from "../jobs/run-job.ts";
import type { OpenTask } from "./open-task.ts";

// The files outside the contract that have changed during a task.

/** Notes the whole project once, to compare with later. A failure costs only that comparison. */
export async function noteSurvey(open: OpenTask, job: RunningJob, { path }: Step, log: Log): Promise<void> {
  const { task, live } = open;
  const untouched = path !== undefined && !fileState(task, path).writes.length;
  if (!task.survey) live.surveying ??= storeSurvey(open, true).catch(log);
  const [survey, standing] = await Promise.all([live.surveying, untouched && standingOf(task.root, path)]);
  const uncommitted = standing === "uncommitted" ? path : undefined;
  if (survey || uncommitted) await job.record({ type: "surveyed", survey, uncommitted });
  live.surveying = undefined;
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
