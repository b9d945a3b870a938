import { resolve } from "node:path";
import * as vscode from "vscode";
import * as z from "zod";
import type { Controller, Notice } from "../../controller/controller.ts";
import { messageOf } from "../../errors.ts";
import { draftFor, ownDrafts } from "../../task/drafts.ts";
import type { Intent } from "../../task/intents.ts";
import { refuse } from "../../task/refusal.ts";
import { readState, shownContent } from "../../task/threads.ts";
import { closeBox, idOf } from "../comments/threads.ts";
import { noteAdded } from "../comments/unsent.ts";
import { cursor, isAmongSeveral } from "../diffs/cursor.ts";
import { warn, withoutIcons } from "../messages.ts";
import { pathIn } from "../ports/buffers.ts";
import { draftAt } from "../tabs/draft-uris.ts";
import { schemes } from "../tabs/text-files.ts";

export const uri = z.custom<vscode.Uri>((value) => value instanceof vscode.Uri);
export const path = z.union([z.string(), uri.transform(({ fsPath }) => fsPath)]);

/** A file's path in the current task's folder, from a relative or an absolute one. */
export function pathInTask({ open }: Controller, given: string): string {
  return (given && open && pathIn(open.task.root, resolve(open.task.root, given))) || given;
}

const line = z.int().positive();
// What the editor's menus pass: a thread, a thread with the text in its box, and a line number.
const thread = z.custom<vscode.CommentThread>(
  (value) => z.object({ uri, comments: z.array(z.unknown()) }).safeParse(value).success,
);
const reply = z.object({ thread, text: z.string() });
const lineNumber = z.object({ uri, lineNumber: line });

/** The commands that work through the drafts. Each takes its argument from a script, from a menu, or from the cursor. */
export function reviewCommands(controller: Controller, tell: (refusal: Notice | undefined) => void) {
  async function send(intent: Intent, done?: string): Promise<boolean> {
    const refusal = await controller.dispatch(intent);
    tell(refusal);
    if (done && !refusal) vscode.window.setStatusBarMessage(`$(check) ${withoutIcons(done)}`, 4000);
    return !refusal;
  }

  function waitingAt(address: vscode.Uri | undefined): string {
    const { open, draft } =
      draftAt(address) ?? refuse("Put the cursor in a draft first, on the right side of its diff.");
    if (open !== controller.open) refuse("That draft belongs to another task. Open that task first.");
    return draft.status === "waiting" ? draft.path : refuse("That draft is no longer waiting.");
  }

  const isGiven = (argument: unknown) => argument !== undefined && !(argument instanceof vscode.Uri);

  /** The menu of a right click passes the text that it was in. */
  function atCursor(argument?: unknown) {
    const clicked = vscode.window.visibleTextEditors.filter(({ document }) => `${document.uri}` === `${argument}`);
    const editor = clicked.find((each) => each === cursor.editor()) ?? clicked[0] ?? cursor.editor();
    return { path: waitingAt(editor?.document.uri), line: (editor?.selection.active.line ?? 0) + 1 };
  }

  function fileOf(argument: unknown): string {
    if (isGiven(argument)) return pathInTask(controller, z.object({ path }).parse(argument).path);
    return argument instanceof vscode.Uri && draftAt(argument) ? waitingAt(argument) : atCursor().path;
  }

  /** The button above several files passes their tab. Until the cursor is in one of them, it asks which is meant. */
  async function fileToTick(argument: unknown): Promise<string | undefined> {
    const task = controller.open?.task;
    const isAboveSeveral = argument instanceof vscode.Uri && argument.scheme === schemes.drafts;
    if (!task || !isAboveSeveral || draftAt(cursor.placed()?.document.uri)) return fileOf(argument);
    const unread = ownDrafts(task).filter((draft) => readState(task, draft) !== "read");
    if (!unread.length) refuse("You have read every draft as it is now.");
    const items = unread.map(({ path }) => ({ path, label: withoutIcons(path) }));
    return (await vscode.window.showQuickPick(items, { placeHolder: "The file that you have read" }))?.path;
  }

  /** Among several files the editor would open its comment box in the first, so there a line of input takes the text. */
  async function askAtCursor(argument: unknown): Promise<unknown> {
    const place = atCursor(argument);
    if (!isAmongSeveral()) return vscode.commands.executeCommand("workbench.action.addComment");
    const ask = (value = "") =>
      vscode.window.showInputBox({
        value,
        title: `Comment on line ${place.line} of ${place.path}`,
        ignoreFocusOut: true,
      });
    let text = await ask();
    while (text && !(await send({ type: "comment", ...place, text }))) text = await ask(text);
    return undefined;
  }

  const placeOf = ({ uri, range }: vscode.CommentThread) => ({
    path: waitingAt(uri),
    line: (range?.end.line ?? 0) + 1,
  });
  const threadId = (argument: unknown) => idOf(argument) ?? refuse("Use this from the title of a comment's thread.");

  async function addFromBox({ thread, text }: z.infer<typeof reply>): Promise<void> {
    const id = idOf(thread);
    try {
      const refusal = await controller.dispatch({ type: "comment", ...placeOf(thread), text, thread: id });
      if (refusal) refuse(refusal.text);
    } catch (error) {
      warn(messageOf(error));
      // The editor empties the box unless its command fails.
      throw new vscode.CancellationError();
    }
    noteAdded(text);
    if (!id) await closeBox(thread);
  }

  function drop({ path, line }: { path: string; line: number }): Promise<boolean> {
    return send({ type: "dropHunk", path, line }, `Dropped a hunk of ${path}`);
  }

  return {
    async comment(argument: unknown) {
      const typed = reply.safeParse(argument).data;
      if (typed) return addFromBox(typed);
      if (!isGiven(argument)) return askAtCursor(argument);
      const given = z.object({ path, line, text: z.string() }).parse(argument);
      return send({ type: "comment", ...given, path: pathInTask(controller, given.path) });
    },
    closeThread: (argument: unknown) => send({ type: "closeThread", thread: threadId(argument) }),
    addressFinding: (argument: unknown) =>
      send({ type: "comment", thread: threadId(argument), ...placeOf(thread.parse(argument)), text: "Address this." }),
    async dropHunk(argument: unknown) {
      const box = reply.safeParse(argument).data?.thread;
      if (box) return (await drop(placeOf(box))) && closeBox(box);
      const clicked = lineNumber.safeParse(argument).data;
      if (clicked) return drop({ path: waitingAt(clicked.uri), line: clicked.lineNumber });
      if (!isGiven(argument)) return drop(atCursor(argument));
      const given = z.object({ path, line }).parse(argument);
      return drop({ ...given, path: pathInTask(controller, given.path) });
    },
    restoreHunk: (argument: unknown) => send({ type: "restoreHunk", path: fileOf(argument) }),
    async markRead(argument: unknown) {
      const file = await fileToTick(argument);
      if (file === undefined) return false;
      // Unsaved typing is stored first, since the tick is for the text on screen.
      await controller.dispatch({ type: "look" });
      const draft = (controller.open && draftFor(controller.open.task, file)) ?? refuse(`${file} has no draft.`);
      return send({ type: "markRead", path: file, hash: shownContent(draft) }, `${file} is marked as read`);
    },
    markUnread(argument: unknown) {
      const file = fileOf(argument);
      return send({ type: "markRead", path: file }, `${file} is marked as unread`);
    },
  };
}
