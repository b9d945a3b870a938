import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { replaceFile } from "../store/blobs.ts";
import type { Bookmark } from "../store/bookmark.ts";
import { isOutdated } from "../store/journal.ts";
import { bookmarkFile, currentFile, storeFor } from "../store/places.ts";
import { currentIn, lockDirectory } from "../store/tasks.ts";
import { interrupt, settle } from "../task/settle.ts";
import { isFinished, taskPaths } from "../task/state.ts";
import { summarize } from "../task/summary.ts";
import { stampAt } from "../workspace/files/snapshot.ts";
import type { OpenTask } from "./open-task.ts";

/** Lets the next activation answer without restoring, unless restoring would change the task or find it taken. */
export async function leaveBookmark(open: OpenTask): Promise<void> {
  const { task, journal } = open;
  // No stamp tells whether another file has changed under a result.
  if (journal.unwritten || (!isFinished(task) && task.evidence.length)) return;
  const store = storeFor(open.ports.storage, task.root);
  const files = [
    currentFile(store),
    journal.file,
    lockDirectory(store),
    ...taskPaths(task).map((path) => join(task.root, path)),
  ];
  // Taken before anything is read, so that a change in between voids the bookmark.
  const stamps: Bookmark["stamps"] = files.map((file) => [file, stampAt(file)]);
  const [current, outdated, claims] = await Promise.all([
    currentIn(store),
    isOutdated(journal),
    readdir(lockDirectory(store)),
    open.readDisk(),
  ]);
  if (current?.id !== task.id || outdated || claims.length) return;
  if (settle(task, open.disk).length || interrupt(task).length) return;
  const summary = summarize(task, open.disk, task.notice);
  const bookmark: Bookmark = { id: task.id, summary, finished: isFinished(task), stamps };
  await replaceFile(bookmarkFile(store), JSON.stringify(bookmark));
}
