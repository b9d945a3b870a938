import { existsSync } from "node:fs";
import { posix } from "node:path";
import * as vscode from "vscode";
import { type ReadOnlyTask, storedSurvey } from "../../project/disk.ts";
import { losesWork } from "../../task/batch.ts";
import { baseOf, draftById, draftFor, draftOfStep, hasDiff, startOf } from "../../task/drafts.ts";
import { withoutOldPaths } from "../../task/moves.ts";
import { refuse } from "../../task/refusal.ts";
import { fileState, type Task, writtenPaths } from "../../task/state.ts";
import type { Undo } from "../../task/values.ts";
import type { OutsideChange } from "../../workspace/git/changes.ts";
import { earlierContent } from "../../workspace/git/survey.ts";
import { allTabs, fileUri } from "../ports/buffers.ts";
import { editorCodec } from "../ports/codec.ts";
import { storedUri } from "../tabs/stored.ts";
import { sidebarFocus } from "../views/focus.ts";
import { openBesideSidebar } from "./keyboard.ts";
import { excerptOf, isLarge, onDisk, type Sides, sidesOf, writtenSides } from "./sides.ts";

/** `background` is the editor's own option, though its types leave it out. */
export type Placement = vscode.TextDocumentShowOptions & { background?: boolean };

export interface Diff {
  show(placement?: Placement): Thenable<unknown>;
  isIn(tab: vscode.Tab): boolean;
  /** Only for an excerpt, which does not follow its file as a whole diff does. */
  isStale?(): boolean;
}

/** Only its title tells a diff of many files from the editor's own. */
export const titlePrefix = "Task Contract: ";

/** A file's proposal, the write under review, or else all of its writes. A large file opens as an excerpt. */
export function fileDiff(open: ReadOnlyTask, path: string): Diff {
  const sides = sidesOf(open, path);
  const whole = wholeDiff(sides);
  if (!isLarge(open.task.root, path)) return whole;
  let excerpt: Diff | undefined;
  return {
    isIn: (tab) => whole.isIn(tab) || Boolean(excerpt?.isIn(tab)),
    isStale: () => sidesOf(open, path).after !== sides.after,
    async show(placement) {
      if (allTabs().some(whole.isIn)) return;
      excerpt = diff(...(await excerptOf(open, sides)), path, `excerpt, ${sides.what}`);
      await excerpt.show(placement);
    },
  };
}

export function showFile(open: ReadOnlyTask, path: string): Thenable<unknown> {
  const { task } = open;
  const waiting = draftFor(task, path);
  if ((waiting && hasDiff(waiting)) || fileState(task, path).writes.length)
    return wholeDiff(sidesOf(open, path)).show();
  return vscode.commands.executeCommand("vscode.open", fileUri(task.root, path));
}

export function taskDiff(open: ReadOnlyTask): Diff {
  const paths = writtenPaths(open.task);
  if (!paths.length) refuse("This task has changed no file.");
  const files = withoutOldPaths(open.task, paths).map((path) => writtenSides(open, path, 0));
  return many("whole diff", () => rowsOf(open, files));
}

export async function rowsOf(open: ReadOnlyTask, files: Sides[]): Promise<vscode.Uri[][]> {
  const { task, contents } = open;
  async function row(sides: Sides): Promise<vscode.Uri[]> {
    if (!sides.from || sides.before !== sides.after)
      return isLarge(task.root, sides.path) ? excerptOf(open, sides) : sides.uris;
    // The editor folds nothing in a file that has no change, and its whole text would bury the others.
    const note = await contents.put("Moved, with no change.");
    return [storedUri(task, sides.from, note), storedUri(task, sides.path, note)];
  }
  return Promise.all(files.map(async (sides) => [fileUri(task.root, sides.path), ...(await row(sides))]));
}

export function undoLossDiff(task: Task, undos: Undo[]): Diff {
  const what = "what Undo would remove";
  const files = undos
    .filter((undo) => losesWork(task, undo))
    .map(({ path, from, to, writes }) => {
      const { encoding } = fileState(task, path).writes.at(-writes) ?? {};
      return { path, now: storedUri(task, path, from, encoding), undone: storedUri(task, path, to, encoding) };
    });
  const [only, ...others] = files;
  if (only && !others.length) return diff(only.now, only.undone, only.path, what);
  return many(what, async () => files.map(({ path, now, undone }) => [fileUri(task.root, path), now, undone]));
}

export async function showUndone(open: ReadOnlyTask, path: string): Promise<void> {
  const { from, to } = fileState(open.task, path).undone ?? refuse(`Nothing of ${path} was undone.`);
  const encoding = await encodingOf(open, path, to);
  await diff(
    storedUri(open.task, path, to, encoding),
    storedUri(open.task, path, from, encoding),
    path,
    "what was undone",
  ).show();
}

/** A step's proposal as it was last edited, read-only, to copy from. */
export function showProposal(task: Task, id: string): Thenable<unknown> {
  const { path, origin, proposal } = draftOfStep(task, id) ?? {};
  if (!path || !origin || !proposal) refuse("This step made no draft.");
  const side = (hash: string | null) => storedUri(task, path, hash, origin.encoding);
  return diff(side(baseOf(origin)), side(proposal.after), path, "earlier draft").show();
}

/** What a repair changed in a draft. */
export function showRepair(task: Task, id: string): Thenable<unknown> {
  const { path, origin, proposal } = draftById(task, id) ?? refuse("This step made no draft.");
  const side = (hash: string | null) => storedUri(task, path, hash, origin.encoding);
  return diff(side(startOf(origin)), side(proposal.after), path, "repair").show();
}

export async function showOutside(open: ReadOnlyTask, path: string, change?: OutsideChange): Promise<void> {
  const earlier = change?.diffable
    ? await earlierContent(open.target, await storedSurvey(open.contents, open.task.survey ?? ""), path)
    : undefined;
  if (earlier === undefined) {
    const uri = fileUri(open.task.root, path);
    if (!existsSync(uri.fsPath)) refuse(`${path} is gone, and its earlier content is not known.`);
    return void (await vscode.commands.executeCommand("vscode.open", uri));
  }
  const hash = earlier && (await open.contents.put(earlier));
  const before = storedUri(open.task, path, hash, await encodingOf(open, path, hash));
  await diff(before, onDisk(open, path), path, "changed outside").show();
}

/** Text that was sent to a model, exactly. */
export async function showText(task: Task, name: string, hash: string): Promise<void> {
  await vscode.window.showTextDocument(storedUri(task, name, hash));
}

async function encodingOf(open: ReadOnlyTask, path: string, hash: string | null): Promise<string> {
  const file = fileUri(open.task.root, path).fsPath;
  return editorCodec.encodingOf(file, (existsSync(file) && (await open.contents.bytes(hash))) || new Uint8Array());
}

const wholeDiff = ({ uris, path, what }: Sides) => diff(...uris, path, what);

/** Otherwise a notebook, or any file that has an editor of its own, opens in that one, which cannot show our sides. */
const asText = { override: true };

const diff = (left: vscode.Uri, right: vscode.Uri, path: string, what: string): Diff => ({
  show: (placement) =>
    vscode.commands.executeCommand("vscode.diff", left, right, `${posix.basename(path)} (${what})`, {
      ...placement,
      ...asText,
    }),
  isIn: ({ input }) =>
    input instanceof vscode.TabInputTextDiff && `${input.original} ${input.modified}` === `${left} ${right}`,
});

/** This command takes no placement, and its tab does not say what it holds. */
export function many(what: string, rows: () => Promise<vscode.Uri[][]>): Diff {
  const title = `${titlePrefix}${what}`;
  const isIn = (tab: vscode.Tab) => tab.label.startsWith(title);
  return {
    isIn,
    async show(placement) {
      if (placement?.background) return;
      const keepsFocus = placement?.preserveFocus && sidebarFocus.has();
      const files = await rows();
      const earlier = allTabs().filter((tab) => isIn(tab) && !tab.isDirty);
      await vscode.window.tabGroups.close(earlier, true);
      await (keepsFocus
        ? openBesideSidebar(title, files)
        : vscode.commands.executeCommand("vscode.changes", title, files));
    },
  };
}
