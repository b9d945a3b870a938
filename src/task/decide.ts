import type { FileChange } from "../contract/contract.ts";
import { fileChangeOf, namedChecks, withChoicesOf } from "../contract/revision.ts";
import { limits } from "../limits.ts";
import { draftFor, ownDrafts, waitingDrafts } from "./drafts.ts";
import type { EventOf, TaskEvent } from "./events.ts";
import type { IntentOf } from "./intents.ts";
import { endJobs, endSteps } from "./jobs.ts";
import { checksOf, outcomeSoFar, shortfalls } from "./progress.ts";
import { refuse } from "./refusal.ts";
import { type Disk, hashesOn, isDone, lastApproved, type Step, shownRevision, type Task } from "./state.ts";
import type { Basis, GoalName, Route } from "./values.ts";

// Each decision returns the events that an intent stands for. `whyNot` has already found that the intent applies.

type StepStart = Omit<EventOf<"stepStarted">, "type" | "job" | "session"> & { session?: string };

export interface NewStep {
  id: string;
  route: Route;
  goal?: GoalName;
}

export const startStep = ({ id: job, route, goal }: NewStep, step: StepStart): TaskEvent[] => [
  { type: "jobStarted", job, kind: route, goal },
  { type: "stepStarted", job, ...step, session: step.session ?? job },
];

/** Starts a step that runs alone, and ends any that is still open. */
export const startAlone = (task: Task, start: NewStep, step: StepStart) => [
  ...endSteps(task, "revoked"),
  ...startStep(start, step),
];

export function inspect(task: Task, start: NewStep, turn: Pick<Step, "message" | "contractOnly">): TaskEvent[] {
  const isEarlier = ({ kind, route, end }: Step) => kind === "INSPECT" && route === start.route && end === "answered";
  return startAlone(task, start, { kind: "INSPECT", session: task.steps.find(isEarlier)?.session, ...turn });
}

/**
 * A new revision suspends the approved one, and drafts stay. The developer's ends whatever is running. When one session
 * asks for an amendment, the others may finish.
 */
export function revise(task: Task, revised: EventOf<"contractRevised">): TaskEvent[] {
  requireFileCount(revised.revision.contract.files.length + revised.revision.unresolved.length);
  const revision = withChoicesOf(shownRevision(task), revised.revision, revised.amendment !== undefined);
  return [...(revision.by === "developer" ? endJobs(task, "revoked") : []), { ...revised, revision }];
}

export function approve(task: Task): TaskEvent[] {
  return [...endSteps(task, "revoked"), { type: "approved", revision: task.shown ?? 0 }, ...reopenAmended(task)];
}

/** What approving the shown revision does to the files that are already drafted, kept or skipped. */
export function reopenAmended(task: Task): TaskEvent[] {
  const [before, after] = [lastApproved(task), shownRevision(task)];
  const asksMore = (path: string) => {
    const [was, is] = [fileChangeOf(before, path), fileChangeOf(after, path)];
    if (!was || !is) return false;
    const isNewly = (field: "change" | "command" | "from") => is[field] && is[field] !== was[field];
    const isDeletionChanged = (is.action === "delete") !== (was.action === "delete");
    return (
      isNewly("change") ||
      isNewly("command") ||
      isNewly("from") ||
      isDeletionChanged ||
      (is.replace && !isSameWork(was, is))
    );
  };
  const again = (after?.files ?? []).filter(asksMore).flatMap((path) => reopen(task, path));
  const dropped = waitingDrafts(task)
    .filter(
      ({ path }) => !after?.files.includes(path) || !isSameWork(fileChangeOf(before, path), fileChangeOf(after, path)),
    )
    .flatMap(({ path }) => closeDraft(task, path));
  return [...dropped, ...again];
}

const isSameWork = (was?: FileChange, is?: FileChange) =>
  was?.action === is?.action &&
  was?.from === is?.from &&
  was?.command === is?.command &&
  JSON.stringify(was?.replace) === JSON.stringify(is?.replace);

/** A kept, skipped or drafted file waits for a step again. What was written to it stays. */
export const reopen = (task: Task, path: string): TaskEvent[] =>
  isDone(task, path) ? [{ type: "reopened", path }] : closeDraft(task, path);

export function closeDraft(task: Task, path: string): TaskEvent[] {
  const { step } = draftFor(task, path) ?? {};
  return step ? [{ type: "draftsClosed", step, status: "set aside" }] : [];
}

const closeDrafts = (task: Task) => ownDrafts(task).flatMap(({ path }) => closeDraft(task, path));

export function rejectContract(task: Task, reason = ""): TaskEvent[] {
  return lastApproved(task) ? [{ type: "amendmentRejected", reason: reason.trim() || undefined }] : abandon(task);
}

/** With nothing running, Stop sets aside the draft that waits file by file. */
export function stop(task: Task): TaskEvent[] {
  const events = endJobs(task, "stopped");
  return task.jobs.length ? events : closeDrafts(task);
}

export function reportCheck(task: Task, disk: Disk, basis: Basis, report: IntentOf<"reportCheck">): TaskEvent[] {
  const { index, passed, note } = report;
  const { text, command } = checksOf(task, disk)[index] ?? refuse("The contract has no such check.");
  if (!note.trim()) refuse("Add a note that says what you checked, or where the result came from.");
  const how = command === undefined ? "manual" : "reported";
  return [{ type: "checked", evidence: { check: text, command, how, passed, note: note.trim(), ...basis } }];
}

export function editCheck(task: Task, index: number, command: string): TaskEvent[] {
  const check = namedChecks(shownRevision(task)?.contract)[index] ?? refuse("The contract has no such check.");
  if (!command.trim()) refuse("Type the command to run.");
  return [{ type: "checkEdited", check: check.text, command: command.trim() }];
}

export function accept(task: Task, disk: Disk, reason: string, outside: string[]): TaskEvent[] {
  const open = shortfalls(task, disk);
  if (open.length && !reason.trim()) refuse(`Accepting needs a reason, because ${open.join(", and ")}.`, "reason");
  const outcome = outcomeSoFar(task, disk);
  return [
    ...endJobs(task, "revoked"),
    { type: "accepted", outcome, reason: reason.trim() || undefined, outside, ...endingOf(task, disk) },
  ];
}

const endingOf = (task: Task, disk: Disk) => ({ hashes: hashesOn(task, disk), gone: disk.gone, drift: disk.drift });

/** `disk` is not needed before a contract is approved. */
export function abandon(task: Task, disk?: Disk): TaskEvent[] {
  return [
    ...endJobs(task, "revoked"),
    ...closeDrafts(task),
    { type: "abandoned", leftAs: disk && endingOf(task, disk) },
  ];
}

export function requireFileCount(count: number): void {
  if (count > limits.filesPerContract) {
    refuse(`The contract names ${count} files, and the limit is ${limits.filesPerContract}. Split the task.`);
  }
}
