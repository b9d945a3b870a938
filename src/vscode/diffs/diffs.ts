import { existsSync } from "node:fs";
import { posix } from "node:path";
import * as vscode from "vscode";
import { type ReadOnlyTask, storedSurvey } from "../../project/disk.ts";
import { losesWork } from "../../task/batch.ts";
import { baseOf, draftById, draftFor, draftOfStep, hasDiff, startOf, writingOrder } from "../../task/drafts.ts";
import { withoutOldPaths } from "../../task/moves.ts";
import { refuse } from "../../task/refusal.ts";
import { fileState, type Task, taskPaths, writtenPaths } from "../../task/state.ts";
import type { Undo } from "../../task/values.ts";
import type { OutsideChange } from "../../workspace/git/changes.ts";
import { earlierContent } from "../../workspace/git/survey.ts";
import { allTabs, fileUri } from "../ports/buffers.ts";
import { editorCodec } from "../ports/codec.ts";
import { titlePrefix } from "../tabs/kinds.ts";
import { storedUri } from "../tabs/stored.ts";
import { isTitled, type Row, showSeveral } from "./several.ts";
import { excerptOf, isLarge, onDisk, type Sides, sidesOf, writtenSides } from "./sides.ts";

/** `background` is the editor's own option, though its types leave it out. */
export type Placement = vscode.TextDocumentShowOptions & { background?: boolean };

export interface Diff {
  show(placement?: Placement): Thenable<unknown>;
  isIn(tab: vscode.Tab): boolean;
  /** Only for an excerpt, which does not follow its file as a whole diff does. */
  isStale?(): boolean;
}

/** A file's draft, the write under review, or else all of its writes. A large file opens as an excerpt. */
export function fileDiff(open: ReadOnlyTask, path: string, sides = sidesOf(open, path)): Diff {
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
  const files = inOrder(open.task, withoutOldPaths(open.task, paths)).map((path) => writtenSides(open, path, 0));
  return many("whole diff", () => rowsOf(open, files));
}

/** The order of the drafts, whichever file was written first. */
const inOrder = (task: Task, paths: string[]) =>
  writingOrder(task, taskPaths(task)).filter((path) => paths.includes(path));

export async function rowsOf(open: ReadOnlyTask, files: Sides[]): Promise<Row[]> {
  const { task, contents } = open;
  async function row(sides: Sides): Promise<Row> {
    if (!sides.from || sides.before !== sides.after)
      return isLarge(task.root, sides.path) ? excerptOf(open, sides) : sides.uris;
    // The editor folds nothing in a file that has no change, and its whole text would bury the others.
    const note = await contents.put("Moved, with no change.");
    // Under the file's own name, the note would be taken for code.
    return [storedUri(task, `${sides.from} (before)`, note), storedUri(task, `${sides.path} (moved)`, note)];
  }
  return Promise.all(files.map(row));
}

export function undoLossDiff(task: Task, undos: Undo[]): Diff {
  const what = "what Undo would remove";
  const order = writingOrder(task, taskPaths(task));
  const files = undos
    .filter((undo) => losesWork(task, undo))
    .sort((one, other) => order.indexOf(one.path) - order.indexOf(other.path))
    .map(({ path, from, to, writes }) => {
      const { encoding } = fileState(task, path).writes.at(-writes) ?? {};
      return { path, now: storedUri(task, path, from, encoding), undone: storedUri(task, path, to, encoding) };
    });
  const [only, ...others] = files;
  if (only && !others.length) return diff(only.now, only.undone, only.path, what);
  return many(what, async () => files.map(({ now, undone }) => [now, undone]));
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

/** A step's draft as it was last edited, read-only, to copy from. */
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

export const wholeDiff = ({ uris, path, what }: Sides) => diff(...uris, path, what);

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

function many(what: string, rows: () => Promise<Row[]>): Diff {
  const title = `${titlePrefix}${what}`;
  return {
    isIn: (tab) => isTitled(tab, title),
    async show(placement) {
      if (!placement?.background) await showSeveral(title, await rows(), { keepsFocus: placement?.preserveFocus });
    },
  };
}
