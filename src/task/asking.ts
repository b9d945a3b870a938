import { hasDrafts, isFileByFile, isOutdated, ownDrafts, waitingDrafts } from "./drafts.ts";
import type { TaskEvent } from "./events.ts";
import type { IntentOf } from "./intents.ts";
import { isBusy } from "./jobs.ts";
import type { Draft } from "./state.ts";
import { type Disk, inForce, isUnderTcaf, type Task, underReview } from "./state.ts";
import { isEditable } from "./threads.ts";
import type { Commenter } from "./values.ts";

// Where the developer's request for a change goes.

/** While drafts wait, they are edited. The planner gets the answer to a question of the model's, and all that TCAF governs. */
export function goesToDrafts(task: Task, disk: Disk, { plan, route }: IntentOf<"reply">): boolean {
  const isAtReview = hasDrafts(task) && inForce(task) && !isBusy(task) && underReview(task) === undefined;
  const isAnswer = task.reply !== undefined && !task.steps.at(-1)?.isRequest;
  const isForPlanner = plan || isAnswer || route === "manual" || isUnderTcaf(task);
  return Boolean(isAtReview) && !isForPlanner && !waitingDrafts(task).some((draft) => isOutdated(disk, draft));
}

/** The draft that a request can only be about. Otherwise a session first finds the drafts that must change. */
export function onlyDraft(task: Task) {
  const [draft, ...others] = ownDrafts(task);
  const isAlone = !others.length && (isFileByFile(task) || inForce(task)?.files.length === 1);
  return draft && isAlone && isEditable(draft) ? draft : undefined;
}

/** A comment on a whole draft, which is sent at once. */
export function requestOn({ path, proposal }: Draft, by: Commenter, text: string, thread: string): TaskEvent[] {
  return [
    { type: "commented", thread, path, anchor: { hash: proposal.after }, by, text },
    { type: "commentsSent", threads: [thread] },
  ];
}
