import { randomUUID } from "node:crypto";
import { fileChangeOf } from "../../contract/revision.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { propose } from "../../project/proposal.ts";
import {
  baseOf,
  draftOfStep,
  isByDeveloper,
  plainProposal,
  startOf,
  waitingDrafts,
  withParents,
} from "../../task/drafts.ts";
import type { TaskEvent } from "../../task/events.ts";
import { jobEnded, openWrite } from "../../task/jobs.ts";
import { refuse } from "../../task/refusal.ts";
import type { Draft, WriteStep } from "../../task/state.ts";
import { fileState, shownRevision } from "../../task/state.ts";
import type { Proposal } from "../../task/values.ts";
import { compare } from "../../text/compare.ts";
import { firstChars } from "../../text/cutting.ts";
import { rewrite } from "../../text/edits.ts";
import { withEndings } from "../../text/lines.ts";
import { linkIn } from "../../workspace/files/links.ts";
import { sendable } from "../../workspace/reading/door.ts";
import type { Editor } from "../ports.ts";

/**
 * The developer's version of a proposal, also of one that no longer waits. The editor evens out line endings, so their
 * text is laid over the file's own.
 */
export async function editedProposal(open: ReadOnlyTask, step: string, text: string): Promise<TaskEvent[]> {
  const { task, contents } = open;
  const draft = draftOfStep(task, step) ?? refuse("That draft belongs to another task. Copy your text from it.");
  const { path, origin, proposal, status } = draft;
  if (status === "applied") refuse(`That draft has been applied. Edit ${path} itself.`);
  if (proposal.after === null) refuse("A deletion cannot be edited. Apply it or reject it.");
  if (origin.opaque || proposal.command) refuse(`${path} cannot be edited here. Apply the draft or reject it.`);
  const before = await contents.text(baseOf(origin), origin.encoding);
  const after = rewrite(before, text);
  const edited = await propose(open, { path, origin }, before, after);
  if (edited.after === proposal.after) return [];
  const handEdits = await handEditsOf(open, draft, after);
  const { summary, repairedTest } = proposal;
  // A repair that is under way started from the text before this edit, and would replace it.
  const repair = status === "waiting" ? openWrite(task, path) : undefined;
  const child = { ...edited, summary, repairedTest, edited: true, handEdits };
  return [
    ...(repair ? [jobEnded(repair.id, "stopped")] : []),
    { type: "draftChanged", id: randomUUID(), parent: draft.id, by: "hand", proposal: child },
  ];
}

/** All that the developer has changed in the model's text, as a diff for the record. */
export async function handEditsOf({ task, target, contents }: ReadOnlyTask, draft: Draft, text: string) {
  const offered = withParents(task, draft).find((version) => !isByDeveloper(version)) ?? draft;
  const before = await contents.text(offered.proposal.after, draft.origin.encoding);
  return firstChars(compare(draft.path, await sendable(target, before), await sendable(target, text)).patch, 10_000);
}

/** What is typed in the waiting proposals' tabs and not saved. Whatever may end a proposal records this first. */
export async function unsavedEdits(open: ReadOnlyTask, editor: Editor): Promise<TaskEvent[]> {
  const events: TaskEvent[] = [];
  for (const step of new Set(waitingDrafts(open.task).map((each) => each.step))) {
    const text = await editor.unsavedProposal(step);
    if (text !== undefined) events.push(...(await editedProposal(open, step, text)));
  }
  return events;
}

/** The files whose tab holds other text than their stored draft. */
export async function typedIn({ task, contents }: ReadOnlyTask, editor: Editor): Promise<string[]> {
  const paths: string[] = [];
  for (const { step, path, origin, proposal } of waitingDrafts(task)) {
    const text = await editor.unsavedProposal(step);
    if (text === undefined || proposal.after === null) continue;
    const stored = await contents.text(proposal.after, origin.encoding).catch(() => "");
    if (withEndings(stored, "\n") !== withEndings(text, "\n")) paths.push(path);
  }
  return paths;
}

/** A command, a move or a deletion needs no model, unless the contract or the developer asks for more of it. */
export async function withoutModel(open: ReadOnlyTask, step: WriteStep, before: string): Promise<Proposal | undefined> {
  const { path, origin, route } = step;
  const { action, change, command } = fileChangeOf(shownRevision(open.task), path) ?? {};
  const isSaidMore = fileState(open.task, path).feedback.length > 0;
  if (command) return { ...plainProposal(origin.before), command };
  if (origin.from) {
    if ((change || isSaidMore) && !origin.opaque && route === "session") return undefined;
    return {
      ...plainProposal(startOf(origin)),
      warnings: change ? [`This only moves the file. Still to do: ${change}`] : [],
    };
  }
  if (action !== "delete" || origin.before === null || route === "manual") return undefined;
  if (isSaidMore && !origin.opaque && linkIn(origin.before) === undefined) return undefined;
  return { ...(await propose(open, step, before, null)), edited: false };
}
