import { approvedPath } from "../../task/decide-files.ts";
import type { Hash, Origin, TaskEvent } from "../../task/events.ts";
import { linkIn } from "../../workspace/files/links.ts";
import { writeProjectFile } from "../../workspace/files/write.ts";
import { storeFile } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Editor } from "../ports.ts";

export interface Change {
  path: string;
  from: Hash;
  to: Hash;
  origin: Origin;
}

/**
 * Announces writes, makes all of them or none, and lets the disk say how it went, exactly as it would after a crash.
 */
export async function write(open: OpenTask, editor: Editor, announcement: TaskEvent, changes: Change[]): Promise<void> {
  const { task, contents } = open;
  const make = async ({ path, from, to, origin }: Change) =>
    writeProjectFile({
      root: task.root,
      path: approvedPath(task, path),
      expected: from,
      bytes: await contents.bytes(to),
      link: linkIn(to),
      mode: origin.mode,
      prune: origin.missingDirectory,
      isUnsaved: editor.isUnsaved,
    });
  for (const { path, from, to } of changes) {
    await contents.bytes(to);
    // What is about to go must be in the store, whatever has happened to the store since it was put there.
    await contents.bytes(from).catch(() => storeFile(open, path).then(() => contents.bytes(from)));
  }
  await contents.sync();
  await open.record([announcement]);
  const made: Change[] = [];
  try {
    for (const change of changes) {
      await make(change);
      made.unshift(change);
    }
  } catch (error) {
    // A file that cannot be put back is found as written, and can be undone later.
    for (const change of made) await make({ ...change, from: change.to, to: change.from }).catch(() => {});
    throw error;
  } finally {
    await open.settle();
  }
}
