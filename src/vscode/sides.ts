import { existsSync } from "node:fs";
import type * as vscode from "vscode";
import type { OpenTask } from "../controller/open-task.ts";
import type { Hash } from "../task/events.ts";
import { fileState, underReview } from "../task/state.ts";
import { linkIn } from "../workspace/files/links.ts";
import { fileUri } from "./buffers.ts";
import { proposalUri } from "./proposal-tab.ts";
import { storedUri } from "./stored-tab.ts";

/** What one file's diff compares. */
export interface Sides {
  path: string;
  what: "proposal" | "on disk" | "as accepted";
  uris: [left: vscode.Uri, right: vscode.Uri];
  before: Hash;
  after: Hash;
  encoding: string;
}

/** A file's proposal, the write under review, or else all of its writes. */
export function sidesOf(open: OpenTask, path: string): Sides {
  const { authorization } = open.task;
  if (authorization?.path !== path || !authorization.proposal) {
    return writtenSides(open, path, path === underReview(open.task) ? -1 : 0);
  }
  const { origin, proposal } = authorization;
  const uris: Sides["uris"] = [onDisk(open, path), proposalUri(authorization)];
  return { path, what: "proposal", uris, before: origin.before, after: proposal.after, encoding: origin.encoding };
}

/** A file's writes from this one on. A finished task shows what it left, whatever has become of the file since. */
export function writtenSides(open: OpenTask, path: string, first: number): Sides {
  const { task } = open;
  const { writes } = fileState(task, path);
  const { before = null, encoding = "utf8" } = writes.at(first) ?? {};
  const now = open.disk.files.get(path) ?? null;
  const left = task.acceptance ? task.acceptance.hashes[path] : task.abandoned ? writes.at(-1)?.after : undefined;
  const after = left === undefined ? now : left;
  const right = after === now ? onDisk(open, path) : storedUri(task, path, after, encoding);
  const what = task.acceptance ? "as accepted" : "on disk";
  return { path, what, uris: [storedUri(task, path, before, encoding), right], before, after, encoding };
}

export function onDisk({ task, disk }: OpenTask, path: string): vscode.Uri {
  const mark = disk.files.get(path) ?? null;
  // The editor would follow a link, and show its target's text.
  if (linkIn(mark) !== undefined) return storedUri(task, path, mark);
  const uri = fileUri(task.root, path);
  return existsSync(uri.fsPath) ? uri : storedUri(task, path, null);
}
