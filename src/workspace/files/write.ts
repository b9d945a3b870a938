import { readdir, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { syncFolder } from "../../disk-writes.ts";
import { messageOf } from "../../errors.ts";
import { hasOwnAccess } from "./access.ts";
import { foldersAbove } from "./paths.ts";
import { type Change, clearLeftovers, type Prepared, prepare, type Writer } from "./prepare.ts";
import { missingFolderOf } from "./snapshot.ts";

type Emptied = Pick<Change, "path" | "prune" | "isVacating">;

/**
 * The one function that writes project files. It makes all of the changes or none. Each change is prepared first, and so
 * is the change that would take it back, so neither going on nor going back needs any more room on the disk.
 */
export async function writeBatch(writer: Writer, changes: Change[]): Promise<void> {
  const { root } = writer;
  const prepared: { change: Change; forward: Prepared; back?: Prepared }[] = [];
  const made: typeof prepared = [];
  let emptied: Emptied[] = [];
  try {
    for (const change of inOrder(changes)) {
      await clearLeftovers(root, change.path);
      const each: (typeof prepared)[number] = { change, forward: await prepare(writer, change, "new") };
      prepared.push(each);
      if (change.from === null) emptied.push({ path: change.path, prune: await missingFolderOf(root, change.path) });
      if (prepared.length < changes.length) each.back = await prepare(writer, inverseOf(change), "back");
    }
    for (const each of prepared) {
      await each.forward.land();
      made.unshift(each);
    }
    emptied = changes.filter(({ to }) => to === null);
  } catch (error) {
    const stuck: string[] = [];
    for (const { change, back } of made) await back?.land().catch(() => stuck.push(change.path));
    if (!stuck.length) throw error;
    const cause = messageOf(error).replace(", so nothing was written", "");
    throw new Error(`${cause} These files were written before that, and could not be put back: ${stuck.join(", ")}.`);
  } finally {
    for (const { forward, back } of prepared) await Promise.all([forward.discard(), back?.discard()]);
    await removeEmptyFolders(root, emptied);
    for (const folder of new Set(made.map(({ change }) => dirname(join(root, change.path))))) await syncFolder(folder);
  }
}

export function inverseOf({ from, to, fromMode, toMode, fromLike, toLike, ...same }: Change): Change {
  return { ...same, from: to, to: from, fromMode: toMode, toMode: fromMode, fromLike: toLike, toLike: fromLike };
}

/**
 * Deletions come last, so that a moved file is in the project at every instant. A move that changes only the case of a
 * name is the exception: where the file system ignores case, the old name must go first.
 */
function inOrder(changes: Change[]): Change[] {
  const written = new Set(changes.flatMap(({ path, to }) => (to === null ? [] : path.toLowerCase())));
  const rank = ({ path, to }: Change) => (to !== null ? 1 : written.has(path.toLowerCase()) ? 0 : 2);
  return changes.toSorted((one, other) => rank(one) - rank(other));
}

/** The deepest first. `rmdir` refuses a folder that holds anything. */
export async function removeEmptyFolders(root: string, files: Emptied[]): Promise<void> {
  const folders = files.flatMap(({ path, prune }) =>
    foldersAbove(path).filter((folder) => prune !== undefined && `${folder}/`.startsWith(`${prune}/`)),
  );
  const vacated = new Set(files.flatMap(({ path, isVacating }) => (isVacating ? foldersAbove(path) : [])));
  async function remove(folder: string): Promise<void> {
    const absolute = join(root, folder);
    if (vacated.has(folder) && ((await readdir(absolute)).length || (await hasOwnAccess(absolute)))) return;
    await rmdir(absolute);
  }
  for (const folder of [...new Set(folders)].sort().reverse()) await remove(folder).catch(() => {});
}
