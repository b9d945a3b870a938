import { existsSync } from "node:fs";
import { posix } from "node:path";
import * as vscode from "vscode";
import type { OpenTask } from "../controller/open-task.ts";
import { storedSurvey } from "../controller/side-effects.ts";
import { refuse } from "../task/refusal.ts";
import { fileState, underReview, writtenPaths } from "../task/state.ts";
import { earlierContent } from "../workspace/survey.ts";
import { fileUri } from "./buffers.ts";
import { editorCodec } from "./codec.ts";
import { proposalUri } from "./proposal-tab.ts";
import { storedUri } from "./stored-tab.ts";

/** `background` is the editor's own option, though its types leave it out. */
export type Placement = vscode.TextDocumentShowOptions & { background?: boolean };

export const taskDiffTitle = "Task Contract: whole diff";
export const undoLossTitle = "Task Contract: what Undo would remove";

/** The most useful view of one file: its proposal, the write under review, all of its writes, or the file itself. */
export async function showFile(open: OpenTask, path: string, placement?: Placement): Promise<void> {
  const { task } = open;
  if (task.authorization?.path === path && task.authorization.proposal) {
    return diff(onDisk(open, path), proposalUri(task.authorization), path, "proposal", placement);
  }
  const write = fileState(task, path).writes.at(path === underReview(task) ? -1 : 0);
  if (!write) return void (await vscode.commands.executeCommand("vscode.open", fileUri(task.root, path), placement));
  const before = storedUri(task, path, write.before, write.encoding);
  return diff(before, result(open, path), path, task.acceptance ? "as accepted" : "on disk", placement);
}

export async function showTaskDiff(open: OpenTask): Promise<void> {
  const paths = writtenPaths(open.task);
  if (!paths.length) refuse("This task has changed no file.");
  await many(open, taskDiffTitle, paths, (path) => {
    const [first] = fileState(open.task, path).writes;
    return [storedUri(open.task, path, first?.before ?? null, first?.encoding), result(open, path)];
  });
}

export async function showUndoLoss(open: OpenTask): Promise<void> {
  const plans = new Map(open.live.undo?.filter((plan) => plan.losesWork).map((plan) => [plan.undo.path, plan]));
  if (!plans.size) refuse("No undo is waiting.");
  await many(open, undoLossTitle, [...plans.keys()], (path) => {
    const { undo, origin } = plans.get(path) ?? {};
    const stored = (hash?: string | null) => storedUri(open.task, path, hash ?? null, origin?.encoding);
    return [stored(undo?.from), stored(undo?.to)];
  });
}

export async function showUndone(open: OpenTask, path: string): Promise<void> {
  const { from, to } = fileState(open.task, path).undone ?? refuse(`Nothing of ${path} was undone.`);
  const encoding = await encodingOf(open, path, to);
  await diff(
    storedUri(open.task, path, to, encoding),
    storedUri(open.task, path, from, encoding),
    path,
    "what was undone",
  );
}

export async function showOutside(open: OpenTask, path: string): Promise<void> {
  const change = open.live.outside.find((each) => each.path === path);
  const earlier = change?.diffable
    ? await earlierContent(open.target, await storedSurvey(open, change.survey), path)
    : undefined;
  if (earlier === undefined) {
    const uri = fileUri(open.task.root, path);
    if (!existsSync(uri.fsPath)) refuse(`${path} is gone, and its earlier content is not known.`);
    return void (await vscode.commands.executeCommand("vscode.open", uri));
  }
  const hash = earlier && (await open.put(earlier));
  const before = storedUri(open.task, path, hash, await encodingOf(open, path, hash));
  await diff(before, onDisk(open, path), path, "changed outside");
}

/** Text that was sent to a model, exactly. */
export async function showText(open: OpenTask, name: string, hash: string): Promise<void> {
  await vscode.window.showTextDocument(storedUri(open.task, name, hash));
}

async function encodingOf(open: OpenTask, path: string, hash: string | null): Promise<string> {
  const file = fileUri(open.task.root, path).fsPath;
  return editorCodec.encodingOf(file, (existsSync(file) && (await open.bytes(hash))) || new Uint8Array());
}

function onDisk({ task }: OpenTask, path: string): vscode.Uri {
  const uri = fileUri(task.root, path);
  return existsSync(uri.fsPath) ? uri : storedUri(task, path, null);
}

/** A finished task shows what it left, whatever has become of the file since. */
function result(open: OpenTask, path: string): vscode.Uri {
  const { acceptance, abandoned } = open.task;
  const { writes } = fileState(open.task, path);
  const left = acceptance ? acceptance.hashes[path] : abandoned ? writes.at(-1)?.after : undefined;
  return left === undefined || left === open.disk.get(path)
    ? onDisk(open, path)
    : storedUri(open.task, path, left, writes[0]?.encoding);
}

async function diff(left: vscode.Uri, right: vscode.Uri, path: string, what: string, placement?: Placement) {
  await vscode.commands.executeCommand("vscode.diff", left, right, `${posix.basename(path)} (${what})`, placement);
}

async function many({ task }: OpenTask, title: string, paths: string[], sides: (path: string) => vscode.Uri[]) {
  const rows = paths.map((path) => [fileUri(task.root, path), ...sides(path)]);
  await vscode.commands.executeCommand("vscode.changes", title, rows);
}
