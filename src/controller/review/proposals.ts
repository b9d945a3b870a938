import { randomUUID } from "node:crypto";
import { fileChangeOf } from "../../contract/revision.ts";
import { limits } from "../../limits.ts";
import * as decide from "../../task/decide-files.ts";
import type { Origin, Proposal, TaskEvent } from "../../task/events.ts";
import { baseOf, proposalFor, setAside } from "../../task/proposals.ts";
import { refuse } from "../../task/refusal.ts";
import { type Authorization, changedContent, fileState, originOf, type Step, shownRevision } from "../../task/state.ts";
import { compare } from "../../text/compare.ts";
import { rewrite } from "../../text/edits.ts";
import { overlaid } from "../../text/overlay.ts";
import { writeText } from "../../workspace/files/encoding.ts";
import { linkIn } from "../../workspace/files/links.ts";
import type { ReadOnlyTask } from "../open/disk.ts";
import type { Editor } from "../ports.ts";
import { bare, readGrant } from "./origins.ts";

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
  if (origin.opaque || proposal.command) refuse(`${path} cannot be edited here. Apply the proposal or reject it.`);
  const before = await contents.text(baseOf(origin), origin.encoding);
  const after = rewrite(before, text);
  const edited = await propose(open, { path, origin }, before, after);
  if (edited.after === proposal.after) return [];
  const { patch } = compare(path, await contents.text(offered, origin.encoding), after);
  const handEdits = patch.slice(0, 10_000).toWellFormed();
  return [{ type: "proposed", step: id, proposal: { ...edited, summary: proposal.summary, edited: true, handEdits } }];
}

/** What is typed in the waiting proposals' tabs and not saved. Whatever may end a proposal records this first. */
export async function unsavedEdits(open: ReadOnlyTask, editor: Editor): Promise<TaskEvent[]> {
  const events: TaskEvent[] = [];
  for (const step of new Set(open.task.proposals.map((each) => each.step))) {
    const text = editor.unsavedProposal(step);
    if (text !== undefined) events.push(...(await editedProposal(open, step, text)));
  }
  return events;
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
  if (command) return { ...bare(origin.before), command };
  if (origin.from) {
    if ((change || isSaidMore) && !origin.opaque && route === "session") return undefined;
    return { ...bare(origin.from.hash), warnings: change ? [`This only moves the file. Still to do: ${change}`] : [] };
  }
  if (action !== "delete" || origin.before === null || route === "manual") return undefined;
  if (isSaidMore && !origin.opaque && linkIn(origin.before) === undefined) return undefined;
  return { ...(await propose(open, authorization, before, null)), edited: false };
}

/** Proposes again, with no model, a change that was set aside, outdated or is gone. It is laid over the file as it is. */
export async function reused(open: ReadOnlyTask, editor: Editor, chosen: string): Promise<TaskEvent[]> {
  const { task, disk, contents } = open;
  const path = decide.writablePath(task, chosen);
  const { origin: base, proposal } = disk.gone.includes(path)
    ? { origin: originOf(task, path), proposal: bare(changedContent(task, path) ?? null) }
    : (proposalFor(task, path) ?? setAside(task, path) ?? {});
  if (!base || !proposal) refuse(`No earlier change to ${path} is waiting.`);
  const { text, ...grant } = await readGrant(open, editor, path);
  const { origin } = grant;
  origin.mode ??= base.mode;
  if (linkIn(origin.before) !== undefined && proposal.after !== null) refuse(`${path} has become a link.`);

  async function laidOver(base: Origin, { after, command }: Proposal): Promise<Partial<Proposal>> {
    if (command) return { after: origin.before };
    if (after === null) return propose(open, { path, origin }, text, null);
    if (after === base.from?.hash) return { after: origin.from?.hash ?? after };
    const [was, is] = [
      await contents.text(base.from && origin.from ? base.from.hash : base.before, base.encoding),
      await contents.text(after, base.encoding),
    ];
    const merged =
      overlaid(was, is, text) ??
      refuse(
        `That change and ${path} now differ in the same lines. Open it and copy what you need, or write the file again.`,
      );
    return propose(open, { path, origin }, text, merged);
  }
  const again = { ...proposal, ...(await laidOver(base, proposal)) };
  if (again.after === origin.before && !again.command) refuse(`${path} holds that change already.`);
  const step = randomUUID();
  return [
    ...decide.authorize(task, disk, { path, ...grant }, { step, route: task.steps.at(-1)?.route ?? "session" }),
    { type: "proposed", proposal: again },
    { type: "stepEnded", step, end: "answered" },
  ];
}
