import { openWrites } from "./jobs.ts";
import { destinationOf, ownerOf, withDestinations } from "./moves.ts";
import {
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
import type { Origin, Proposal } from "./values.ts";

// What is drafted, and what still needs a step.

const sorted = new WeakMap<Task, Draft[]>();

/** The drafts that wait for the developer, in the order of their files, whichever was made first. */
export function waitingDrafts(task: Task): Draft[] {
  let drafts = sorted.get(task);
  if (!drafts) {
    const order = new Map(writingOrder(task).map((path, at) => [path, at]));
    const rank = ({ path, owner }: Draft) => 2 * (order.get(owner ?? path) ?? order.size) + (owner ? 1 : 0);
    drafts = task.drafts.filter(({ status }) => status === "waiting").sort((one, other) => rank(one) - rank(other));
    sorted.set(task, drafts);
  }
  return drafts;
}

export const hasDrafts = (task: Task) => task.drafts.some(({ status }) => status === "waiting");

export const draftFor = (task: Task, path: string) =>
  task.drafts.findLast((draft) => draft.status === "waiting" && draft.path === path);

/** The newest draft that a step has made of this file, whatever has become of it. */
export const lastDraft = (task: Task, path: string) =>
  task.drafts.findLast((draft) => draft.path === path && !draft.owner);

/** The newest version of a step's own draft. */
export const draftOfStep = (task: Task, step: string) =>
  task.drafts.findLast((draft) => draft.step === step && !draft.owner);

export const draftById = (task: Task, id: string | undefined) => task.drafts.findLast((draft) => draft.id === id);

/** A draft, its parent, and so on. */
export function withParents(task: Task, draft: Draft | undefined): Draft[] {
  return draft ? [draft, ...withParents(task, draftById(task, draft.parent))] : [];
}

/** The draft as it was offered, before the developer typed in it. */
export const beforeHandEdits = (task: Task, draft: Draft) =>
  withParents(task, draft).find(({ by }) => by !== "hand") ?? draft;

/** The step that began a draft. Repairs and answers to comments go on with it, in steps of their own. */
export function firstStep(task: Task, draft: Draft): string {
  const made = task.drafts.find(({ step, path }) => step === draft.step && path === draft.path);
  const parent = made?.by === "repair" || made?.by === "comments" ? draftById(task, made.parent) : undefined;
  return parent?.status === "replaced" ? firstStep(task, parent) : draft.step;
}

export const isByDeveloper = ({ by }: Pick<Draft, "by">) => by === "hand" || by === "drop" || by === "restore";

/** One waiting draft for each step: a move or a command counts once. */
export const ownDrafts = (task: Task) => waitingDrafts(task).filter(({ step }, at, all) => step !== all[at - 1]?.step);

/** A generated file has no bytes to show until a trial has run its command. */
export const hasDiff = ({ proposal }: Draft) => !proposal.command || proposal.preview !== undefined;

export const isForAll = ({ goal }: Pick<Draft, "goal">) => goal !== "fileByFile";

/** Whether drafts are being collected, to be applied together. */
export const isCollecting = (task: Task) =>
  hasDrafts(task) && (waitingDrafts(task).some(isForAll) || openWrites(task).some(isForAll));

/** Whether a draft waits to be decided on before the next file is started. */
export const isFileByFile = (task: Task) => hasDrafts(task) && !isCollecting(task);

/** The drafts that Apply means: those of the step on screen, or else the first. File by file, they are all one batch. */
export function batchOf(task: Task, step = waitingDrafts(task)[0]?.step): Draft[] {
  const own = waitingDrafts(task).filter((each) => each.step === step);
  return own.length && isFileByFile(task) ? waitingDrafts(task) : own;
}

/**
 * A change on the disk to one of these files ends its step and is put up for review. Any other draft is only outdated
 * by a change, and holds again if the content comes back.
 */
export function watchedWrites(task: Task): Pick<Draft, "path" | "origin">[] {
  return [...openWrites(task), ...(isFileByFile(task) ? waitingDrafts(task) : [])];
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

/** The contract's files, in its order, except that a file's content is moved before anything else is written to it. */
export const writingOrder = (task: Task, paths = shownRevision(task)?.files ?? []) => [
  ...new Set(paths.flatMap((path) => withDestinations(task, path).reverse())),
];

/** The files that still need a step, in order. */
export function filesToWrite(task: Task): string[] {
  const drafted = new Set(waitingDrafts(task).map(({ path }) => path));
  const isWaiting = (path: string) => fileState(task, path).status === "todo" && !drafted.has(path);
  const waiting = (shownRevision(task)?.files ?? []).filter(isWaiting);
  return writingOrder(task, waiting).filter((path) => isWaiting(path) && ownerOf(task, path) === path);
}

/** A file in which the model has found nothing to change waits for the developer. */
export const filesToDraft = (task: Task) => filesToWrite(task).filter((path) => !isNeedless(task, path));

export const nextFile = (task: Task) => filesToWrite(task)[0];

/** The model found that the file needs no change, and nobody has asked for one since. */
export function isNeedless(task: Task, path: string): boolean {
  const at = task.steps.findLastIndex((step) => step.path === path);
  const step = task.steps[at];
  if (!step?.needless) return false;
  const isAmendedSince = task.approvals.some((approval) => approval.at > step.at);
  const leavesIt = ({ kind, blamed }: Step) => kind === "WRITE" || (blamed !== undefined && !blamed.includes(path));
  return !isAmendedSince && task.steps.slice(at).every(leavesIt);
}

/** A file's last draft, if that was set aside unapplied. A rejected one counts only with hand edits. */
export function setAside(task: Task, path: string): Draft | undefined {
  const draft = lastDraft(task, path);
  const isWanted = draft?.status === "set aside" || (draft?.status === "rejected" && draft.proposal.edited);
  return isWanted && !draftFor(task, path) ? draft : undefined;
}

/** A change that can be drafted again with no model: one that is gone, outdated, undone or set aside. */
export function earlierChange(task: Task, disk: Disk, path: string): Pick<Draft, "origin" | "proposal"> | undefined {
  const { undone, stashedWrite } = fileState(task, path);
  const last = task.drafts.findLast(
    (draft) => draft.path === path && !draft.owner && draft.status === "applied",
  )?.proposal;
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

/** The draft whose command failed at its last run, while its file is still open. */
export function failedCommand(task: Task): Draft | undefined {
  const draft = task.drafts.findLast(({ run, owner }) => run && !owner);
  return draft && draft.run?.exitCode !== 0 && !isDone(task, draft.path) ? draft : undefined;
}
