import { randomUUID } from "node:crypto";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { revised } from "../../project/proposal.ts";
import { skip } from "../../task/decide-files.ts";
import { baseOf, draftById, draftFor } from "../../task/drafts.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { IntentOf } from "../../task/intents.ts";
import { endKinds } from "../../task/jobs.ts";
import { refuse } from "../../task/refusal.ts";
import type { Task } from "../../task/state.ts";
import { dropToRestore } from "../../task/threads.ts";
import { shownHunks, withoutHunk } from "../../text/shown-hunks.ts";
import { handEditsOf } from "./proposing.ts";

/** Takes the run of changed lines at a line out of a draft. Without its last hunk, the whole draft is dropped. */
export async function dropHunk(open: ReadOnlyTask, { path, line }: IntentOf<"dropHunk">): Promise<TaskEvent[]> {
  const { task, disk, contents } = open;
  const draft = draftFor(task, path) ?? refuse(`${path} has no draft.`);
  const { origin, proposal } = draft;
  const base = await contents.text(baseOf(origin), origin.encoding);
  const text = await contents.text(proposal.after, origin.encoding);
  const hunk = shownHunks(base, text)(line) ?? refuse(`The draft of ${path} changes nothing at line ${line}.`);
  const rest = withoutHunk(base, text, hunk);
  if (rest === base && !origin.from) return skip(task, disk, path);
  const child = {
    ...(await revised(open, draft, rest)),
    edited: true,
    handEdits: await handEditsOf(open, draft, rest),
  };
  return [
    ...endKinds(task, "experiments"),
    { type: "draftChanged", id: randomUUID(), parent: draft.id, by: "drop", proposal: child },
  ];
}

export function restoreHunk(task: Task, path: string): TaskEvent[] {
  const [draft, before] = [draftFor(task, path), draftById(task, dropToRestore(task, path)?.parent)];
  if (!draft || !before) return [];
  return [{ type: "draftChanged", id: randomUUID(), parent: draft.id, by: "restore", proposal: before.proposal }];
}
