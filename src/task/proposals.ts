import type { Origin } from "./events.ts";
import {
  type Disk,
  fileState,
  type OpenWrite,
  originOf,
  type Step,
  shownRevision,
  type Task,
  type Waiting,
} from "./state.ts";

// What is proposed, and what still needs a step.

export const proposalFor = (task: Task, path: string) => task.proposals.find((each) => each.path === path);

/** One for each step: a move or a command counts once. */
export const draftsOf = ({ proposals }: Task) => proposals.filter(({ step }, at) => step !== proposals[at - 1]?.step);

export const hasDrafts = (task: Task) => task.proposals.some(({ isDraft }) => isDraft);

/** The authorization, and the proposals that came of earlier ones. */
export const openWrites = ({ authorization, proposals }: Task): OpenWrite[] =>
  authorization ? [authorization, ...proposals] : proposals;

/** A draft whose file is no longer as it was drafted from. It holds again if that content comes back. */
export const isOutdatedDraft = (disk: Disk, { isDraft, path, origin }: Waiting) =>
  Boolean(isDraft) && disk.files.get(path) !== origin.before;

/** The content that a file's change is a change of. */
export const baseOf = ({ from, before }: Origin) => (from ? from.hash : before);

/** The two paths of a move that has not been made, the new one first. Any other file stands alone. */
export function withItsMove(task: Task, path: string): [string, ...string[]] {
  const move = shownRevision(task)?.contract.files.find((file) => file.from && [file.path, file.from].includes(path));
  return move?.from && !originOf(task, move.path) ? [move.path, move.from] : [path];
}

/** Those that still need a step. A move needs one, under its new path. */
export function filesToWrite(task: Task): string[] {
  const waiting = (shownRevision(task)?.files ?? []).filter(
    (path) => fileState(task, path).status === "todo" && !proposalFor(task, path),
  );
  return [...new Set(waiting.map((path) => withItsMove(task, path)[0]))];
}

/** The model found that the file needs no change, and nobody has asked for one since. */
export function isNeedless(task: Task, path: string): boolean {
  const at = task.steps.findLastIndex((step) => step.path === path);
  return Boolean(task.steps[at]?.needless) && task.steps.slice(at).every(({ kind }) => kind === "WRITE");
}

export const nextFile = (task: Task) => filesToWrite(task)[0];

/** The step with a file's last proposal, if that was set aside unapplied. A rejected one counts only with hand edits. */
export function setAside(task: Task, path: string): Step | undefined {
  const step = task.steps.findLast((each) => each.path === path && each.proposal);
  const isWanted = !step?.fate || (step.fate === "rejected" && step.proposal?.edited);
  return isWanted && !proposalFor(task, path) ? step : undefined;
}

/** A move that has been made is shown once, under its new path. */
export function withoutOldPaths(task: Task, paths: string[]): string[] {
  const old = new Set(paths.map((path) => fileState(task, path).writes[0]?.from?.path));
  return paths.filter((path) => !old.has(path));
}
