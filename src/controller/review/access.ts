import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ReadOnlyTask } from "../../project/disk.ts";
import type { Version } from "../../task/batch.ts";
import { fileState } from "../../task/state.ts";
import { createLike } from "../../workspace/files/access.ts";
import { explained } from "../../workspace/files/faults.ts";
import { confine, entryAt } from "../../workspace/files/paths.ts";
import { hashOf } from "../../workspace/files/snapshot.ts";

// A file that is deleted or moved leaves a file in the task's storage with its owner, mode, ACL and extended attributes.

export const accessFile = ({ contents }: ReadOnlyTask, { path, writes }: Version) =>
  join(dirname(contents.folder), "access", `${hashOf(Buffer.from(path))}-${writes}`);

/** Notes who may use each of these versions, if it is the one on disk. */
export async function keepAccess(open: ReadOnlyTask, versions: Version[]): Promise<void> {
  const present = versions.filter(({ path, writes }) => fileState(open.task, path).writes.length === writes);
  for (const [file, path] of new Map(present.map((version) => [accessFile(open, version), version.path]))) {
    const original = await confine(open.task.root, path).catch(() => undefined);
    if (!original || !(await entryAt(original))?.isFile()) continue;
    try {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await rm(file, { force: true });
      await createLike(original, file);
    } catch (error) {
      throw explained(error, `The task's note of who may read ${path}`, "written");
    }
  }
}
