import { waitingDrafts } from "../../task/drafts.ts";
import type { Action } from "../../task/goal.ts";
import { refuse } from "../../task/refusal.ts";
import type { Draft } from "../../task/state.ts";
import { whyNotWrite } from "../../task/why-not.ts";
import { requireCheckedOut } from "../../workspace/git/sparse.ts";
import type { OpenTask } from "../open/open-task.ts";
import { noteProblems } from "../open/problems.ts";
import type { Editor } from "../ports.ts";
import { requireMovable, requireSaved } from "./origins.ts";

/** Writes the drafts of these steps as one batch. A generated file has no bytes yet, and waits for its command. */
export async function writeDrafts(open: OpenTask, editor: Editor, { steps, keep }: Action & { type: "write" }) {
  const drafts = waitingDrafts(open.task).filter(({ step }) => steps.includes(step));
  await requireApplicable(open, editor, drafts);
  noteProblems(open.task, open.live, editor);
  const paths = drafts.flatMap(({ path, proposal }) => (proposal.command ? [] : path));
  await open.write({ type: "applying", paths, keep });
}

export async function requireApplicable(open: OpenTask, editor: Editor, drafts: Draft[]): Promise<void> {
  const { task, disk } = open;
  for (const { path, origin } of drafts)
    for (const each of [path, origin.from?.path ?? path]) requireSaved(task, editor, each);
  const why = whyNotWrite(task, disk, drafts);
  if (why) refuse(why);
  await requireMovable(
    open,
    drafts.flatMap(({ origin }) => origin.from?.path ?? []),
  );
  await requireCheckedOut(
    task.root,
    drafts.flatMap(({ path, origin }) => (origin.before === null ? path : [])),
  );
}
