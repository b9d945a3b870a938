import { fieldValue } from "../contract/revision.ts";
import { contractText } from "../tcaf/print.ts";
import { draftOfStep } from "./drafts.ts";
import { changedAfter, checksOf, outcomeOf, stateOf, totalUsage } from "./progress.ts";
import { proofOf } from "./proof.ts";
import { isReviewCurrent } from "./rehearsal.ts";
import type { Draft } from "./state.ts";
import {
  asItEnded,
  committedPaths,
  type Disk,
  fileState,
  lastApproved,
  type Task,
  taskPaths,
  titleOf,
} from "./state.ts";

/** What was agreed, written and shown about a task. An accepted task is described as it was when accepted. */
export function recordOf(task: Task, now: Disk) {
  const { acceptance, commit, review } = task;
  const disk = acceptance ? asItEnded(task, now) : now;
  const approvedAt = (index: number) => task.approvals.find(({ revision }) => revision === index)?.at;
  return {
    version: 1,
    taskId: fieldValue(lastApproved(task), "Task ID"),
    title: titleOf(task),
    request: task.request,
    notes: task.notes.map(({ text }) => text),
    operation: task.operation,
    envelope: task.source,
    createdAt: task.createdAt,
    state: stateOf(task, disk),
    outcome: outcomeOf(task, disk),
    revisions: task.revisions.flatMap((revision, i) => {
      const { by, files, amendment } = revision;
      const counts = approvedAt(i) || i === task.shown;
      return counts ? { text: contractText(revision), by, files, amendment, approvedAt: approvedAt(i) } : [];
    }),
    rejectedAmendments: task.refusals.map(({ revision, reason }) => {
      const { files = [], amendment } = task.revisions[revision] ?? {};
      return { files, amendment, reason };
    }),
    files: taskPaths(task).map((path) => {
      const { status, writes } = fileState(task, path);
      const hash = disk.files.get(path);
      const editedAfterWrite = writes.length > 0 && hash !== writes.at(-1)?.after;
      return { path, status, hash, editedAfterWrite, gone: disk.gone.includes(path) };
    }),
    writes: task.changes,
    checks: checksOf(task, disk).map((check) => ({ ...check, edited: task.commands.has(check.text) })),
    evidence: task.evidence,
    rehearsals: task.trials.map(({ job, steps, changes, survey, ...trial }) => trial),
    proof: proofOf(task, disk),
    review: review && { ...review, stale: !isReviewCurrent(task, disk) },
    comments: task.threads.map(({ path, anchor, comments }) => ({ path, line: anchor.line, comments })),
    acceptance: acceptance && { at: acceptance.at, reason: acceptance.reason, changedOutside: acceptance.outside },
    overturned: task.overturned,
    commit: commit?.sha,
    commitWasFound: commit?.found,
    commitDifferences: commit?.differences,
    ownWorkLeftOut: commit?.ownWork,
    checkedWithUncommitted: commit?.checkedWith,
    uncommittedByHooks: commit?.uncommitted,
    changedSinceAcceptance: commit ? commit.changed : acceptance && changedSinceAcceptance(task, now),
    steps: task.steps.map(
      ({ id, kind, path, route, session, model, end, usage, message, calls, tried, takenBack }) => ({
        ...{ kind, path, route, session, model, end, message, calls, tried, takenBack, ...usage },
        proposal: proposalIn(draftOfStep(task, id)),
      }),
    ),
    total: totalUsage(task),
  };
}

function proposalIn(draft: Draft | undefined) {
  if (!draft) return undefined;
  const { after: hash, handEdits, repairedTest } = draft.proposal;
  const fate = draft.status === "applied" || draft.status === "rejected" ? draft.status : undefined;
  return { hash, fate, handEdits, repairedTest };
}

/** The task's files that are not as accepted, and the others that have changed under its last result since. */
export function changedSinceAcceptance(task: Task, now: Disk): string[] {
  const { hashes = {}, drift = {} } = task.acceptance ?? {};
  const { survey = "" } = task.evidence.at(-1) ?? {};
  const changed = changedAfter(task, { ...now, drift: { [survey]: [], ...now.drift } }, { hashes, survey }) ?? [];
  const changedBefore = new Set(drift[survey]);
  return changed.filter((path) => !changedBefore.has(path));
}

/** Whether the commit holds anything but the accepted files. A change to a file that it did not take is no difference. */
export function commitDiffers(task: Task): boolean {
  const { differences = [], changed = [], ownWork = [] } = task.commit ?? {};
  return (
    differences.length > 0 || committedPaths(task).some((path) => changed.includes(path) && !ownWork.includes(path))
  );
}

/** Of these files with work that the commit leaves out, those that held it when the checks passed. */
export function checkedWith(task: Task, now: Disk, paths: string[]): string[] {
  const ended = asItEnded(task, now);
  const checks = checksOf(task, ended);
  if (!checks.length || checks.some(({ status }) => status !== "passed")) return [];
  const since = task.acceptance ? changedSinceAcceptance(task, now) : [];
  const outputs = task.evidence.flatMap(({ outputs = [] }) => outputs);
  return paths.filter((path) => {
    const { uncommitted, writes } = fileState(task, path);
    const heldWork = uncommitted || (writes.length > 0 && ended.files.get(path) !== writes.at(-1)?.after);
    return !outputs.includes(path) && (heldWork || !since.includes(path));
  });
}
