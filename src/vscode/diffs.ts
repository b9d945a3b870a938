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

export interface Diff {
  show(placement?: Placement): Thenable<unknown>;
  isIn(tab: vscode.Tab): boolean;
}

/** Only its title tells a diff of many files from the editor's own. */
export const titlePrefix = "Task Contract: ";

/** A file's proposal, the write under review, or else all of its writes. */
export function fileDiff(open: OpenTask, path: string): Diff {
  const { task } = open;
  if (task.authorization?.path === path && task.authorization.proposal) {
    return diff(onDisk(open, path), proposalUri(task.authorization), path, "proposal");
  }
  const write = fileState(task, path).writes.at(path === underReview(task) ? -1 : 0);
  const before = storedUri(task, path, write?.before ?? null, write?.encoding);
  return diff(before, result(open, path), path, task.acceptance ? "as accepted" : "on disk");
}

export function showFile(open: OpenTask, path: string): Thenable<unknown> {
  const { task } = open;
  const isProposed = task.authorization?.path === path && task.authorization.proposal;
  if (isProposed || fileState(task, path).writes.length) return fileDiff(open, path).show();
  return vscode.commands.executeCommand("vscode.open", fileUri(task.root, path));
}

export function taskDiff(open: OpenTask): Diff {
  const paths = writtenPaths(open.task);
  if (!paths.length) refuse("This task has changed no file.");
  const rows = paths.map((path) => {
    const [first] = fileState(open.task, path).writes;
    return [
      fileUri(open.task.root, path),
      storedUri(open.task, path, first?.before ?? null, first?.encoding),
      result(open, path),
    ];
  });
  return many("whole diff", rows);
}

export function undoLossDiff({ task, live }: OpenTask): Diff {
  const rows = (live.undo ?? refuse("No undo is waiting."))
    .filter((plan) => plan.losesWork)
    .map(({ undo: { path, from, to }, origin: { encoding } }) => [
      fileUri(task.root, path),
      storedUri(task, path, from, encoding),
      storedUri(task, path, to, encoding),
    ]);
  return many("what Undo would remove", rows);
}

export async function showUndone(open: OpenTask, path: string): Promise<void> {
  const { from, to } = fileState(open.task, path).undone ?? refuse(`Nothing of ${path} was undone.`);
  const encoding = await encodingOf(open, path, to);
  await diff(
    storedUri(open.task, path, to, encoding),
    storedUri(open.task, path, from, encoding),
    path,
    "what was undone",
  ).show();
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
  await diff(before, onDisk(open, path), path, "changed outside").show();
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

const diff = (left: vscode.Uri, right: vscode.Uri, path: string, what: string): Diff => ({
  show: (placement) =>
    vscode.commands.executeCommand("vscode.diff", left, right, `${posix.basename(path)} (${what})`, placement),
  isIn: ({ input }) =>
    input instanceof vscode.TabInputTextDiff && `${input.original} ${input.modified}` === `${left} ${right}`,
});

/** This command takes no placement, and its tab does not say what it holds. */
function many(what: string, rows: vscode.Uri[][]): Diff {
  const title = `${titlePrefix}${what}`;
  const isIn = (tab: vscode.Tab) => tab.label.startsWith(title);
  return {
    isIn,
    async show(placement) {
      if (placement?.background) return;
      const earlier = vscode.window.tabGroups.all.flatMap(({ tabs }) =>
        tabs.filter((tab) => isIn(tab) && !tab.isDirty),
      );
      await vscode.window.tabGroups.close(earlier, true);
      await vscode.commands.executeCommand("vscode.changes", title, rows);
    },
  };
}
