import { requireIdle, revoke } from "../task/decide.ts";
import { refuse } from "../task/refusal.ts";
import { underReview } from "../task/state.ts";
import { planUndo, type UndoPlan } from "../task/undo.ts";
import { assertWritable, snapshot } from "../workspace/files/snapshot.ts";
import type { OpenTask } from "./open-task.ts";
import { problemNotes } from "./side-effects.ts";
import { requireSaved, write } from "./writing.ts";

export function undo(open: OpenTask, chosen?: string): Promise<void> {
  const path = chosen ?? underReview(open.task) ?? refuse("Name the file to undo.");
  return askOrUndo(open, planUndo(open.task, open.disk, path));
}

export const undoTask = (open: OpenTask) => askOrUndo(open, planUndo(open.task, open.disk));

export async function answerUndo(open: OpenTask, confirmed: boolean): Promise<void> {
  const plans = open.live.undo ?? refuse("No undo is waiting.");
  open.live.undo = undefined;
  if (confirmed) await carryOut(open, plans);
}

async function askOrUndo(open: OpenTask, plans: UndoPlan[]): Promise<void> {
  const risky = plans.filter((plan) => plan.losesWork).map((plan) => plan.undo.path);
  if (!risky.length) return carryOut(open, plans);
  await storeAll(open, plans);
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

async function carryOut(open: OpenTask, plans: UndoPlan[]): Promise<void> {
  requireIdle(open.task);
  await storeAll(open, plans);
  const authorized = plans.some(({ undo }) => undo.path === open.task.authorization?.path);
  await open.record([
    ...plans.flatMap(({ undo }) => problemNotes(open, undo.path)),
    ...(authorized ? revoke(open.task) : []),
  ]);
  for (const { undo, origin } of plans) {
    if (undo.from === undo.to) await open.record([{ type: "undone", undo }]);
    else await write(open, { type: "undoing", undo }, { ...undo, origin });
  }
}

/** Nothing is undone unless every file is as planned and can be put back, and what it holds is safely stored. */
async function storeAll(open: OpenTask, plans: UndoPlan[]): Promise<void> {
  if (open.live.committing) refuse("The task is being committed. Wait for it, or stop it.");
  for (const { path, from, to } of plans.map((plan) => plan.undo)) {
    requireSaved(open, path);
    const { hash, bytes } = await snapshot(open.task.root, path);
    if (hash !== from) refuse(`${path} has changed again, so nothing was undone. Look at it, then undo once more.`);
    if (bytes) await open.put(bytes);
    if (from !== to) await Promise.all([assertWritable(open.task.root, path), open.bytes(to)]);
  }
}
