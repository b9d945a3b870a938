import { readFileSync } from "node:fs";
import type { TaskSummary } from "../task/summary.ts";
import { stampAt } from "../workspace/files/snapshot.ts";
import { bookmarkFile, type TaskStore } from "./places.ts";

/** What restoring the current task would give, for as long as none of the stamped files changes. Only a cache. */
export interface Bookmark {
  id: string;
  summary: TaskSummary;
  finished: boolean;
  stamps: [file: string, stamp: string][];
}

/** Synchronous, because during the editor's start every pause is a wait for other extensions to load. */
export function readBookmark(store: TaskStore): Bookmark | undefined {
  try {
    const bookmark: Bookmark = JSON.parse(readFileSync(bookmarkFile(store), "utf8"));
    return bookmark.stamps.every(([file, stamp]) => stampAt(file) === stamp) ? bookmark : undefined;
  } catch {
    return undefined;
  }
}
