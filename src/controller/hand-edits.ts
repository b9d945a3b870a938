import { refuse } from "../task/refusal.ts";
import { compare } from "../text/compare.ts";
import { rewrite } from "../text/edits.ts";
import type { OpenTask } from "./open-task.ts";
import { propose } from "./proposing.ts";

/**
 * Records the developer's version of a proposal, also of one that no longer waits. The editor evens out line endings,
 * so their text is laid over the file's own.
 */
export async function editProposal(open: OpenTask, id: string, text: string): Promise<void> {
  const { path, origin, proposal, offered, fate } = open.task.steps.find((step) => step.id === id) ?? {};
  if (!path || !origin || !proposal || offered === undefined)
    refuse("That proposal belongs to another task. Copy your text from it.");
  if (fate === "applied") refuse(`That proposal has been applied. Edit ${path} itself.`);
  if (proposal.after === null) refuse("A deletion cannot be edited. Apply it or reject it.");
  const before = await open.text(origin.before, origin.encoding);
  const after = await rewrite(before, text);
  const edited = await propose(open, { step: id, path, origin }, before, after);
  if (edited.after === proposal.after) return;
  const { patch } = await compare(path, await open.text(offered, origin.encoding), after);
  const handEdits = patch.slice(0, 10_000).toWellFormed();
  await open.record([
    { type: "proposed", step: id, proposal: { ...edited, summary: proposal.summary, edited: true, handEdits } },
  ]);
}

/** Stores what is typed in the waiting proposal's tab and not saved. Whatever may end that proposal does this first. */
export async function takeHandEdits(open: OpenTask): Promise<void> {
  const { step, proposal } = open.task.authorization ?? {};
  const text = step !== undefined && proposal ? open.ports.editor.unsavedProposal(step) : undefined;
  if (step !== undefined && text !== undefined) await editProposal(open, step, text);
}
