import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { messageOf } from "../../errors.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { waitingDrafts } from "../../task/drafts.ts";
import { isBusy, openWrites } from "../../task/jobs.ts";
import { withoutOldPaths } from "../../task/moves.ts";
import { isImplemented } from "../../task/progress.ts";
import { isFinished, underReview, writtenPaths } from "../../task/state.ts";
import { allTabs } from "../ports/buffers.ts";
import { releaseProposals, stepIn } from "../tabs/proposal.ts";
import { schemes } from "../tabs/text-files.ts";
import { sidebarFocus } from "../views/focus.ts";
import { type Diff, fileDiff, titlePrefix, undoLossDiff } from "./diffs.ts";
import { closeOverview, draftsDiff } from "./drafts.ts";
import { followTyping } from "./keyboard.ts";

const unasked = { preview: false, preserveFocus: true };

/** Opens the diff that the next decision is about, once, and closes the ones before it. */
export function followDiffs(controller: Controller, log: (line: string) => void): vscode.Disposable {
  const restored = dueDiff(controller);
  // The editor brings its tabs back by itself, but an excerpt among them may be out of date.
  const mayBeStale = allTabs().some(isOurs) && restored?.diff?.()?.isStale;
  let shown: { key?: string; diff?: Diff; isBehind?: boolean } = mayBeStale ? {} : { key: restored?.key };
  const typing = followTyping();
  const report = (error: unknown) => log(`A diff could not be shown: ${messageOf(error)}`);

  // Not queued: the editor never answers for a diff that is closed while it opens.
  async function follow(): Promise<void> {
    const due = dueDiff(controller);
    if (!due || (due.key === shown.key && !shown.diff?.isStale?.())) return;
    shown = { key: due.key, diff: due.diff?.(), isBehind: isAtWork() };
    await releaseProposals(controller.all);
    await shown.diff?.show({ ...unasked, background: shown.isBehind });
    // A draft from which stray keys were taken out still counts as unsaved.
    await releaseProposals(controller.all);
    // The editor replaces its tab objects as it pleases, so they are not kept across a wait.
    await vscode.window.tabGroups.close(outdated().filter(isClean), true);
  }

  /** Typing in a proposal is over once that has been applied or rejected. */
  function isAtWork(): boolean {
    const uri = typing.typedIn();
    if (uri?.scheme !== schemes.proposal) return uri !== undefined;
    return Boolean(controller.open && waitingDrafts(controller.open.task).some(({ step }) => step === stepIn(uri)));
  }

  const outdated = () => allTabs().filter((tab) => isOurs(tab) && !shown.diff?.isIn(tab));

  return vscode.Disposable.from(
    typing,
    controller.onDidChange(() => void follow().catch(report)),
    sidebarFocus.onDidGain(() => {
      if (shown.isBehind) shown.diff?.show(unasked).then(undefined, report);
      shown.isBehind = false;
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.scheme === schemes.proposal && contentChanges.length) closeOverview().then(undefined, report);
    }),
  );
}

/** If another proposal is on screen and the waiting one is not, shows that one and says so. */
export async function bringForward(open?: ReadOnlyTask): Promise<boolean> {
  const { step, path } = (open && waitingDrafts(open.task)[0]) ?? {};
  const inFront = vscode.window.tabGroups.all.flatMap(({ activeTab }) => activeTab ?? []);
  const isOther = (tab: vscode.Tab) => proposalIn(tab) !== undefined || tab.label.endsWith("(earlier draft)");
  if (!open || !path || inFront.some((tab) => proposalIn(tab) === step) || !inFront.some(isOther)) return false;
  await fileDiff(open, path).show(unasked);
  return true;
}

/** Undefined leaves the tabs as they are. */
function dueDiff({ open }: Controller): { key: string; diff?(): Diff | undefined } | undefined {
  if (!open) return { key: "" };
  const { task, live } = open;
  const { id, changes } = task;
  const drafts = waitingDrafts(task);
  const reviewed = underReview(task);
  const { undo } = live;
  if (undo) return { key: `${id} undo`, diff: () => undoLossDiff(task, undo) };
  if (isFinished(task)) return task.acceptance ? undefined : { key: id };
  if (reviewed !== undefined) return { key: `${id} ${changes.length} review`, diff: () => fileDiff(open, reviewed) };
  // Drafts are shown together, once the last is made.
  if (drafts.length)
    return isBusy(task)
      ? undefined
      : {
          key: drafts.map(({ step, proposal }) => step + (proposal.preview ?? "")).join(),
          diff: () => draftsDiff(open),
        };
  // The whole diff waits for a click: the editor cannot open one of many files without giving it the focus.
  const last = withoutOldPaths(task, task.lastBatch.length ? task.lastBatch : writtenPaths(task)).at(-1);
  if (last !== undefined && isImplemented(task))
    return { key: `${id} ${changes.length} done`, diff: () => fileDiff(open, last) };
  // While the next file is drafted, the one just kept stays in sight.
  return openWrites(task).length ? undefined : { key: id };
}

function isOurs(tab: vscode.Tab): boolean {
  if (tab.isPinned) return false;
  const isStored = tab.input instanceof vscode.TabInputTextDiff && tab.input.original.scheme === schemes.stored;
  return isStored || proposalIn(tab) !== undefined || tab.label.startsWith(titlePrefix);
}

/** The editor gives a draft a plain tab of its own, once it is edited among others. */
const editedIn = ({ input }: vscode.Tab) =>
  input instanceof vscode.TabInputTextDiff
    ? input.modified
    : input instanceof vscode.TabInputText
      ? input.uri
      : undefined;

function proposalIn(tab: vscode.Tab): string | undefined {
  const uri = editedIn(tab);
  return uri?.scheme === schemes.proposal ? stepIn(uri) : undefined;
}

/** A document knows sooner than its tab. */
function isClean(tab: vscode.Tab): boolean {
  const uri = editedIn(tab);
  return uri
    ? !vscode.workspace.textDocuments.some((each) => each.isDirty && `${each.uri}` === `${uri}`)
    : !tab.isDirty;
}
