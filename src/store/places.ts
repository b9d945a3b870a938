import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";

/** Where one target's tasks are stored. */
export interface TaskStore {
  root: string;
  directory: string;
}

export const storeFor = (storage: string, root: string): TaskStore => ({
  root,
  directory: join(storage, "targets", createHash("sha256").update(root).digest("hex").slice(0, 24)),
});

/** Holds the id of the current task, or nothing. */
export const currentFile = (store: TaskStore) => join(store.directory, "current");

export const bookmarkFile = (store: TaskStore) => join(store.directory, "bookmark.json");

export const hasCurrentTask = (store: TaskStore) =>
  Boolean(statSync(currentFile(store), { throwIfNoEntry: false })?.size);
