import { type ApprovedPath, fileChangeOf, namedChecks, withChoicesOf } from "../contract/revision.ts";
import { limits } from "../limits.ts";
import type { Basis, EventOf, Origin, Route, StepEnd, TaskEvent } from "./events.ts";
import { type Check, checksOf, isDone, isImplemented, outcomeSoFar, shortfalls } from "./progress.ts";
import { refuse } from "./refusal.ts";
import {
  type Authorization,
  changedContent,
  type Disk,
  type Draft,
  fileState,
  hashesOn,
  inForce,
  isFinished,
  lastApproved,
  nextFile,
  originOf,
  pendingStep,
  shownRevision,
  type Task,
  UNREADABLE,
  underReview,
} from "./state.ts";

// Each decision returns the events that an intent stands for, or throws a Refusal.

export interface NewStep {
  step: string;
  route: Route;
}

export function inspect(task: Task, { step, route }: NewStep, message?: string): TaskEvent[] {
  requireOpen(task);
  if (pendingStep(task)?.kind !== "WRITE") requireIdle(task);
  const earlier = task.steps.find((turn) => turn.kind === "INSPECT" && turn.route === route && turn.end === "answered");
  const session = earlier?.session ?? step;
  return [...endStep(task, "revoked"), { type: "stepStarted", step, kind: "INSPECT", route, session, message }];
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
  const [before, after] = [lastApproved(task), shownRevision(task)];
  const asksMore = (path: string) => {
    const [was, is] = [fileChangeOf(before, path), fileChangeOf(after, path)];
    return was && is?.change && is.change !== was.change;
  };
  const again = (after?.files ?? []).filter(asksMore).flatMap((path) => reopen(task, path));
  return [...endStep(task, "revoked"), { type: "approved", revision: task.shown }, ...again];
}

/** A kept or skipped file waits for a write again. What was written to it stays. */
export const reopen = (task: Task, path: string): TaskEvent[] =>
  isDone(task, path) ? [{ type: "reopened", path }] : [];

export function rejectContract(task: Task, reason = ""): TaskEvent[] {
  requireOpen(task);
  if (!shownRevision(task) || inForce(task)) refuse("No contract is waiting for a decision.");
  return lastApproved(task) ? [{ type: "amendmentRejected", reason: reason.trim() || undefined }] : abandon(task);
}

/** The file that an authorization would be for: the chosen one, else the next. */
export function writablePath(task: Task, chosen?: string): ApprovedPath {
  const { files } = requireApproved(task);
  requireIdle(task);
  requireNoProposal(task);
  const path = chosen ?? task.authorization?.path ?? nextFile(task);
  if (path === undefined) refuse("No file of the contract is left to write.");
  if (!files.includes(path)) refuse(`${path} is not in the approved contract. Add it, and approve the amendment.`);
  return path as ApprovedPath;
}

/** For a write, which may also undo one that was made under an earlier revision. */
export function approvedPath(task: Task, path: string): ApprovedPath {
  const isApproved = task.approvals.some(({ revision }) => task.revisions[revision]?.files.includes(path));
  return isApproved ? (path as ApprovedPath) : refuse(`${path} is in no approved contract.`);
}

export function authorize(task: Task, disk: Disk, path: ApprovedPath, origin: Origin, start: NewStep): TaskEvent[] {
  const reviewed = underReview(task);
  return [
    ...endStep(task, "revoked"),
    ...(reviewed === undefined || reviewed === path ? [] : keep(task, disk)),
    { type: "stepStarted", ...start, kind: "WRITE", session: start.step },
    { type: "authorized", step: start.step, path, origin },
  ];
}

/** `onScreen` is the step whose proposal the click was about. */
export function waitingProposal(task: Task, onScreen?: string): Required<Authorization> {
  if (onScreen !== undefined && onScreen !== task.authorization?.step) refuse("That proposal is no longer waiting.");
  requireOpen(task);
  const { authorization } = task;
  if (authorization?.proposal) return { ...authorization, proposal: authorization.proposal };
  const path = underReview(task);
  return refuse(
    path ? `No proposal is waiting: ${path} has changed and needs your review.` : "No proposal is waiting.",
  );
}

export function reject(task: Task, reason: string, onScreen?: string): TaskEvent[] {
  const { path, origin, proposal } = waitingProposal(task, onScreen);
  const text = `The developer rejected an earlier proposal${reason.trim() ? `: ${reason.trim()}` : "."}`;
  return [
    { type: "noted", path, feedback: { text, attempt: { before: origin.before, after: proposal.after } } },
    { type: "closed", why: "rejected" },
  ];
}

export function keep(task: Task, disk: Disk): TaskEvent[] {
  requireOpen(task);
  const path = underReview(task) ?? refuse("No file is waiting for review.");
  return [kept(task, disk, path)];
}

/** Of a file whose change is gone, it is the change that is kept, so that it stays gone until it comes back. */
function kept(task: Task, disk: Disk, path: string): TaskEvent {
  const hash = (disk.gone.includes(path) ? changedContent(task, path) : disk.files.get(path)) ?? null;
  if (hash === UNREADABLE) refuse(`${path} cannot be read just now. Check its permissions, then try again.`);
  return { type: "kept", path, hash };
}

/** Leaves a file as it is: skipped, or kept where something of an earlier write stands. */
export function skip(task: Task, disk: Disk, path: string): TaskEvent[] {
  const file = fileState(task, path);
  const known = requireApproved(task).files.includes(path) || file.writes.length > 0;
  if (!known || (file.status !== "todo" && !disk.gone.includes(path))) refuse(`${path} is not waiting to be written.`);
  const stands = file.writes.length > 0 && disk.files.get(path) !== (originOf(task, path) ?? file.writes[0])?.before;
  const left: TaskEvent = stands && !disk.gone.includes(path) ? kept(task, disk, path) : { type: "skipped", path };
  return [...(task.authorization?.path === path ? revoke(task) : []), left];
}

export function stop(task: Task): TaskEvent[] {
  if (task.authorization?.proposal) return revoke(task);
  const events = [...cutCheck(task), ...endStep(task, "stopped")];
  return events.length ? events : refuse("Nothing is running.");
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

export function accept(task: Task, disk: Disk, reason: string, outside: string[]): TaskEvent[] {
  requireAtRest(task);
  const open = shortfalls(task, disk);
  if (open.length && !reason.trim()) refuse(`Accepting needs a reason, because ${open.join(", and ")}.`, "reason");
  const [outcome, hashes] = [outcomeSoFar(task, disk), hashesOn(task, disk)];
  const drift = Object.fromEntries(Object.entries(disk.drift).map(([survey, paths]) => [survey, paths.slice(0, 100)]));
  return [
    ...endStep(task, "revoked"),
    { type: "accepted", outcome, reason: reason.trim() || undefined, hashes, outside, gone: disk.gone, drift },
  ];
}

export function abandon(task: Task): TaskEvent[] {
  requireOpen(task);
  return [...revoke(task), { type: "abandoned" }];
}

/** Ends whatever is under way, and withdraws the open authorization. */
export function revoke(task: Task): TaskEvent[] {
  const closed: TaskEvent[] = task.authorization ? [{ type: "closed", why: "revoked" }] : [];
  return [...cutCheck(task), ...closed, ...endStep(task, "revoked")];
}

function endStep(task: Task, end: StepEnd): TaskEvent[] {
  const step = pendingStep(task);
  return step ? [{ type: "stepEnded", step: step.id, end }] : [];
}

const cutCheck = (task: Task): TaskEvent[] => (task.runningCheck === undefined ? [] : [{ type: "checkEnded" }]);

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
  if (task.runningCheck !== undefined) refuse("A check is still running. Wait for it, or stop it.");
}

function requireApproved(task: Task): Draft {
  requireOpen(task);
  return (
    inForce(task) ?? refuse(lastApproved(task) ? "Approve or reject the amendment first." : "Approve a contract first.")
  );
}

function requireNoProposal({ authorization }: Task): void {
  if (authorization?.proposal) refuse(`Apply or reject the proposal for ${authorization.path} first.`);
}

function requireAtRest(task: Task): void {
  requireApproved(task);
  requireIdle(task);
  requireNoProposal(task);
  if (task.authorization) refuse(`The step for ${task.authorization.path} is still pending. Finish it, or stop it.`);
  const path = underReview(task);
  if (path !== undefined) refuse(`Keep or undo ${path} first.`);
}
