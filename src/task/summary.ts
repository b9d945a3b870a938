import { type Goal, roundsIn } from "./goal.ts";
import { isBusy } from "./jobs.ts";
import {
  type CheckStatus,
  checksOf,
  type FileStatus,
  fileStatus,
  outcomeOf,
  stateOf,
  type TaskState,
} from "./progress.ts";
import type { ProofSummary } from "./proof.ts";
import { proofOf } from "./proof.ts";
import { type RehearsalSummary, rehearsalOf } from "./rehearsal.ts";
import { asItEnded, type Disk, shownRevision, type Task, taskPaths } from "./state.ts";
import type { Outcome, Tests } from "./values.ts";

/** The exported API's view of a task. */
export interface TaskSummary {
  id: string;
  state: TaskState;
  busy: boolean;
  files: { path: string; status: FileStatus }[];
  unresolved: string[];
  checks: { text: string; status: CheckStatus; tests?: Pick<Tests, "passed" | "failed" | "skipped"> }[];
  outcome?: Outcome;
  /** About the drafts. `checks` and `outcome` are about the project itself. */
  rehearsal?: RehearsalSummary;
  proof?: ProofSummary;
  notice?: string;
}

export function summarize(task: Task, now: Disk, notice?: string, goal?: Goal): TaskSummary {
  const disk = asItEnded(task, now);
  const outcome = outcomeOf(task, disk);
  const rehearsal: RehearsalSummary | undefined =
    goal?.rehearse && isBusy(task)
      ? { status: "running", rounds: roundsIn(goal, "diagnose") }
      : rehearsalOf(task, disk);
  const proof = proofOf(task, disk);
  return {
    id: task.id,
    state: stateOf(task, disk),
    busy: isBusy(task),
    files: taskPaths(task).map((path) => ({ path, status: fileStatus(task, disk, path) })),
    unresolved: shownRevision(task)?.unresolved.map((entry) => entry.text) ?? [],
    checks: checksOf(task, disk).map(({ text, command, status, evidence: { tests } = {} }) => ({
      text: command ?? text,
      status,
      ...(tests && { tests: { passed: tests.passed, failed: tests.failed, skipped: tests.skipped } }),
    })),
    ...(outcome && { outcome }),
    ...(rehearsal && { rehearsal }),
    ...(proof && { proof }),
    ...(notice && { notice }),
  };
}
