import type { Outcome } from "./events.ts";
import { isBusy } from "./phase.ts";
import {
  type CheckStatus,
  checksOf,
  type FileStatus,
  fileStatus,
  outcomeOf,
  stateOf,
  type TaskState,
} from "./progress.ts";
import { asItEnded, type Disk, shownRevision, type Task, taskPaths } from "./state.ts";

/** The exported API's view of a task. */
export interface TaskSummary {
  state: TaskState;
  busy: boolean;
  files: { path: string; status: FileStatus }[];
  unresolved: string[];
  checks: { text: string; status: CheckStatus }[];
  outcome?: Outcome;
  notice?: string;
}

export function summarize(task: Task, now: Disk, notice?: string): TaskSummary {
  const disk = asItEnded(task, now);
  const outcome = outcomeOf(task, disk);
  return {
    state: stateOf(task, disk),
    busy: isBusy(task),
    files: taskPaths(task).map((path) => ({ path, status: fileStatus(task, disk, path) })),
    unresolved: shownRevision(task)?.unresolved.map((entry) => entry.text) ?? [],
    checks: checksOf(task, disk).map(({ text, command, status }) => ({ text: command ?? text, status })),
    ...(outcome && { outcome }),
    ...(notice && { notice }),
  };
}
