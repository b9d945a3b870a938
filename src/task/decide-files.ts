import type { ApprovedPath } from "../contract/revision.ts";
import { closeProposal, endStep, type NewStep, requireApproved, requireIdle, requireOpen, revoke } from "./decide.ts";
import type { TaskEvent } from "./events.ts";
import { baseOf, hasDrafts, isOutdatedDraft, nextFile, proposalFor, withItsMove } from "./proposals.ts";
import { refuse } from "./refusal.ts";
import {
  type Authorization,
  changedContent,
  type Disk,
  fileState,
  isUnderTcaf,
  originOf,
  type Task,
  UNREADABLE,
  underReview,
  type Waiting,
} from "./state.ts";

// The decisions about single files, from an authorization to Keep.

/** The file that an authorization would be for: the chosen one, else the next. */
export function writablePath(task: Task, chosen?: string): ApprovedPath {
  const { files } = requireApproved(task);
  requireIdle(task);
  const [waiting] = task.proposals;
  if (waiting && !waiting.isDraft) refuse(`Apply or reject the proposal for ${waiting.path} first.`);
  const wanted =
    chosen ?? task.authorization?.path ?? nextFile(task) ?? refuse("No file of the contract is left to write.");
  const paths = withItsMove(task, wanted);
  const missing = paths.find((path) => !files.includes(path));
  if (missing !== undefined) refuse(`${missing} is not in the approved contract. Add it, and approve the amendment.`);
  return paths[0] as ApprovedPath;
}

/** For a write, which may also undo one that was made under an earlier revision. */
export function approvedPath(task: Task, path: string): ApprovedPath {
  const isApproved = task.approvals.some(({ revision }) => task.revisions[revision]?.files.includes(path));
  return isApproved ? (path as ApprovedPath) : refuse(`${path} is in no approved contract.`);
}

/** While drafts wait, whatever else is proposed is one too. */
export function authorize(
  task: Task,
  disk: Disk,
  grant: Omit<Authorization, "step"> & { path: ApprovedPath },
  start: NewStep,
): TaskEvent[] {
  const reviewed = underReview(task);
  const isDraft = grant.isDraft || hasDrafts(task) || undefined;
  if (isDraft && isUnderTcaf(task))
    refuse("Under a TCAF envelope each file stops at its own diff. Write the next file.");
  return [
    ...endStep(task, "revoked"),
    ...closeProposal(task, grant.path),
    ...(reviewed === undefined || reviewed === grant.path ? [] : keep(task, disk)),
    { type: "stepStarted", ...start, kind: "WRITE", session: start.step },
    { type: "authorized", step: start.step, ...grant, isDraft },
  ];
}

/** One step's proposals, its own first. `onScreen` is the step that the click was about. */
export function waitingProposals(task: Task, onScreen?: string): [Waiting, ...Waiting[]] {
  const step = onScreen ?? task.proposals[0]?.step;
  const [own, ...others] = task.proposals.filter((each) => each.step === step);
  if (!own && onScreen !== undefined) refuse("That proposal is no longer waiting.");
  requireOpen(task);
  const path = underReview(task);
  if (!own)
    refuse(path ? `No proposal is waiting: ${path} has changed and needs your review.` : "No proposal is waiting.");
  return [own, ...others];
}

/** Refuses unless every one of these can be written just as it was reviewed. */
export function requireApplicable(task: Task, disk: Disk, proposals: Waiting[]): void {
  requireApproved(task);
  requireIdle(task);
  const reviewed = underReview(task);
  if (reviewed !== undefined) refuse(`Keep or undo ${reviewed} first.`);
  for (const waiting of proposals) {
    const { path, origin, proposal } = waiting;
    if (isOutdatedDraft(disk, waiting)) refuse(`${path} has changed since it was drafted, so nothing was written.`);
    if (proposal.after === origin.before && !proposal.command)
      refuse(`With your edits the proposal no longer changes ${path}. Reject it instead.`);
  }
}

export function reject(task: Task, reason: string, onScreen?: string): TaskEvent[] {
  const [waiting] = waitingProposals(task, onScreen);
  if (task.generating) requireIdle(task);
  const text = `The developer rejected an earlier proposal${reason.trim() ? `: ${reason.trim()}` : "."}`;
  return [feedbackOn(task, waiting.path, text), { type: "closed", why: "rejected", step: waiting.step }];
}

/** The next attempt at the file is told this, and shown the proposal that it is about. */
export function feedbackOn(task: Task, path: string, text: string): TaskEvent {
  const waiting = proposalFor(task, path);
  const attempt = waiting && { before: baseOf(waiting.origin), after: waiting.proposal.after };
  return { type: "noted", path, feedback: { text, attempt } };
}

export function keep(task: Task, disk: Disk): TaskEvent[] {
  requireOpen(task);
  const path = underReview(task) ?? refuse("No file is waiting for review.");
  const from = fileState(task, path).writes.at(-1)?.from?.path;
  const both = from !== undefined && fileState(task, from).status === "written" ? [path, from] : [path];
  return both.map((each) => kept(task, disk, each));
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
  if (task.generating) requireIdle(task);
  const paths = withItsMove(task, path);
  const left = paths.map((each): TaskEvent => {
    const { writes } = fileState(task, each);
    const stands = writes.length > 0 && disk.files.get(each) !== (originOf(task, each) ?? writes[0])?.before;
    return stands && !disk.gone.includes(each) ? kept(task, disk, each) : { type: "skipped", path: each };
  });
  return [...(task.authorization?.path === paths[0] ? revoke(task) : closeProposal(task, path)), ...left];
}
