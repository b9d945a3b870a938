import type { ReadOnlyTask } from "../../project/disk.ts";
import { type PlacedThread, placedThreads } from "../../project/threads.ts";
import { draftById, lastDraft, waitingDrafts } from "../../task/drafts.ts";
import type { Step, Thread } from "../../task/state.ts";
import { dropsIn } from "../../task/threads.ts";
import { code, fence } from "../../text/quoting.ts";
import { patchOf } from "./changes.ts";

// What a step is told of the developer's review.

const SPEAKERS = { developer: "Developer", review: "A review", step: "For the developer's request", model: "You" };

const spoken = (comments: Thread["comments"]) => comments.map(({ by, text }) => `${SPEAKERS[by]}: ${text}`).join("\n");

function placeOf({ anchor, line, hasChanged }: PlacedThread): string {
  if (!anchor.line) return "On the whole file";
  return `On line ${line}${anchor.quote ? `, ${hasChanged ? "which was " : ""}${code(anchor.quote)}` : ""}`;
}

/** The comments that a WRITE is to answer, numbered. */
export async function commentsFor(open: ReadOnlyTask, { threads }: Step): Promise<string | undefined> {
  if (!threads) return undefined;
  const placed = await placedThreads(open);
  const items = threads.map(({ id, heard }, at) => {
    const thread = placed.find((each) => each.id === id);
    return `${at + 1}. ${thread ? `${placeOf(thread)}\n${spoken(thread.comments.slice(0, heard))}` : "Withdrawn."}`;
  });
  return items.join("\n");
}

/** What the developer has settled so far, which a later session must not undo: answered comments, and dropped hunks. */
export async function settledFor(open: ReadOnlyTask, step: Step): Promise<string | undefined> {
  const { task } = open;
  const drafts = step.path === undefined ? waitingDrafts(task) : [lastDraft(task, step.path) ?? []].flat();
  const parts: string[] = [];
  for (const draft of drafts) {
    const { path, origin } = draft;
    for (const { id, comments } of task.threads.filter((thread) => thread.path === path)) {
      const answered = comments.slice(0, comments.findLastIndex(({ by }) => by === "model") + 1);
      if (answered.length && !step.threads?.some((asked) => asked.id === id))
        parts.push(`On ${path}\n${spoken(answered)}`);
    }
    for (const { parent, proposal } of dropsIn(task, draft)) {
      const patch = await patchOf(
        open,
        path,
        origin.encoding,
        proposal.after,
        draftById(task, parent)?.proposal.after ?? null,
      );
      parts.push(`The developer dropped this hunk from ${path}. Do not bring it back.\n${fence(patch)}`);
    }
  }
  return parts.join("\n\n") || undefined;
}
