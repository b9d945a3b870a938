import * as vscode from "vscode";
import { isSeveral } from "../tabs/kinds.ts";

// In the diff of several files, `activeTextEditor` goes back to the first file whenever a menu or a button has the focus.

let moved: vscode.TextEditor | undefined;
const changed = new vscode.EventEmitter<void>();

export const isAmongSeveral = () => isSeveral(vscode.window.tabGroups.activeTabGroup.activeTab);

export const cursor = {
  onDidMove: changed.event,
  /** The editor in which the developer has last moved the cursor, if that is still in sight. */
  placed: () => (moved && vscode.window.visibleTextEditors.includes(moved) ? moved : undefined),
  editor: () => cursor.placed() ?? vscode.window.activeTextEditor,
};

export function followCursor(): vscode.Disposable {
  const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
  function moveTo(editor: vscode.TextEditor | undefined): void {
    moved = editor;
    changed.fire();
  }
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(() => moveTo(isAmongSeveral() ? moved : undefined)),
    vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor }) => {
      if ((kind === Keyboard || kind === Mouse) && textEditor.document.uri.scheme !== "comment") moveTo(textEditor);
    }),
  );
}
