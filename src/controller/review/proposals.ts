import { randomUUID } from "node:crypto";
import { limits } from "../../limits.ts";
import * as decide from "../../task/decide.ts";
import type { Proposal, TaskEvent } from "../../task/events.ts";
import { refuse } from "../../task/refusal.ts";
import { type Authorization, changedContent, originOf, setAside } from "../../task/state.ts";
import { compare } from "../../text/compare.ts";
import { rewrite } from "../../text/edits.ts";
import { overlaid } from "../../text/overlay.ts";
import { writeText } from "../../workspace/files/encoding.ts";
import { linkIn } from "../../workspace/files/links.ts";
import type { ReadOnlyTask } from "../open/disk.ts";
import type { Editor } from "../ports.ts";
import { readOrigin } from "./origins.ts";

/** Turns the text that a file should have, or null for none, into stored bytes and what to say about them. */
export async function propose(
  { target, contents }: ReadOnlyTask,
  { path, origin }: Pick<Authorization, "path" | "origin">,
  before: string,
  after: string | null,
): Promise<Omit<Proposal, "edited">> {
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
  const before = await contents.text(origin.before, origin.encoding);
  const after = await rewrite(before, text);
  const edited = await propose(open, { path, origin }, before, after);
  if (edited.after === proposal.after) return [];
  const { patch } = await compare(path, await contents.text(offered, origin.encoding), after);
  const handEdits = patch.slice(0, 10_000).toWellFormed();
  return [{ type: "proposed", step: id, proposal: { ...edited, summary: proposal.summary, edited: true, handEdits } }];
}

/** What is typed in the waiting proposal's tab and not saved. Whatever may end that proposal records this first. */
export async function unsavedEdits(open: ReadOnlyTask, editor: Editor): Promise<TaskEvent[]> {
  const { step, proposal } = open.task.authorization ?? {};
  const text = step !== undefined && proposal ? editor.unsavedProposal(step) : undefined;
  return step !== undefined && text !== undefined ? editedProposal(open, step, text) : [];
}

/** Proposes again, with no model, a change that was set aside or is gone. It is laid over what the file holds now. */
export async function reused(open: ReadOnlyTask, editor: Editor, chosen: string): Promise<TaskEvent[]> {
  const { task, disk, contents } = open;
  const path = decide.writablePath(task, chosen);
  const { origin: base, proposal } = disk.gone.includes(path)
    ? { origin: originOf(task, path), proposal: { edited: false, after: changedContent(task, path) ?? null } }
    : (setAside(task, path) ?? {});
  if (!base || !proposal) refuse(`No earlier change to ${path} is waiting.`);
  const { origin, text } = await readOrigin(open, editor, path);
  if (linkIn(origin.before) !== undefined && proposal.after !== null) refuse(`${path} has become a link.`);
  const [before, after] = [
    await contents.text(base.before, base.encoding),
    await contents.text(proposal.after, base.encoding),
  ];
  const merged = proposal.after === null ? null : await overlaid(before, after, text);
  if (merged === undefined)
    refuse(
      `That change and ${path} now differ in the same lines. Open it and copy what you need, or write the file again.`,
    );
  const again = await propose(open, { path, origin }, text, merged);
  if (again.after === origin.before) refuse(`${path} holds that change already.`);
  const step = randomUUID();
  return [
    ...decide.authorize(task, disk, path, origin, { step, route: task.steps.at(-1)?.route ?? "session" }),
    { type: "proposed", proposal: { ...proposal, ...again } },
    { type: "stepEnded", step, end: "answered" },
  ];
}
