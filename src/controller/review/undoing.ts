import { storeFile } from "../../project/disk.ts";
import { losesWork, planUndo, planUndoAll } from "../../task/batch.ts";
import { closeDraft } from "../../task/decide.ts";
import { revokeWrites } from "../../task/decide-files.ts";
import { failedCommand } from "../../task/drafts.ts";
import type { IntentOf } from "../../task/intents.ts";
import { notices } from "../../task/notice.ts";
import { refuse } from "../../task/refusal.ts";
import { fileState } from "../../task/state.ts";
import type { Undo } from "../../task/values.ts";
import { locate, parentOf } from "../../workspace/files/paths.ts";
import { isStorable } from "../../workspace/files/snapshot.ts";
import type { OpenTask } from "../open/open-task.ts";
import { problemNotes } from "../open/problem-list.ts";
import type { Editor } from "../ports.ts";
import { requireSaved } from "./origins.ts";

export async function undo(open: OpenTask, editor: Editor, intent: IntentOf<"undo" | "undoTask">): Promise<void> {
  const { task, disk } = open;
  const undos = intent.type === "undo" ? planUndo(task, disk, intent.path) : planUndoAll(task, disk);
  const risky = undos.filter((each) => losesWork(task, each)).map(({ path }) => path);
  if (!risky.length) return carryOut(open, editor, undos);
  await storable(open, editor, undos);
  open.live.undo = undos;
  refuse(
    `Nothing is undone yet: ${risky.join(", ")} holds changes that this task did not make. Confirm in the sidebar.`,
  );
}

export async function answerUndo(open: OpenTask, editor: Editor, confirmed: boolean): Promise<void> {
  const undos = open.live.undo ?? refuse("No undo is waiting.");
  open.live.undo = undefined;
  if (confirmed) await carryOut(open, editor, undos);
}

async function carryOut(open: OpenTask, editor: Editor, wanted: Undo[]): Promise<void> {
  const undos = await storable(open, editor, wanted);
  const paths = undos.map(({ path }) => path);
  const left = wanted.map(({ path }) => path).filter((path) => !paths.includes(path));
  if (!undos.length) refuse(left.map(notices.notUndone).join(" "));
  // A command that failed was a part of the batch, and its draft goes with it.
  const failed = paths.some((path) => open.task.lastBatch.includes(path)) && failedCommand(open.task)?.path;
  await open.record([
    ...(failed && !paths.includes(failed) ? closeDraft(open.task, failed) : []),
    ...(await problemNotes(open, open.live.problems, paths)),
    ...paths.flatMap((path) => closeDraft(open.task, path)),
    ...revokeWrites(open.task, paths),
  ]);
  await open.write({ type: "undoing", undos, left: left.length ? left : undefined });
}

/**
 * Stores what each file holds, and refuses unless all are still as planned. A command can make what cannot be stored,
 * such as a folder. That is left out, so that it does not stand in the way of the others.
 */
async function storable(open: OpenTask, editor: Editor, undos: Undo[]): Promise<Undo[]> {
  const { task } = open;
  const stored: Undo[] = [];
  for (const undo of undos) {
    const { path, from } = undo;
    const isGenerated = fileState(task, path).writes.at(-1)?.by === "command";
    if (isGenerated && !(await isStorable(task.root, path))) continue;
    requireSaved(task, editor, path);
    await locate(task.root, parentOf(path));
    if ((await storeFile(open, path)) !== from)
      refuse(`${path} has changed again, so nothing was undone. Look at it, then undo once more.`);
    stored.push(undo);
  }
  return stored;
}
