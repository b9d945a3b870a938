import { isUnderTcaf, type Task } from "./state.ts";
import type { StepKind } from "./values.ts";

/** What has just happened to a task, in words. Sessions that end together say the same thing once. */
export const noticeOf = (task: Task | undefined) =>
  [...new Set(task?.notice?.map(({ text }) => text))].join(" ") || undefined;

/** On the built-in route, VALIDATE is called a second opinion. */
export const stepName = (task: Task, kind: StepKind) =>
  kind === "VALIDATE" && !isUnderTcaf(task) ? "Second opinion" : kind;

export const notices = {
  noContract: "The reply holds no contract, so no file can change.",
  noDraft: "No change was made.",
  commandFailed: "The command failed. Its output is in the terminal.",
  notUndone: (path: string) =>
    `${path} cannot be undone, because its command made a folder or a file that is too large to store. Remove it yourself, then undo again.`,
  unmade: (path: string) => `The command did not make ${path}.`,
  untouched: (path: string) => `${path} is as it was.`,
  cameBack: (path: string) => `${path} is back for review.`,
  takenBack: (path: string) => `${path} is back as it was before its step, so there is nothing to review.`,
  writtenByCline: (path: string) =>
    `${path} has changed. If Cline still shows "Pending", the write is done: do not approve it again there. Review it here.`,
  changedInWrite: (path: string) =>
    `${path} was changed from outside just as the draft was applied. Review what it holds now.`,
  changedInStep: (path: string) =>
    `${path} was changed from outside while its step was pending. The step is over and wrote nothing.`,
  changedEarly: (path: string) =>
    `${path} was changed before its step, by Cline or by you. The diff shows all that has changed since the first step was copied.`,
};
