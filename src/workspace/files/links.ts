import { readlink } from "node:fs/promises";
import { join, posix } from "node:path";
import { confine } from "./paths.ts";

// A symbolic link as an entry of its own. Its mark stands in for a hash.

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
