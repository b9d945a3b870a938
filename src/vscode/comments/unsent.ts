import * as vscode from "vscode";
import { firstChars } from "../../text/cutting.ts";
import { withoutLinks } from "../messages.ts";
import { showsDrafts } from "../tabs/kinds.ts";

// Half-typed comments. The Comments API does not tell of them, but each box is an editor of its own. Its document
// outlives it, with the text.

export const commentsId = "task-contract";

/** The editor sometimes makes a box anew, with the same text. */
const REDRAWING_MS = 1000;

const added = new WeakMap<vscode.TextDocument, string>();
const endangered = new Set<vscode.TextDocument>();

const isUnsent = (box: vscode.TextDocument) => box.getText().trim() !== "" && box.getText() !== added.get(box);

/** The editors of a diff of several files count as visible even after its tab has closed. */
function boxes(): vscode.TextDocument[] {
  if (!vscode.window.tabGroups.all.some(({ activeTab }) => showsDrafts(activeTab))) return [];
  return vscode.window.visibleTextEditors
    .map(({ document }) => document)
    .filter(({ uri }) => uri.scheme === "comment" && uri.authority === commentsId);
}

export const hasUnsentComment = () => boxes().some(isUnsent);

/** Call this before closing a thread or a diff. The text of any box that goes with it is then offered back. */
export function guardUnsentComments(): void {
  for (const box of boxes().filter(isUnsent)) endangered.add(box);
}

export function noteAdded(text: string): void {
  for (const box of boxes()) if (box.getText() === text) added.set(box, text);
}

export function rescueUnsentComments(): vscode.Disposable {
  let pause: NodeJS.Timeout | undefined;
  function rescue(): void {
    const open = boxes();
    const gone = [...endangered].filter((box) => !open.includes(box));
    for (const box of gone) endangered.delete(box);
    for (const text of new Set(gone.filter(isUnsent).map((box) => box.getText())))
      if (!open.some((box) => box.getText().includes(text))) void offer(text);
  }
  function rescueSoon(): void {
    clearTimeout(pause);
    if (endangered.size) pause = setTimeout(rescue, REDRAWING_MS);
  }
  return vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(rescueSoon),
    vscode.window.tabGroups.onDidChangeTabs(rescueSoon),
  );
}

async function offer(text: string): Promise<void> {
  const message = withoutLinks(`A comment closed before you had added it: ${firstChars(text, 500)}`);
  if (await vscode.window.showWarningMessage(message, "Copy")) await vscode.env.clipboard.writeText(text);
}
