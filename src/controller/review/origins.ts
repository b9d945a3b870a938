import { join } from "node:path";
import { fileChangeOf } from "../../contract/revision.ts";
import type { Origin, TaskEvent } from "../../task/events.ts";
import { refuse } from "../../task/refusal.ts";
import { fileState, inForce, shownRevision, type Task } from "../../task/state.ts";
import { readText } from "../../workspace/files/encoding.ts";
import { linkAt } from "../../workspace/files/links.ts";
import { assertWritable, snapshot } from "../../workspace/files/snapshot.ts";
import type { ReadOnlyTask } from "../open/disk.ts";
import type { Editor } from "../ports.ts";

/** The file as a step finds it, stored so that it can be put back. */
export async function readOrigin(
  { task, target, contents }: ReadOnlyTask,
  editor: Editor,
  path: string,
): Promise<{ origin: Origin; text: string }> {
  requireSaved(task, editor, path);
  const link = fileChangeOf(shownRevision(task), path)?.action === "delete" && (await linkAt(task.root, path));
  if (link) return { origin: { before: link, encoding: "utf8" }, text: await contents.text(link) };
  const [{ hash, bytes, mode, missingDirectory }] = await Promise.all([
    snapshot(task.root, path),
    assertWritable(task.root, path),
  ]);
  const [{ text, encoding }] = await Promise.all([readText(target, path, bytes), bytes && contents.put(bytes)]);
  return { origin: { before: hash, encoding, mode, missingDirectory }, text };
}

/** One that cannot be read or written is refused at its own step. */
export async function watchLaterFiles(open: ReadOnlyTask, editor: Editor, own: string): Promise<TaskEvent[]> {
  const origins: Record<string, Origin> = {};
  for (const path of inForce(open.task)?.files ?? []) {
    const { status, watched } = fileState(open.task, path);
    const read =
      path !== own && status === "todo" && !watched && (await readOrigin(open, editor, path).catch(() => {}));
    if (read) origins[path] = read.origin;
  }
  return Object.keys(origins).length ? [{ type: "watched", origins }] : [];
}

export function requireSaved({ root }: Task, editor: Editor, path: string): void {
  if (editor.isUnsaved(join(root, path)))
    refuse(`${path} has unsaved changes. Save it first, so that nothing you typed is lost.`, "save");
}
