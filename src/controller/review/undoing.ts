import { closeProposal, requireIdle, revoke } from "../../task/decide.ts";
import { refuse } from "../../task/refusal.ts";
import { planUndo, planUndoAll, type UndoPlan } from "../../task/undo.ts";
import { assertWritable, snapshot } from "../../workspace/files/snapshot.ts";
import type { IntentOf } from "../intents.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Editor } from "../ports.ts";
import { problemNotes } from "../prompts/problems.ts";
import { requireSaved } from "./origins.ts";
import { write } from "./writing.ts";

export async function undo(open: OpenTask, editor: Editor, intent: IntentOf<"undo" | "undoTask">): Promise<void> {
  const { task, disk } = open;
  const plans = intent.type === "undo" ? planUndo(task, disk, intent.path) : planUndoAll(task, disk);
  const risky = plans.filter((plan) => plan.losesWork).map((plan) => plan.undo.path);
  if (!risky.length) return carryOut(open, editor, plans);
  await storeAll(open, editor, plans);
  open.live.undo = plans;
  // The question is about this moment of the task, and lapses with it.
  const { epoch } = open.task;
  open
    .signalWhile((task) => task.epoch === epoch)
    .addEventListener("abort", () => {
      open.live.undo = undefined;
    });
  refuse(
    `Nothing is undone yet: ${risky.join(", ")} holds changes that this task did not make. Confirm in the sidebar.`,
  );
}

export async function answerUndo(open: OpenTask, editor: Editor, confirmed: boolean): Promise<void> {
  const plans = open.live.undo ?? refuse("No undo is waiting.");
  open.live.undo = undefined;
  if (confirmed) await carryOut(open, editor, plans);
}

async function carryOut(open: OpenTask, editor: Editor, plans: UndoPlan[]): Promise<void> {
  requireIdle(open.task);
  await storeAll(open, editor, plans);
  const paths = plans.map(({ undo }) => undo.path);
  await open.record([
    ...(await problemNotes(open, open.live.problems, paths)),
    ...paths.flatMap((path) => closeProposal(open.task, path)),
    ...(paths.includes(open.task.authorization?.path ?? "") ? revoke(open.task) : []),
  ]);
  for (const { undo, origin } of plans) {
    if (undo.from === undo.to) await open.record([{ type: "undone", undo }]);
    else await write(open, editor, { type: "undoing", undo }, [{ ...undo, origin }]);
  }
}

/** Nothing is undone unless every file is as planned and can be put back, and what it holds is safely stored. */
async function storeAll(open: OpenTask, editor: Editor, plans: UndoPlan[]): Promise<void> {
  if (open.live.committing) refuse("The task is being committed. Wait for it, or stop it.");
  for (const { path, from, to } of plans.map((plan) => plan.undo)) {
    requireSaved(open.task, editor, path);
    const { hash, bytes } = await snapshot(open.task.root, path);
    if (hash !== from) refuse(`${path} has changed again, so nothing was undone. Look at it, then undo once more.`);
    if (bytes) await open.contents.put(bytes);
    if (from !== to) await Promise.all([assertWritable(open.task.root, path), open.contents.bytes(to)]);
  }
}
