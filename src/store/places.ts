import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";

/** Where one target's tasks are stored. */
export interface Shelf {
  root: string;
  directory: string;
}

export const shelfFor = (storage: string, root: string): Shelf => ({
  root,
  directory: join(storage, "targets", createHash("sha256").update(root).digest("hex").slice(0, 24)),
});

/** Holds the id of the current task, or nothing. */
export const currentFile = (shelf: Shelf) => join(shelf.directory, "current");

export const bookmarkFile = (shelf: Shelf) => join(shelf.directory, "bookmark.json");

export const hasCurrentTask = (shelf: Shelf) => Boolean(statSync(currentFile(shelf), { throwIfNoEntry: false })?.size);
