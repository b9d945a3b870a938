import { fileChangeOf } from "../../contract/revision.ts";
import { limits } from "../../limits.ts";
import { endStep } from "../../task/decide.ts";
import { baseOf, draftFor, plainProposal, startOf } from "../../task/drafts.ts";
import type { Proposal, TaskEvent } from "../../task/events.ts";
import { refuse } from "../../task/refusal.ts";
import { type Authorization, fileState, type Step, shownRevision } from "../../task/state.ts";
import { compare } from "../../text/compare.ts";
import { firstChars } from "../../text/cutting.ts";
import { rewrite } from "../../text/edits.ts";
import { withEndings } from "../../text/lines.ts";
import { writeText } from "../../workspace/files/encoding.ts";
import { linkIn } from "../../workspace/files/links.ts";
import { sendable } from "../../workspace/reading/door.ts";
import type { ReadOnlyTask } from "../open/disk.ts";
import type { Editor } from "../ports.ts";

/** Turns the text that a file should have, or null for none, into stored bytes and what to say about them. */
export async function propose(
  { target, contents }: ReadOnlyTask,
  { path, origin }: Pick<Authorization, "path" | "origin">,
  given: string,
  after: string | null,
): Promise<Omit<Proposal, "edited">> {
  // The model may have been given an edited draft, and the developer reviews the change to the file itself.
  const before = origin.draft ? await contents.text(baseOf(origin), origin.encoding) : given;
  const bytes = after === null ? null : await writeText(target, { text: after, encoding: origin.encoding });
  if (bytes && bytes.length > limits.fileBytes) {
    throw new Error(`The file would be larger than the limit of ${limits.fileBytes / 2 ** 20} MB.`);
  }
  const link = linkIn(origin.before);
  const deletes = link === undefined ? "This deletes the file." : `This deletes the link, and leaves ${link} as it is.`;
  const [hash, { added, removed, warnings }] = await Promise.all([
    bytes && contents.put(bytes),
    compare(path, before, after ?? ""),
  ]);
  return { after: hash, added, removed, warnings: after === null ? [deletes] : warnings };
}

/**
 * The developer's version of a proposal, also of one that no longer waits. The editor evens out line endings, so their
 * text is laid over the file's own.
 */
export async function editedProposal(open: ReadOnlyTask, id: string, text: string): Promise<TaskEvent[]> {
  const { task, contents } = open;
  const { path, origin, proposal, offered, fate } = task.steps.find((step) => step.id === id) ?? {};
  if (!path || !origin || !proposal || offered === undefined)
    refuse("That proposal belongs to another task. Copy your text from it.");
  if (fate === "applied") refuse(`That proposal has been applied. Edit ${path} itself.`);
  if (proposal.after === null) refuse("A deletion cannot be edited. Apply it or reject it.");
  if (origin.opaque || proposal.command) refuse(`${path} cannot be edited here. Apply the proposal or reject it.`);
  const before = await contents.text(baseOf(origin), origin.encoding);
  const after = rewrite(before, text);
  const edited = await propose(open, { path, origin }, before, after);
  if (edited.after === proposal.after) return [];
  const hidden = (text: string) => sendable(open.target, text);
  const { patch } = compare(path, await hidden(await contents.text(offered, origin.encoding)), await hidden(after));
  const handEdits = firstChars(patch, 10_000);
  const { summary, repairedTest } = proposal;
  // A repair that is under way started from the text before this edit, and would replace it.
  const isInRepair = task.authorization?.path === path && draftFor(task, path)?.step === id;
  return [
    ...(isInRepair ? endStep(task, "stopped") : []),
    { type: "proposed", step: id, proposal: { ...edited, summary, repairedTest, edited: true, handEdits } },
  ];
}

/** What is typed in the waiting proposals' tabs and not saved. Whatever may end a proposal records this first. */
export async function unsavedEdits(open: ReadOnlyTask, editor: Editor): Promise<TaskEvent[]> {
  const events: TaskEvent[] = [];
  for (const step of new Set(open.task.drafts.map((each) => each.step))) {
    const text = editor.unsavedProposal(step);
    if (text !== undefined) events.push(...(await editedProposal(open, step, text)));
  }
  return events;
}

/** The files whose tab holds other text than their stored draft. */
export async function typedIn({ task, contents }: ReadOnlyTask, editor: Editor): Promise<string[]> {
  const paths: string[] = [];
  for (const { step, path, origin, proposal } of task.drafts) {
    const text = editor.unsavedProposal(step);
    if (text === undefined || proposal.after === null) continue;
    const stored = await contents.text(proposal.after, origin.encoding).catch(() => "");
    if (withEndings(stored, "\n") !== withEndings(text, "\n")) paths.push(path);
  }
  return paths;
}

/** A command, a move or a deletion needs no model, unless the contract or the developer asks for more of it. */
export async function withoutModel(
  open: ReadOnlyTask,
  { route }: Step,
  authorization: Authorization,
  before: string,
): Promise<Proposal | undefined> {
  const { path, origin } = authorization;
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
  return { ...(await propose(open, authorization, before, null)), edited: false };
}
