import type { FileChange } from "../contract/contract.ts";
import { fileChangeOf, namedChecks, withChoicesOf } from "../contract/revision.ts";
import { limits } from "../limits.ts";
import { draftFor, ownDrafts } from "./drafts.ts";
import type { Basis, EventOf, Route, StepEnd, TaskEvent } from "./events.ts";
import type { IntentOf } from "./intents.ts";
import { checksOf, outcomeSoFar, shortfalls } from "./progress.ts";
import { refuse } from "./refusal.ts";
import {
  type Disk,
  hashesOn,
  isDone,
  lastApproved,
  pendingStep,
  type Step,
  shownRevision,
  type Task,
} from "./state.ts";

// Each decision returns the events that an intent stands for. `whyNot` has already found that the intent applies.

export interface NewStep {
  step: string;
  route: Route;
}

export function inspect(
  task: Task,
  { step, route }: NewStep,
  turn: Pick<Step, "message" | "contractOnly">,
): TaskEvent[] {
  const earlier = task.steps.find((turn) => turn.kind === "INSPECT" && turn.route === route && turn.end === "answered");
  const session = earlier?.session ?? step;
  return [...endStep(task, "revoked"), { type: "stepStarted", step, kind: "INSPECT", route, session, ...turn }];
}

/** A new revision suspends the approved one, and ends whatever is running under it. Drafts stay. */
export function revise(task: Task, revised: EventOf<"drafted">): TaskEvent[] {
  requireFileCount(revised.revision.contract.files.length + revised.revision.unresolved.length);
  const revision = withChoicesOf(shownRevision(task), revised.revision, revised.amendment !== undefined);
  return [...revoke(task), { ...revised, revision }];
}

export function approve(task: Task): TaskEvent[] {
  return [...endStep(task, "revoked"), { type: "approved", revision: task.shown ?? 0 }, ...reopenAmended(task)];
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
  const dropped = task.drafts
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
  return step ? [{ type: "closed", why: "revoked", step }] : [];
}

const closeDrafts = (task: Task) => ownDrafts(task).flatMap(({ path }) => closeDraft(task, path));

export function rejectContract(task: Task, reason = ""): TaskEvent[] {
  return lastApproved(task) ? [{ type: "amendmentRejected", reason: reason.trim() || undefined }] : abandon(task);
}

/** With nothing running, Stop sets aside the draft that waits file by file. */
export function stop(task: Task): TaskEvent[] {
  const events = [...stopCommands(task), ...endStep(task, "stopped")];
  return events.length ? events : closeDrafts(task);
}

export function reportCheck(task: Task, disk: Disk, basis: Basis, report: IntentOf<"reportCheck">): TaskEvent[] {
  const { index, passed, note } = report;
  const { text, command } = checksOf(task, disk)[index] ?? refuse("The contract has no such check.");
  if (!note.trim()) refuse("Add a note that says what you checked, or where the result came from.");
  const how = command === undefined ? "manual" : "reported";
  return [{ type: "checkEnded", evidence: { check: text, command, how, passed, note: note.trim(), ...basis } }];
}

export function editCheck(task: Task, index: number, command: string): TaskEvent[] {
  const check = namedChecks(shownRevision(task)?.contract)[index] ?? refuse("The contract has no such check.");
  if (!command.trim()) refuse("Type the command to run.");
  return [{ type: "checkEdited", check: check.text, command: command.trim() }];
}

export function validate(task: Task, basis: Basis, start: NewStep): TaskEvent[] {
  return [
    ...endStep(task, "revoked"),
    { type: "stepStarted", ...start, kind: "VALIDATE", session: start.step, ...basis },
  ];
}

/** `message` has the problems that the editor reports. */
export function diagnose(task: Task, step: string, message?: string): TaskEvent[] {
  return [
    ...endStep(task, "revoked"),
    { type: "stepStarted", step, route: "session", kind: "DIAGNOSE", session: step, message },
  ];
}

export function accept(task: Task, disk: Disk, reason: string, outside: string[]): TaskEvent[] {
  const open = shortfalls(task, disk);
  if (open.length && !reason.trim()) refuse(`Accepting needs a reason, because ${open.join(", and ")}.`, "reason");
  const outcome = outcomeSoFar(task, disk);
  return [
    ...endStep(task, "revoked"),
    { type: "accepted", outcome, reason: reason.trim() || undefined, outside, ...endingOf(task, disk) },
  ];
}

const endingOf = (task: Task, disk: Disk) => ({ hashes: hashesOn(task, disk), gone: disk.gone, drift: disk.drift });

/** `disk` is not needed before a contract is approved. */
export function abandon(task: Task, disk?: Disk): TaskEvent[] {
  return [...revoke(task), ...closeDrafts(task), { type: "abandoned", leftAs: disk && endingOf(task, disk) }];
}

/** Ends the check, the trial or the step that is under way, and with the step its authorization. */
export const revoke = (task: Task): TaskEvent[] => [...stopCommands(task), ...endStep(task, "revoked")];

export function endStep(task: Task, end: StepEnd): TaskEvent[] {
  const step = pendingStep(task);
  return step ? [{ type: "stepEnded", step: step.id, end }] : [];
}

function stopCommands(task: Task): TaskEvent[] {
  if (task.isInTrial) return [{ type: "trialEnded" }];
  return task.runningCheck === undefined ? [] : [{ type: "checkEnded" }];
}

export function requireFileCount(count: number): void {
  if (count > limits.filesPerContract) {
    refuse(`The contract names ${count} files, and the limit is ${limits.filesPerContract}. Split the task.`);
  }
}
