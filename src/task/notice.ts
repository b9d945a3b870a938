import type { Notice, Task } from "./state.ts";

/** What has just happened to a task, in words. */
export const noticeOf = (task: Task | undefined) => task?.notice?.map(sentence).join(" ");

function sentence(notice: Notice): string {
  if ("text" in notice) return notice.text;
  return "path" in notice ? aboutFile[notice.kind](notice.path) : aboutTask[notice.kind];
}

const aboutTask = {
  noContract: "The reply holds no contract, so no file can change.",
  noProposal: "No change was made.",
  stopped: "Stopped.",
  interrupted: "The session ended when the editor closed.",
  commandFailed: "The command failed. Its output is in the terminal.",
  trialStopped: "The rehearsal was stopped before its result. The drafts are kept.",
  checkStopped: "Stopped. This run of the check gave no result.",
};

export const notUndone = (path: string) =>
  `${path} cannot be undone, because its command made a folder or a file that is too large to store. Remove it yourself, then undo again.`;

const aboutFile = {
  notUndone,
  unmade: (path: string) => `The command did not make ${path}.`,
  untouched: (path: string) => `${path} is as it was.`,
  cameBack: (path: string) => `${path} is back for review.`,
  takenBack: (path: string) => `${path} is back as it was before its step, so there is nothing to review.`,
  writtenByCline: (path: string) =>
    `${path} has changed. If Cline still shows "Pending", the write is done: do not approve it again there. Review it here.`,
  changedInWrite: (path: string) =>
    `${path} was changed from outside just as the proposal was applied. Review what it holds now.`,
  changedInStep: (path: string) =>
    `${path} was changed from outside while its step was pending. The step is over and wrote nothing.`,
  changedEarly: (path: string) =>
    `${path} was changed before its step, by Cline or by you. The diff shows all that has changed since the first step was copied.`,
};
