import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import type { Log } from "../../errors.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { type PlacedThread, placedThreads } from "../../project/threads.ts";
import { waitingDrafts } from "../../task/drafts.ts";
import { isFinished } from "../../task/state.ts";
import { isEditable, openThreads } from "../../task/threads.ts";
import { hunksOf, lineAfter } from "../../text/hunks.ts";
import { withEndings } from "../../text/lines.ts";
import { draftUri } from "../tabs/draft-uris.ts";
import { documentAt, storedText } from "../tabs/proposal.ts";
import { schemes } from "../tabs/text-files.ts";
import { commentOf, statusOf } from "./look.ts";
import { commentsId, guardUnsentComments, rescueUnsentComments } from "./unsent.ts";

/** By their ids. Each is changed in place, since a new one would lose its half-typed reply. */
const drawn = new Map<string, vscode.CommentThread>();

/** Undefined for a thread that the editor has opened for a first comment. */
export const idOf = (thread: unknown) => [...drawn].find(([, each]) => each === thread)?.[0];

const TYPING_PAUSE_MS = 200;
/** The editor collects the changes to a thread for 100 ms before it draws them. */
const DRAWING_MS = 150;

/** Closes the box of a first comment. Folding it first gives the focus back to the draft. */
export async function closeBox(thread: vscode.CommentThread): Promise<void> {
  thread.collapsibleState = vscode.CommentThreadCollapsibleState.Collapsed;
  await sleep(DRAWING_MS);
  thread.dispose();
}

/** Shows the current task's threads on its drafts, and lets the developer start one on any line. */
export function showThreads(controller: Controller, log: Log): vscode.Disposable {
  const comments = vscode.comments.createCommentController(commentsId, "Task Contract");
  comments.options = { prompt: "Reply…", placeHolder: "Ask for a change, or ask a question" };
  const inTurn = pLimit(1);
  const changed = new Set<vscode.TextDocument>();
  let isPostponed = false;
  let pause: NodeJS.Timeout | undefined;

  const underWay = () => (controller.open && !isFinished(controller.open.task) ? controller.open : undefined);

  async function draw(): Promise<void> {
    const open = underWay();
    const placed = open ? await placedThreads(open) : [];
    for (const [id, thread] of drawn) {
      const draft = placed.find((each) => each.id === id)?.draft;
      if (open && draft && `${draftUri(open.task, draft)}` === `${thread.uri}`) continue;
      guardUnsentComments();
      thread.dispose();
      drawn.delete(id);
    }
    if (open) for (const thread of placed) await drawOne(open, thread);
  }

  async function drawOne(open: ReadOnlyTask, placed: PlacedThread): Promise<void> {
    const uri = draftUri(open.task, placed.draft);
    const range = rangeAt(await lineOnScreen(open, placed));
    const known = drawn.get(placed.id);
    const thread = known ?? comments.createCommentThread(uri, range, placed.comments.map(commentOf));
    drawn.set(placed.id, thread);
    // A thread only ever grows.
    const hasGrown = thread.comments.length < placed.comments.length;
    if (hasGrown) thread.comments = placed.comments.map(commentOf);
    if (hasGrown || !known) thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    const { state, label } = statusOf(open.task, placed);
    if (thread.contextValue !== state) Object.assign(thread, { label, contextValue: state });
    if (!isInBox()) thread.range = range;
    else isPostponed ||= !thread.range?.isEqual(range);
  }

  /**
   * When the editor loads a draft again, it pushes the threads below the new text, and does not tell. It draws a thread
   * anew only if its line changes, so each is first moved by one line.
   */
  async function putBack(): Promise<void> {
    if (isInBox()) return;
    const documents = [...changed].filter(({ isDirty }) => !isDirty);
    changed.clear();
    for (const thread of drawn.values()) {
      const line = (thread.range?.end.line ?? 0) + 1;
      const document = documents.find(({ uri }) => `${uri}` === `${thread.uri}`);
      if (document) thread.range = rangeAt(line < document.lineCount ? line + 1 : Math.max(1, line - 1));
    }
    if (documents.length) await sleep(DRAWING_MS);
  }

  const redraw = () => void inTurn(draw).catch(log);
  function redrawSoon(document?: vscode.TextDocument): void {
    if (document && (document.uri.scheme !== schemes.proposal || !drawn.size)) return;
    if (document) changed.add(document);
    if (!changed.size && !isPostponed) return;
    isPostponed = false;
    clearTimeout(pause);
    pause = setTimeout(() => inTurn(() => draw().then(putBack).then(draw)).catch(log), TYPING_PAUSE_MS);
  }

  return vscode.Disposable.from(
    comments,
    rescueUnsentComments(),
    controller.watch(() => {
      const task = underWay()?.task;
      return (
        task && [
          waitingDrafts(task).map(({ id }) => id),
          openThreads(task).map((thread) => [thread.id, thread.comments.length, statusOf(task, thread).state]),
        ]
      );
    }, redraw),
    controller.watch(
      () => {
        const task = underWay()?.task;
        return task
          ? waitingDrafts(task).flatMap((draft) => (isEditable(draft) ? `${draftUri(task, draft)}` : []))
          : [];
      },
      (uris) => {
        guardUnsentComments();
        // The editor asks again only when it is given a provider, and then draws every thread anew.
        comments.commentingRangeProvider = {
          provideCommentingRanges: ({ uri, lineCount }) =>
            uris.includes(`${uri}`) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
        };
      },
    ),
    vscode.workspace.onDidChangeTextDocument(({ document }) => redrawSoon(document)),
    vscode.window.onDidChangeActiveTextEditor(() => redrawSoon()),
    { dispose: () => clearTimeout(pause) },
  );
}

/** A thread that is moved loses the focus, so none is moved while the developer types in one. */
const isInBox = () => vscode.window.activeTextEditor?.document.uri.scheme === "comment";

const rangeAt = (line: number) => new vscode.Range(line - 1, 0, line - 1, 0);

/** A thread's line in its document, which may hold unsaved typing. */
export async function lineOnScreen(open: ReadOnlyTask, { draft, line }: PlacedThread): Promise<number> {
  const document = documentAt(draftUri(open.task, draft));
  if (!document) return line;
  const hunks = hunksOf(await storedText({ open, draft }), withEndings(document.getText(), "\n"));
  return Math.min(lineAfter(hunks, line).line, document.lineCount);
}
