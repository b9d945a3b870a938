import { join } from "node:path";
import { fileChangeOf } from "../../contract/revision.ts";
import type { Origin, Proposal, TaskEvent } from "../../task/events.ts";
import { withItsMove } from "../../task/proposals.ts";
import { refuse } from "../../task/refusal.ts";
import { type Authorization, fileState, inForce, shownRevision, type Task } from "../../task/state.ts";
import { readText } from "../../workspace/files/encoding.ts";
import { linkAt } from "../../workspace/files/links.ts";
import { assertWritable, snapshot } from "../../workspace/files/snapshot.ts";
import { visibilityOf } from "../../workspace/reading/visibility.ts";
import type { ReadOnlyTask } from "../open/disk.ts";
import type { Editor } from "../ports.ts";

/** What a step starts from: its file, the text to change, and the files that go with it. */
export async function readGrant(
  open: ReadOnlyTask,
  editor: Editor,
  path: string,
): Promise<Pick<Authorization, "origin" | "others"> & { text: string }> {
  const { task, target } = open;
  const own = await readOrigin(open, editor, path);
  const [, from] = withItsMove(task, path);
  if (from !== undefined) {
    if (own.origin.before !== null) refuse(`${path} exists, and a move never overwrites. Remove it, or skip the move.`);
    // What is hidden may have changed since the contract was approved.
    if ((await (await visibilityOf(target)).verdictOf(from)) !== "visible")
      refuse(`${from} is ignored or may hold secrets, and a move would show it to the model. Move it yourself.`);
    const { origin, text } = await readOrigin(open, editor, from);
    if (origin.mode === undefined) refuse(`${from} is ${origin.before ? "a link" : "gone"}, so it cannot be moved.`);
    const { encoding, mode, opaque, before: hash } = origin;
    return {
      text,
      origin: { ...own.origin, encoding, mode, opaque, from: { path: from, hash } },
      others: [{ path: from, origin, proposal: bare(null) }],
    };
  }
  const { command } = fileChangeOf(shownRevision(task), path) ?? {};
  if (!command) return own;
  // One run makes them all, so each must be stored before it.
  const others = [];
  for (const file of shownRevision(task)?.contract.files ?? []) {
    const isWaiting = inForce(task)?.files.includes(file.path) && fileState(task, file.path).status === "todo";
    if (file.path === path || file.command !== command || !isWaiting) continue;
    const { origin } = await readOrigin(open, editor, file.path);
    others.push({ path: file.path, origin, proposal: { ...bare(origin.before), command } });
  }
  return { ...own, others };
}

export const bare = (after: Proposal["after"]): Proposal => ({
  after,
  edited: false,
  added: 0,
  removed: 0,
  warnings: [],
});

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
    if (action !== "delete" && !command) throw error;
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
