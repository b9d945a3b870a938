import { existsSync, statSync } from "node:fs";
import type * as vscode from "vscode";
import { limits } from "../../limits.ts";
import { type ReadOnlyTask, storeFile } from "../../project/disk.ts";
import { baseOf, draftFor } from "../../task/drafts.ts";
import { fileState, type Task, underReview } from "../../task/state.ts";
import { readState } from "../../task/threads.ts";
import type { Hash, Origin } from "../../task/values.ts";
import { changedParts } from "../../text/compare.ts";
import { linkIn } from "../../workspace/files/links.ts";
import { fileUri } from "../ports/buffers.ts";
import { draftUri } from "../tabs/draft-uris.ts";
import { storedUri } from "../tabs/stored.ts";

/** What one file's diff compares. */
export interface Sides {
  path: string;
  /** Its old path, if it is moved. */
  from?: string;
  /** For the title, such as "draft" or "on disk". */
  what: string;
  uris: [left: vscode.Uri, right: vscode.Uri];
  before: Hash;
  after: Hash;
  encoding: string;
}

/** A file's draft, the write under review, or else all of its writes. */
export function sidesOf(open: ReadOnlyTask, path: string): Sides {
  const waiting = draftFor(open.task, path);
  if (!waiting) return writtenSides(open, path, path === underReview(open.task) ? -1 : 0);
  const { origin, proposal } = waiting;
  const left = origin.from ? earlier(open.task, path, origin) : onDisk(open, path);
  const { preview } = proposal;
  const right = preview ? storedUri(open.task, path, preview, origin.encoding) : draftUri(open.task, waiting);
  return {
    path,
    from: origin.from?.path,
    what: preview ? "as rehearsed" : "draft",
    uris: [left, right],
    before: baseOf(origin),
    after: preview ?? proposal.after,
    encoding: origin.encoding,
  };
}

/** A draft that has changed since it was ticked is compared with the version that was read. */
export function unreadSides(open: ReadOnlyTask, path: string): Sides {
  const { task } = open;
  const [sides, draft] = [sidesOf(open, path), draftFor(task, path)];
  const state = draft && readState(task, draft);
  if (state !== "changed") return state === "unread" ? { ...sides, what: `${sides.what}, unread` } : sides;
  const before = task.read.get(path) ?? null;
  const uris: Sides["uris"] = [storedUri(task, path, before, sides.encoding), sides.uris[1]];
  return { ...sides, from: undefined, what: `${sides.what}, changed since read`, uris, before };
}

/** A moved file's is under its old path, which the editor shows as a rename. */
const earlier = (task: Task, path: string, origin: Origin) =>
  storedUri(task, origin.from?.path ?? path, baseOf(origin), origin.encoding);

/** A file's writes from this one on. A finished task shows what it left, whatever has become of the file since. */
export function writtenSides(open: ReadOnlyTask, path: string, first: number): Sides {
  const { task } = open;
  const { writes } = fileState(task, path);
  const origin: Origin = writes.at(first) ?? { before: null, encoding: "utf8" };
  const { encoding } = origin;
  const now = open.disk.files.get(path) ?? null;
  const left = task.acceptance ? task.acceptance.hashes[path] : task.abandoned ? writes.at(-1)?.after : undefined;
  const after = left === undefined ? now : left;
  const right = after === now ? onDisk(open, path) : storedUri(task, path, after, encoding);
  const what = task.acceptance ? "as accepted" : "on disk";
  return {
    path,
    from: origin.from?.path,
    what,
    uris: [earlier(task, path, origin), right],
    before: baseOf(origin),
    after,
    encoding,
  };
}

export function onDisk({ task, disk }: ReadOnlyTask, path: string): vscode.Uri {
  const mark = disk.files.get(path) ?? null;
  // The editor would follow a link, and show its target's text.
  if (linkIn(mark) !== undefined) return storedUri(task, path, mark);
  const uri = fileUri(task.root, path);
  return existsSync(uri.fsPath) ? uri : storedUri(task, path, null);
}

/** The editor takes seconds over the diff of a large file, so that is shown as an excerpt. */
export const isLarge = (root: string, path: string) =>
  existsSync(fileUri(root, path).fsPath) && statSync(fileUri(root, path).fsPath).size > limits.largeFileBytes;

/** The changed parts as plain text, which no language server finds fault with. What is no text is shown whole. */
export async function excerptOf(open: ReadOnlyTask, sides: Sides): Promise<Sides["uris"]> {
  const { path, what, uris, before, after, encoding } = sides;
  const { task, contents } = open;
  const note = "⋯ This is an excerpt. For the whole file,\n⋯ click its name in the sidebar.\n";
  // Under one name, the review would get the tab of the proposal that has the same text, and keep its title.
  const side = async (text: string) => storedUri(task, `${path} (excerpt, ${what})`, await contents.put(note + text));
  try {
    if (uris[1].scheme === "file") await storeFile(open, path);
    const [left, right] = changedParts(await contents.text(before, encoding), await contents.text(after, encoding));
    return [await side(left), await side(right)];
  } catch {
    return uris;
  }
}
