import * as vscode from "vscode";
import type { Controller } from "../controller/controller.ts";
import type { OpenTask } from "../controller/open-task.ts";
import { isImplemented } from "../task/progress.ts";
import { messageOf } from "../task/refusal.ts";
import { isFinished, pendingStep, underReview, writtenPaths } from "../task/state.ts";
import { type Placement, showFile, showTaskDiff, showUndoLoss, taskDiffTitle, undoLossTitle } from "./diffs.ts";
import { proposalScheme, releaseProposal, stepOf } from "./proposal-tab.ts";
import { storedScheme } from "./stored-tab.ts";

/** A diff that came to the front any sooner after a keystroke would take the next ones. */
const typingMs = 2000;

interface Act {
  key: string;
  show?(placement: Placement): Promise<void>;
}

/** Opens the diff that the next decision is about, once, and closes the one before it. */
export function stageDiffs(controller: Controller, log: (line: string) => void): vscode.Disposable {
  let staged = actOf(controller.open)?.key;
  let typedAt = 0;
  let queue = Promise.resolve();

  async function follow(): Promise<void> {
    const act = actOf(controller.open);
    if (!act || act.key === staged) return;
    staged = act.key;
    const earlier = tabs().filter(isOurs);
    const background = Date.now() - typedAt < typingMs;
    await act.show?.({ preview: false, preserveFocus: true, background });
    const front = act.show && vscode.window.tabGroups.activeTabGroup.activeTab;
    await close(earlier.filter((tab) => tab !== front));
  }

  async function close(candidates: vscode.Tab[]): Promise<void> {
    for (const tab of candidates) {
      const side = tab.input instanceof vscode.TabInputTextDiff ? tab.input.modified : undefined;
      const step = side?.scheme === proposalScheme ? stepOf(side) : undefined;
      if (step !== undefined && step === controller.open?.task.authorization?.step) continue;
      const free = step === undefined ? !tab.isDirty : await releaseProposal(step);
      if (free && tabs().includes(tab)) await vscode.window.tabGroups.close(tab, true);
    }
  }

  return vscode.Disposable.from(
    controller.onDidChange(() => {
      queue = queue.then(follow).catch((error) => log(`A diff could not be shown: ${messageOf(error)}`));
    }),
    vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor }) => {
      const byKeyboard = kind === vscode.TextEditorSelectionChangeKind.Keyboard;
      if (byKeyboard && textEditor.document.isDirty && textEditor.document.uri.scheme === "file") typedAt = Date.now();
    }),
  );
}

/** Undefined leaves the tabs as they are. */
function actOf(open?: OpenTask): Act | undefined {
  if (!open) return { key: "" };
  const { task, live } = open;
  const { authorization, id, changes } = task;
  const reviewed = underReview(task);
  if (live.undo) return { key: `${id} undo`, show: () => showUndoLoss(open) };
  if (isFinished(task)) return task.acceptance ? undefined : { key: id };
  if (authorization?.proposal) {
    return { key: authorization.step, show: (placement) => showFile(open, authorization.path, placement) };
  }
  if (reviewed !== undefined) {
    return { key: `${id} ${changes.length} review`, show: (placement) => showFile(open, reviewed, placement) };
  }
  if (isImplemented(task) && writtenPaths(task).length) {
    return {
      key: `${id} ${changes.length} whole`,
      show: async ({ background }) => void (background || (await showTaskDiff(open))),
    };
  }
  // While the next file is drafted, the one just kept stays in sight.
  return pendingStep(task)?.kind === "WRITE" ? undefined : { key: id };
}

const tabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs);

function isOurs({ input, label, isPinned }: vscode.Tab): boolean {
  if (isPinned) return false;
  if (input instanceof vscode.TabInputTextDiff) {
    return input.modified.scheme === proposalScheme || input.original.scheme === storedScheme;
  }
  return label.startsWith(taskDiffTitle) || label.startsWith(undoLossTitle);
}
