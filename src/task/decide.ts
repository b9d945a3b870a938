import type { FileChange } from "../contract/contract.ts";
import { fileChangeOf, namedChecks, withChoicesOf } from "../contract/revision.ts";
import { limits } from "../limits.ts";
import type { Basis, EventOf, Route, StepEnd, TaskEvent } from "./events.ts";
import { type Check, checksOf, hasFindings, isDone, isImplemented, outcomeSoFar, shortfalls } from "./progress.ts";
import { hasDrafts, nextFile, proposalFor } from "./proposals.ts";
import { refuse } from "./refusal.ts";
import {
  type Disk,
  type Draft,
  hashesOn,
  inForce,
  isFinished,
  lastApproved,
  pendingStep,
  type Step,
  shownRevision,
  type Task,
  underReview,
} from "./state.ts";

// Each decision returns the events that an intent stands for, or throws a Refusal.

export interface NewStep {
  step: string;
  route: Route;
}

export function inspect(
  task: Task,
  { step, route }: NewStep,
  turn: Pick<Step, "message" | "contractOnly">,
): TaskEvent[] {
  requireOpen(task);
  if (pendingStep(task)?.kind !== "WRITE") requireIdle(task);
  const earlier = task.steps.find((turn) => turn.kind === "INSPECT" && turn.route === route && turn.end === "answered");
  const session = earlier?.session ?? step;
  return [...endStep(task, "revoked"), { type: "stepStarted", step, kind: "INSPECT", route, session, ...turn }];
}

/** A new revision suspends the approved one, and with it any open authorization. */
export function draft(task: Task, drafted: EventOf<"drafted">): TaskEvent[] {
  requireOpen(task);
  const count = drafted.revision.contract.files.length + drafted.revision.unresolved.length;
  requireFileCount(count);
  const isAmendment = drafted.amendment !== undefined;
  return [...revoke(task), { ...drafted, revision: withChoicesOf(shownRevision(task), drafted.revision, isAmendment) }];
}

export function approve(task: Task): TaskEvent[] {
  requireOpen(task);
  if (inForce(task)) refuse("The contract is already approved.");
  requireIdle(task);
  if (task.shown === undefined) refuse("There is no contract to approve yet.");
  return [...endStep(task, "revoked"), { type: "approved", revision: task.shown }, ...reopenAmended(task)];
}

/** What approving the shown revision does to the files that are already drafted, kept or skipped. */
export function reopenAmended(task: Task): TaskEvent[] {
  const [before, after] = [lastApproved(task), shownRevision(task)];
  const asksMore = (path: string) => {
    const [was, is] = [fileChangeOf(before, path), fileChangeOf(after, path)];
    if (!was || !is) return false;
    const isNewly = (field: "change" | "command" | "from") => is[field] && is[field] !== was[field];
    return (
      isNewly("change") || isNewly("command") || isNewly("from") || (is.action === "delete" && was.action !== "delete")
    );
  };
  const again = (after?.files ?? []).filter(asksMore).flatMap((path) => reopen(task, path));
  const dropped = task.proposals
    .filter(
      ({ path }) => !after?.files.includes(path) || !isSameWork(fileChangeOf(before, path), fileChangeOf(after, path)),
    )
    .flatMap(({ path }) => closeProposal(task, path));
  return [...dropped, ...again];
}

const isSameWork = (was?: FileChange, is?: FileChange) =>
  was?.action === is?.action && was?.from === is?.from && was?.command === is?.command;

/** A kept, skipped or drafted file waits for a step again. What was written to it stays. */
export const reopen = (task: Task, path: string): TaskEvent[] =>
  isDone(task, path) ? [{ type: "reopened", path }] : closeProposal(task, path);

export function closeProposal(task: Task, path: string): TaskEvent[] {
  const { step } = proposalFor(task, path) ?? {};
  return step ? [{ type: "closed", why: "revoked", step }] : [];
}

export function rejectContract(task: Task, reason = ""): TaskEvent[] {
  requireOpen(task);
  if (!shownRevision(task) || inForce(task)) refuse("No contract is waiting for a decision.");
  return lastApproved(task) ? [{ type: "amendmentRejected", reason: reason.trim() || undefined }] : abandon(task);
}

export function stop(task: Task): TaskEvent[] {
  const events = [...cutShort(task), ...endStep(task, "stopped")];
  if (events.length) return events;
  return task.proposals.length && !hasDrafts(task) ? revoke(task) : refuse("Nothing is running.");
}

/** The checks, once nothing else is under way. */
export function checksToRun(task: Task, disk: Disk): Check[] {
  requireAtRest(task);
  return checksOf(task, disk);
}

export function reportCheck(
  task: Task,
  disk: Disk,
  basis: Basis,
  { index, passed, note }: { index: number; passed: boolean; note: string },
): TaskEvent[] {
  const { text, command } = checksToRun(task, disk)[index] ?? refuse("The contract has no such check.");
  if (!note.trim()) refuse("Add a note that says what you checked, or where the result came from.");
  const how = command === undefined ? "manual" : "reported";
  return [{ type: "checkEnded", evidence: { check: text, command, how, passed, note: note.trim(), ...basis } }];
}

export function editCheck(task: Task, index: number, command: string): TaskEvent[] {
  requireOpen(task);
  requireIdle(task);
  const check = namedChecks(shownRevision(task)?.contract)[index] ?? refuse("The contract has no such check.");
  if (!command.trim()) refuse("Type the command to run.");
  return [{ type: "checkEdited", check: check.text, command: command.trim() }];
}

export function validate(task: Task, basis: Basis, start: NewStep): TaskEvent[] {
  requireAtRest(task);
  if (!isImplemented(task)) refuse(`Write or skip ${nextFile(task) ?? "every file"} first.`);
  return [
    ...endStep(task, "revoked"),
    { type: "stepStarted", ...start, kind: "VALIDATE", session: start.step, ...basis },
  ];
}

/** `message` has the problems that the editor reports, which also call for a fix. */
export function diagnose(task: Task, disk: Disk, step: string, message?: string): TaskEvent[] {
  requireAtRest(task);
  if (!message && !hasFindings(task, disk))
    refuse("No check has failed on the files as they are, so there is nothing to fix.");
  return [
    ...endStep(task, "revoked"),
    { type: "stepStarted", step, route: "session", kind: "DIAGNOSE", session: step, message },
  ];
}

export function accept(task: Task, disk: Disk, reason: string, outside: string[]): TaskEvent[] {
  requireAtRest(task);
  const open = shortfalls(task, disk);
  if (open.length && !reason.trim()) refuse(`Accepting needs a reason, because ${open.join(", and ")}.`, "reason");
  const outcome = outcomeSoFar(task, disk);
  return [
    ...endStep(task, "revoked"),
    {
      type: "accepted",
      outcome,
      reason: reason.trim() || undefined,
      outside,
      ...endingOf(task, disk),
    },
  ];
}

const endingOf = (task: Task, disk: Disk) => ({ hashes: hashesOn(task, disk), gone: disk.gone, drift: disk.drift });

/** `disk` is not needed before a contract is approved. */
export function abandon(task: Task, disk?: Disk): TaskEvent[] {
  requireOpen(task);
  const drafts = task.proposals.filter(({ isDraft }) => isDraft).flatMap(({ path }) => closeProposal(task, path));
  return [...revoke(task), ...drafts, { type: "abandoned", leftAs: disk && endingOf(task, disk) }];
}

/** Ends whatever is under way, and withdraws the open authorization. Drafts stay. */
export function revoke(task: Task): TaskEvent[] {
  const isOpen = task.authorization || task.proposals.some(({ isDraft }) => !isDraft);
  const closed: TaskEvent[] = isOpen ? [{ type: "closed", why: "revoked" }] : [];
  // What a command has written by then must still land, so that it can be undone.
  if (task.generating) refuse("A command is still running. Wait for it, or stop it.");
  return [...cutShort(task), ...closed, ...endStep(task, "revoked")];
}

export function endStep(task: Task, end: StepEnd): TaskEvent[] {
  const step = pendingStep(task);
  return step ? [{ type: "stepEnded", step: step.id, end }] : [];
}

const cutShort = ({ runningCheck, generating }: Task): TaskEvent[] =>
  generating ? [{ type: "commandEnded" }] : runningCheck === undefined ? [] : [{ type: "checkEnded" }];

export function requireFileCount(count: number): void {
  if (count > limits.filesPerContract) {
    refuse(`The contract names ${count} files, and the limit is ${limits.filesPerContract}. Split the task.`);
  }
}

export function requireOpen(task: Task): void {
  if (isFinished(task)) refuse(`This task is ${task.abandoned ? "abandoned" : "accepted"}. Start a new one.`);
}

export function requireIdle(task: Task): void {
  const step = pendingStep(task);
  if (step?.route === "session") refuse(`${step.kind} is still running. Wait for it, or stop it.`);
  if (task.generating) refuse("A command is still running. Wait for it, or stop it.");
  if (task.runningCheck !== undefined) refuse("A check is still running. Wait for it, or stop it.");
}

export function requireApproved(task: Task): Draft {
  requireOpen(task);
  return (
    inForce(task) ?? refuse(lastApproved(task) ? "Approve or reject the amendment first." : "Approve a contract first.")
  );
}

function requireAtRest(task: Task): void {
  requireApproved(task);
  requireIdle(task);
  const [waiting] = task.proposals;
  if (waiting)
    refuse(
      waiting.isDraft ? "Apply or drop the drafts first." : `Apply or reject the proposal for ${waiting.path} first.`,
    );
  if (task.authorization) refuse(`The step for ${task.authorization.path} is still pending. Finish it, or stop it.`);
  const path = underReview(task);
  if (path !== undefined) refuse(`Keep or undo ${path} first.`);
}
