import { fileChangeOf } from "../contract/revision.ts";
import type { Origin, TaskEvent } from "../task/events.ts";
import { fileState, inForce, shownRevision } from "../task/state.ts";
import { readText } from "../workspace/files/encoding.ts";
import { linkAt } from "../workspace/files/links.ts";
import { assertWritable, snapshot } from "../workspace/files/snapshot.ts";
import type { OpenTask } from "./open-task.ts";
import { requireSaved } from "./writing.ts";

/** The file as a step finds it, stored so that it can be put back. */
export async function readOrigin(open: OpenTask, path: string): Promise<{ origin: Origin; text: string }> {
  const { task, target } = open;
  requireSaved(open, path);
  const link = fileChangeOf(shownRevision(task), path)?.action === "delete" && (await linkAt(task.root, path));
  if (link) return { origin: { before: link, encoding: "utf8" }, text: await open.text(link, "utf8") };
  const [{ hash, bytes, mode, missingDirectory }] = await Promise.all([
    snapshot(task.root, path),
    assertWritable(task.root, path),
  ]);
  const [{ text, encoding }] = await Promise.all([readText(target, path, bytes), bytes && open.put(bytes)]);
  return { origin: { before: hash, encoding, mode, missingDirectory }, text };
}

/** One that cannot be read or written is refused at its own step. */
export async function watchLaterFiles(open: OpenTask, own: string): Promise<TaskEvent[]> {
  const origins: Record<string, Origin> = {};
  for (const path of inForce(open.task)?.files ?? []) {
    const { status, watched } = fileState(open.task, path);
    const read = path !== own && status === "todo" && !watched && (await readOrigin(open, path).catch(open.log));
    if (read) origins[path] = read.origin;
  }
  return Object.keys(origins).length ? [{ type: "watched", origins }] : [];
}
