import { draftFor, withParents } from "./drafts.ts";
import { type Draft, fileState, type Task, type Thread } from "./state.ts";

// The developer's review of the drafts: comments, dropped hunks and ticks.

/** A generated file, a deletion and a binary file have no lines to comment on or to edit. */
export const isEditable = ({ origin, proposal, owner }: Draft) =>
  !owner && !origin.opaque && !proposal.command && proposal.after !== null;

/** The threads on the drafts that wait. */
export const openThreads = (task: Task) =>
  task.threads.filter(({ path, writes }) => {
    const draft = draftFor(task, path);
    return draft && isEditable(draft) && writes === fileState(task, path).writes.length;
  });

const lastBy = ({ comments }: Thread) => comments.at(-1)?.by;

/** The threads that wait for the model. A finding does so only once the developer has replied to it. */
export const unanswered = (task: Task) =>
  openThreads(task).filter((thread) => lastBy(thread) === "developer" || lastBy(thread) === "step");

/** The findings of a review that the developer has not replied to. */
export const findings = (task: Task) => openThreads(task).filter((thread) => lastBy(thread) === "review");

export const sentThreads = (task: Task, path?: string) =>
  unanswered(task).filter((thread) => thread.isSent && thread.path === (path ?? thread.path));

/** The versions of a draft in which the developer dropped a hunk that they have not put back, newest first. */
export function dropsIn(task: Task, draft: Draft | undefined): Draft[] {
  let restores = 0;
  return withParents(task, draft).filter(({ by }) => {
    if (by === "restore") restores++;
    if (by !== "drop") return false;
    if (!restores) return true;
    restores--;
    return false;
  });
}

/** A dropped hunk can be put back until something else has changed the draft. */
export function dropToRestore(task: Task, path: string): Draft | undefined {
  const draft = draftFor(task, path);
  const [drop] = dropsIn(task, draft);
  return drop && drop.proposal.after === draft?.proposal.after ? drop : undefined;
}

/** The content that a draft's diff shows. */
export const shownContent = ({ proposal }: Draft) => proposal.preview ?? proposal.after;

/** Whether the developer has ticked the draft as it is now, or an earlier version of it. */
export function readState(task: Task, draft: Draft): "unread" | "read" | "changed" {
  if (!task.read.has(draft.path)) return "unread";
  return task.read.get(draft.path) === shownContent(draft) ? "read" : "changed";
}
