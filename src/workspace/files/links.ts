import { readlink, symlink, unlink } from "node:fs/promises";
import { join, posix } from "node:path";
import { confine } from "./paths.ts";

// A symbolic link as an entry of its own, which only a deletion and its undo concern. Its mark stands in for a hash.

const MARK = "link:";

/** Where the link with this mark leads. */
export const linkIn = (mark: string | null) => (mark?.startsWith(MARK) ? mark.slice(MARK.length) : undefined);

/** The mark of the link at a real folder's path, if there is one. */
export async function linkAt(root: string, path: string): Promise<string | undefined> {
  try {
    await confine(root, posix.dirname(`./${path}`).slice(2));
    return MARK + (await readlink(join(root, path)));
  } catch {
    return undefined;
  }
}

export async function removeLink(root: string, path: string, mark: string): Promise<void> {
  if ((await linkAt(root, path)) !== mark) throw new Error(`${path} is no longer that link, so nothing was deleted.`);
  await unlink(join(root, path));
}

/** It never replaces what has appeared there. */
export const restoreLink = async (root: string, path: string, target: string) =>
  symlink(target, await confine(root, path));
