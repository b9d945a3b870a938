import type { Origin, Proposal } from "./events.ts";
import { destinationOf, ownerOf, withDestinations } from "./moves.ts";
import {
  type Authorization,
  changedContent,
  type Disk,
  type Draft,
  fileState,
  isDone,
  originOf,
  type Step,
  shownRevision,
  type Task,
} from "./state.ts";

// What is drafted, and what still needs a step.

export const draftFor = (task: Task, path: string) => task.drafts.find((each) => each.path === path);

/** One for each step: a move or a command counts once. */
export const ownDrafts = ({ drafts }: Task) => drafts.filter(({ step }, at) => step !== drafts[at - 1]?.step);

/** A generated file has no bytes to show until a trial has run its command. */
export const hasDiff = ({ proposal }: Draft) => !proposal.command || proposal.preview !== undefined;

/** Whether drafts are being collected, to be applied together. */
export const isCollecting = (task: Task) => task.pace === "all" && task.drafts.length > 0;

/** The drafts that Apply means: those of the step on screen, or else the first. File by file, they are all one batch. */
export function batchOf(task: Task, step = task.drafts[0]?.step): Draft[] {
  const own = task.drafts.filter((each) => each.step === step);
  return own.length && task.pace === "file" ? task.drafts : own;
}

/**
 * A change on the disk to one of these files ends its step and is put up for review. Any other draft is only outdated
 * by a change, and holds again if the content comes back.
 */
export function watchedWrites(task: Task): (Authorization | Draft)[] {
  const { authorization, pace, drafts } = task;
  return [...(authorization ? [authorization] : []), ...(pace === "file" ? drafts : [])];
}

/** The file that is no longer as a draft found it: the draft's own, or the one that it moves. */
export function changedUnder(disk: Disk, { path, origin }: Draft): string | undefined {
  if (disk.files.get(path) !== origin.before) return path;
  return origin.from && disk.files.get(origin.from.path) !== origin.from.hash ? origin.from.path : undefined;
}

export const isOutdated = (disk: Disk, draft: Draft) => changedUnder(disk, draft) !== undefined;

/** The new path of a move that these drafts need and do not include. */
export function missingMove(task: Task, drafts: Draft[]): string | undefined {
  const paths = new Set(drafts.map(({ path }) => path));
  return drafts.map(({ path }) => destinationOf(task, path)).find((to) => to !== undefined && !paths.has(to));
}

/** The content that a file's change is compared with. */
export const baseOf = ({ from, before, startsEmpty }: Origin) => (from ? from.hash : startsEmpty ? null : before);

/** The content that the model is given to change. */
export const startOf = (origin: Origin) => origin.draft ?? baseOf(origin);

/** The files that still need a step, in order. A file's content is moved before anything else is written to it. */
export function filesToWrite(task: Task): string[] {
  const drafted = new Set(task.drafts.map(({ path }) => path));
  const isWaiting = (path: string) => fileState(task, path).status === "todo" && !drafted.has(path);
  const waiting = (shownRevision(task)?.files ?? []).filter(isWaiting);
  const ordered = new Set(waiting.flatMap((path) => withDestinations(task, path).reverse()));
  return [...ordered].filter((path) => isWaiting(path) && ownerOf(task, path) === path);
}

export const nextFile = (task: Task) => filesToWrite(task)[0];

/** The model found that the file needs no change, and nobody has asked for one since. */
export function isNeedless(task: Task, path: string): boolean {
  const at = task.steps.findLastIndex((step) => step.path === path);
  const step = task.steps[at];
  const isAmendedSince = step !== undefined && task.approvals.some((approval) => approval.at > step.at);
  const leavesIt = ({ kind, blamed }: Step) => kind === "WRITE" || (blamed !== undefined && !blamed.includes(path));
  return Boolean(step?.needless) && !isAmendedSince && task.steps.slice(at).every(leavesIt);
}

/** The step with a file's last draft, if that was set aside unapplied. A rejected one counts only with hand edits. */
export function setAside(task: Task, path: string): Step | undefined {
  const step = task.steps.findLast((each) => each.path === path && each.proposal);
  const isWanted = !step?.fate || (step.fate === "rejected" && step.proposal?.edited);
  return isWanted && !draftFor(task, path) ? step : undefined;
}

/** A change that can be drafted again with no model: one that is gone, outdated, undone or set aside. */
export function earlierChange(task: Task, disk: Disk, path: string): Pick<Draft, "origin" | "proposal"> | undefined {
  const { undone, stashedWrite } = fileState(task, path);
  const last = task.steps.findLast((step) => step.path === path && step.fate === "applied")?.proposal;
  const applied = (origin: Origin | undefined, after: Proposal["after"] = null) =>
    origin && { origin, proposal: { ...(last ?? plainProposal(after)), after } };
  if (disk.gone.includes(path)) return applied(originOf(task, path), changedContent(task, path));
  const { origin, proposal } = draftFor(task, path) ?? setAside(task, path) ?? {};
  if (origin && proposal) return { origin, proposal };
  return undone && !stashedWrite ? applied(undone.origin, undone.from) : undefined;
}

export const plainProposal = (after: Proposal["after"]): Proposal => ({
  after,
  edited: false,
  added: 0,
  removed: 0,
  warnings: [],
});

/** The step whose command failed at its last run, while its file is still open. */
export function failedCommand(task: Task): Step | undefined {
  const step = task.steps.findLast(({ run }) => run);
  return step?.run?.exitCode !== 0 && step?.path && !isDone(task, step.path) ? step : undefined;
}
