import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { messageOf } from "../../errors.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { waitingDrafts } from "../../task/drafts.ts";
import { isBusy, openWrites } from "../../task/jobs.ts";
import { withoutOldPaths } from "../../task/moves.ts";
import { isImplemented } from "../../task/progress.ts";
import { isFinished, type Thread, underReview, writtenPaths } from "../../task/state.ts";
import { openThreads } from "../../task/threads.ts";
import { hasUnsentComment } from "../comments/unsent.ts";
import { allTabs } from "../ports/buffers.ts";
import { draftAt } from "../tabs/draft-uris.ts";
import { editedIn, titlePrefix } from "../tabs/kinds.ts";
import { releaseProposals } from "../tabs/proposal.ts";
import { schemes } from "../tabs/text-files.ts";
import { sidebarFocus } from "../views/focus.ts";
import { type Diff, fileDiff, undoLossDiff } from "./diffs.ts";
import { draftsDiff, unreadDiff } from "./drafts.ts";
import { followTyping } from "./keyboard.ts";
import { closeOverview } from "./overview.ts";
import { closeTabs } from "./several.ts";

const unasked = { preview: false, preserveFocus: true };

/** Opens the diff that the next decision is about, once, and closes the ones before it. */
export function followDiffs(controller: Controller, log: (line: string) => void): vscode.Disposable {
  const restored = dueDiff(controller);
  // The editor brings its tabs back by itself, but an excerpt among them may be out of date.
  const mayBeStale = allTabs().some(isOurs) && restored?.diff?.([])?.isStale;
  let shown: Partial<Omit<Due, "diff">> & { diff?: Diff; isBehind?: boolean } = mayBeStale
    ? {}
    : { ...restored, diff: undefined };
  let isSameReview = false;
  const typing = followTyping();
  const report = (error: unknown) => log(`A diff could not be shown: ${messageOf(error)}`);

  const heard = new Set(threadsOf(controller).map(lastWordIn));

  // Not queued: the editor never answers for a diff that is closed while it opens.
  async function follow(): Promise<void> {
    const due = dueDiff(controller);
    const news = threadsOf(controller).filter((thread) => lastWordIn(thread) && !heard.has(lastWordIn(thread)));
    if (!due || (due.key === shown.key && !news.length && !shown.diff?.isStale?.())) return;
    isSameReview = due.review !== undefined && due.review === shown.review;
    for (const thread of news) heard.add(lastWordIn(thread));
    shown = { ...due, diff: due.diff?.(news), isBehind: isAtWork() };
    await releaseProposals();
    await shown.diff?.show({ ...unasked, background: shown.isBehind });
    // A draft from which stray keys were taken out still counts as unsaved.
    await releaseProposals();
    // The editor replaces its tab objects as it pleases, so they are not kept across a wait.
    if (!isCommenting()) await closeTabs(outdated().filter(isClean));
  }

  /** Typing in a draft is over once that has been applied or rejected. */
  function isAtWork(): boolean {
    if (isCommenting()) return true;
    const uri = typing.typedIn();
    if (uri?.scheme !== schemes.proposal) return uri !== undefined;
    const found = draftAt(uri);
    return found?.open === controller.open && found?.draft.status === "waiting";
  }

  /** A half-typed comment keeps its diff in front, for as long as the same task has drafts. */
  const isCommenting = () => isSameReview && hasUnsentComment();

  const outdated = () => allTabs().filter((tab) => isOurs(tab) && !shown.diff?.isIn(tab));

  return vscode.Disposable.from(
    typing,
    controller.onDidChange(() => void follow().catch(report)),
    sidebarFocus.onDidGain(() => {
      if (shown.isBehind && !isCommenting()) shown.diff?.show(unasked).then(undefined, report);
      shown.isBehind = false;
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.scheme === schemes.proposal && contentChanges.length) closeOverview().then(undefined, report);
    }),
  );
}

/** If another draft is on screen and the waiting one is not, shows that one and says so. */
export async function bringForward(open?: ReadOnlyTask): Promise<boolean> {
  const { step, path } = (open && waitingDrafts(open.task)[0]) ?? {};
  const inFront = vscode.window.tabGroups.all.flatMap(({ activeTab }) => activeTab ?? []);
  const isOther = (tab: vscode.Tab) => proposalIn(tab) !== undefined || tab.label.endsWith("(earlier draft)");
  if (!open || !path || inFront.some((tab) => proposalIn(tab) === step) || !inFront.some(isOther)) return false;
  await fileDiff(open, path).show(unasked);
  return true;
}

const threadsOf = ({ open }: Controller) => (open ? openThreads(open.task) : []);

/** Names the newest answer or finding of a thread, if it has one. */
function lastWordIn({ id, comments }: Thread): string | undefined {
  const at = comments.findLastIndex(({ by }) => by === "model" || by === "review");
  return at < 0 ? undefined : `${id} ${at}`;
}

interface Due {
  key: string;
  /** The id of the task, if the diff is of its drafts. */
  review?: string;
  /** `news` are the threads with an answer or a finding that has just come. */
  diff?(news: Thread[]): Diff | undefined;
}

/** Undefined leaves the tabs as they are. */
function dueDiff({ open }: Controller): Due | undefined {
  if (!open) return { key: "" };
  const { task, live } = open;
  const { id, changes } = task;
  const drafts = waitingDrafts(task);
  const reviewed = underReview(task);
  const { undo } = live;
  if (undo) return { key: `${id} undo`, diff: () => undoLossDiff(task, undo) };
  const done = `${id} ${changes.length} done`;
  if (isFinished(task)) return { key: task.acceptance ? done : id };
  if (reviewed !== undefined) return { key: `${id} ${changes.length} review`, diff: () => fileDiff(open, reviewed) };
  // Drafts are shown together, once the last is made.
  if (drafts.length)
    return isBusy(task)
      ? undefined
      : {
          key: drafts.map(({ step, proposal }) => step + (proposal.preview ?? "")).join(),
          review: id,
          diff: (news) => unreadDiff(open, news) ?? draftsDiff(open),
        };
  // The task's diff of several files waits for a click: the editor cannot open one without giving it the focus.
  const [only, ...others] = withoutOldPaths(task, writtenPaths(task));
  if (only !== undefined && isImplemented(task))
    return { key: done, diff: () => (others.length ? undefined : fileDiff(open, only)) };
  // While the next file is drafted, the one just kept stays in sight.
  return openWrites(task).length ? undefined : { key: id };
}

function isOurs(tab: vscode.Tab): boolean {
  if (tab.isPinned) return false;
  const isStored = tab.input instanceof vscode.TabInputTextDiff && tab.input.original.scheme === schemes.stored;
  return isStored || proposalIn(tab) !== undefined || tab.label.startsWith(titlePrefix);
}

function proposalIn(tab: vscode.Tab): string | undefined {
  const uri = editedIn(tab);
  return uri?.scheme === schemes.proposal ? (draftAt(uri)?.draft.step ?? "") : undefined;
}

/** A document knows sooner than its tab. */
function isClean(tab: vscode.Tab): boolean {
  const uri = editedIn(tab);
  return uri
    ? !vscode.workspace.textDocuments.some((each) => each.isDirty && `${each.uri}` === `${uri}`)
    : !tab.isDirty;
}
