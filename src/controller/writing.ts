import { join } from "node:path";
import { syncBlobs } from "../store/blobs.ts";
import * as decide from "../task/decide.ts";
import type { Hash, Origin, TaskEvent } from "../task/events.ts";
import { refuse } from "../task/refusal.ts";
import { fileState, type Task, underReview } from "../task/state.ts";
import { linkIn } from "../workspace/files/links.ts";
import { writeProjectFile } from "../workspace/files/write.ts";
import { takeHandEdits } from "./hand-edits.ts";
import type { OpenTask } from "./open-task.ts";

export async function apply(open: OpenTask, onScreen?: string): Promise<void> {
  requireStep(open.task, onScreen);
  const { path, origin } = decide.waitingProposal(open.task);
  await takeHandEdits(open);
  requireSaved(open, path);
  const { after } = decide.waitingProposal(open.task).proposal;
  if (after === origin.before) refuse(`With your edits the proposal no longer changes ${path}. Reject it instead.`);
  open.problemsBefore = open.ports.editor.problems(open.task.root);
  await write(open, { type: "applying" }, { path, from: origin.before, to: after, origin });
}

/** Announces a write, makes it, and lets the disk say how it went, exactly as it would after a crash. */
export async function write(
  open: OpenTask,
  announcement: TaskEvent,
  { path, from, to, origin }: { path: string; from: Hash; to: Hash; origin: Origin },
): Promise<void> {
  const bytes = await open.bytes(to);
  // What is about to go must be in the store, whatever has happened to the store since it was put there.
  await open.bytes(from).catch(async () => {
    await open.store(path);
    await open.bytes(from);
  });
  await syncBlobs(open.directory);
  await open.record([announcement]);
  try {
    await writeProjectFile({
      root: open.task.root,
      path,
      expected: from,
      bytes,
      link: linkIn(to),
      mode: origin.mode,
      prune: origin.missingDirectory,
      isUnsaved: (file) => open.ports.editor.isUnsaved(file),
    });
  } finally {
    await open.settle();
  }
}

export async function keep(open: OpenTask): Promise<void> {
  const path = underReview(open.task);
  if (path !== undefined) await open.store(path);
  await open.record(decide.keep(open.task, open.disk));
}

export async function skip(open: OpenTask, path: string): Promise<void> {
  if (fileState(open.task, path).writes.length) await open.store(path);
  await open.record(decide.skip(open.task, open.disk, path));
}

export function requireSaved(open: OpenTask, path: string): void {
  if (open.ports.editor.isUnsaved(join(open.task.root, path))) {
    refuse(`${path} has unsaved changes. Save it first, so that nothing you typed is lost.`, "save");
  }
}

export function requireStep(task: Task, onScreen?: string): void {
  if (onScreen !== undefined && onScreen !== task.authorization?.step) refuse("That proposal is no longer waiting.");
}
