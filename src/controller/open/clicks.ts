import { hasDrafts } from "../../task/drafts.ts";
import type { Intent } from "../../task/intents.ts";
import { isBusy, openWrites } from "../../task/jobs.ts";
import { taskPaths } from "../../task/state.ts";
import type { OpenTask } from "./open-task.ts";

// A click counts only for the state of its task that was on screen.

/** Names all that a click is about: the task's state, its files' bytes and any question that waits. */
export function seenOf(open: OpenTask | undefined): string {
  if (!open) return "";
  const { task, disk, live } = open;
  const isAboutDrafts = openWrites(task).length > 0 || hasDrafts(task);
  const bytes = isAboutDrafts ? [] : taskPaths(task).map((path) => disk.files.get(path)?.slice(0, 12));
  return `${[task.id, task.epoch, live.questions[0]?.id, live.undo?.length].join(":")}|${bytes.join(":")}`;
}

/** These mean the same at any moment of their task. */
const TIMELESS: Intent["type"][] = [
  "note",
  "tick",
  "addFiles",
  "dismissOutside",
  "include",
  "look",
  "allowRehearsals",
  "markRead",
];

/** `seen` is the value of `seenOf` that was on screen, or its start. */
export function stillHolds(open: OpenTask | undefined, intent: Intent, seen: string): boolean {
  const now = seenOf(open);
  // Taking over is itself what changes the view.
  if ((seen.endsWith("|") ? now.startsWith(seen) : seen === now) || intent.type === "takeOver") return true;
  if (!open || !seen.startsWith(`${open.task.id}:`)) return false;
  // Stop and an answer must work while other jobs start and end.
  if (intent.type === "stop") return isBusy(open.task);
  if (intent.type === "answerCall") return seen.includes(`:${open.live.questions[0]?.id}:`);
  return TIMELESS.includes(intent.type);
}
