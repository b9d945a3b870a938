import * as decide from "../../task/decide.ts";
import type { Hash, Origin, TaskEvent } from "../../task/events.ts";
import { refuse } from "../../task/refusal.ts";
import { linkIn } from "../../workspace/files/links.ts";
import { writeProjectFile } from "../../workspace/files/write.ts";
import { storeFile } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Editor } from "../ports.ts";
import { requireSaved } from "./origins.ts";
import { unsavedEdits } from "./proposals.ts";

export async function apply(open: OpenTask, editor: Editor, onScreen?: string): Promise<void> {
  const { path, origin } = decide.waitingProposal(open.task, onScreen);
  // Here, unlike before other intents, edits that cannot be taken must stop the click.
  await open.record(await unsavedEdits(open, editor));
  requireSaved(open.task, editor, path);
  const { after } = decide.waitingProposal(open.task).proposal;
  if (after === origin.before) refuse(`With your edits the proposal no longer changes ${path}. Reject it instead.`);
  open.live.problemsBefore = editor.problems(open.task.root);
  await write(open, editor, { type: "applying" }, { path, from: origin.before, to: after, origin });
}

/** Announces a write, makes it, and lets the disk say how it went, exactly as it would after a crash. */
export async function write(
  open: OpenTask,
  editor: Editor,
  announcement: TaskEvent,
  change: { path: string; from: Hash; to: Hash; origin: Origin },
): Promise<void> {
  const { task, contents } = open;
  const { from, to, origin } = change;
  const path = decide.approvedPath(task, change.path);
  const bytes = await contents.bytes(to);
  // What is about to go must be in the store, whatever has happened to the store since it was put there.
  await contents.bytes(from).catch(() => storeFile(open, path).then(() => contents.bytes(from)));
  await contents.sync();
  await open.record([announcement]);
  try {
    await writeProjectFile({
      root: task.root,
      path,
      expected: from,
      bytes,
      link: linkIn(to),
      mode: origin.mode,
      prune: origin.missingDirectory,
      isUnsaved: editor.isUnsaved,
    });
  } finally {
    await open.settle();
  }
}
