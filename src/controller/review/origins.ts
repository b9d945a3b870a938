import { join } from "node:path";
import { fileChangeOf, tickedFiles } from "../../contract/revision.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { plainProposal } from "../../task/drafts.ts";
import type { TaskEvent } from "../../task/events.ts";
import { destinationOf, ownerOf, sourceOf } from "../../task/moves.ts";
import { refuse } from "../../task/refusal.ts";
import type { WriteStep } from "../../task/state.ts";
import { fileState, inForce, originOf, shownRevision, type Task } from "../../task/state.ts";
import type { Hash, Origin } from "../../task/values.ts";
import { readText } from "../../workspace/files/encoding.ts";
import { linkAt } from "../../workspace/files/links.ts";
import { assertWritable, snapshot } from "../../workspace/files/snapshot.ts";
import { visibilityOf } from "../../workspace/reading/visibility.ts";
import type { Editor } from "../ports.ts";

/** What a step starts from: its file, the text to change, and the drafts that come with its own. */
export async function readGrant(
  open: ReadOnlyTask,
  editor: Editor,
  path: string,
): Promise<Pick<WriteStep, "origin" | "others"> & { text: string }> {
  const { task, disk } = open;
  const revision = shownRevision(task);
  const moved = disk.gone.includes(path) && originOf(task, path)?.from?.path;
  // A move that is gone would come back with the content of that time.
  if (moved) requireVacated(open, moved, disk.files.get(moved) ?? null);
  const own = await readOrigin(open, editor, path);
  const { command, replaces } = fileChangeOf(revision, path) ?? {};
  const from = sourceOf(task, path);
  const isVacated = requireVacated(open, path, own.origin.before);
  if (from !== undefined) {
    if (own.origin.before !== null && !isVacated && !replaces)
      refuse(`${path} exists, and a move never overwrites. Remove it, or skip the move.`);
    await requireMovable(open, [from]);
    const { origin, text } = await readOrigin(open, editor, from);
    if (origin.mode === undefined) refuse(`${from} is ${origin.before ? "a link" : "gone"}, so it cannot be moved.`);
    const { encoding, mode, opaque, before: hash } = origin;
    return {
      text,
      origin: { ...own.origin, encoding, opaque, from: { path: from, hash, mode } },
      others: ownerOf(task, from) === path ? [{ path: from, origin, proposal: plainProposal(null) }] : [],
    };
  }
  if (!command) return isVacated ? { text: "", origin: { ...own.origin, opaque: undefined, startsEmpty: true } } : own;
  // One run makes them all, so each must be stored before it.
  const others = [];
  for (const file of revision ? tickedFiles(revision) : []) {
    if (file.path === path || file.command !== command) continue;
    const { origin } = await readOrigin(open, editor, file.path);
    others.push({ path: file.path, origin, proposal: { ...plainProposal(origin.before), command } });
  }
  return { ...own, others };
}

/** Whether a move takes away what the path holds now. Refuses if the path has been edited since that was copied. */
function requireVacated({ task, disk }: ReadOnlyTask, path: string, now: Hash): boolean {
  if (destinationOf(task, path) !== undefined) return true;
  const to = shownRevision(task)?.contract.files.find(({ from }) => from === path)?.path ?? "";
  const copied = fileState(task, to).writes.find(({ from }) => from?.path === path)?.from;
  const isReplaced = fileState(task, path).writes.some(({ before }) => before === copied?.hash);
  if (!copied || (isReplaced && !disk.gone.includes(path))) return false;
  if (now === null || now === copied.hash) return true;
  return refuse(
    `${path} has changed since it was moved to ${to}. Undo that move and make it again, so that no edit is lost.`,
  );
}

/** What is hidden may change at any time, and under its new name a moved file would be in the model's view. */
export async function requireMovable({ target }: ReadOnlyTask, oldPaths: string[]): Promise<void> {
  const visibility = oldPaths.length > 0 && (await visibilityOf(target));
  for (const path of oldPaths) {
    if (visibility && (await visibility.verdictOf(path)) !== "visible")
      refuse(`${path} is ignored or may hold secrets, and a move would show it to the model. Move it yourself.`);
  }
}

/** The file as a step finds it, stored so that it can be put back. */
async function readOrigin({ task, target, contents }: ReadOnlyTask, editor: Editor, path: string) {
  requireSaved(task, editor, path);
  const { action, command } = fileChangeOf(shownRevision(task), path) ?? {};
  const link = action === "delete" && (await linkAt(task.root, path));
  if (link) return { origin: { before: link, encoding: "utf8" } as Origin, text: await contents.text(link) };
  const [{ hash, bytes, mode, missingDirectory }] = await Promise.all([
    snapshot(task.root, path),
    assertWritable(task.root, path),
  ]);
  const reading = readText(target, path, bytes).catch((error) => {
    // Only a file that is to be edited must be text.
    const isMoved =
      sourceOf(task, path) ??
      shownRevision(task)?.contract.files.some(({ from }) => from === path && !fileState(task, path).writes.length);
    if (action !== "delete" && !command && !isMoved) throw error;
    return { text: "", encoding: "utf8", opaque: true };
  });
  const [{ text, ...form }] = await Promise.all([reading, bytes && contents.put(bytes)]);
  const origin: Origin = { before: hash, ...form, mode, missingDirectory };
  return { origin, text };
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
