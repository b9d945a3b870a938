import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { withEndings } from "../../text/lines.ts";
import { draftAt } from "../tabs/draft-uris.ts";
import { storedText, unsavedProposal } from "../tabs/proposal.ts";
import { sidebarFocus, sidebarId } from "../views/focus.ts";
import { cursor } from "./cursor.ts";

// A diff that opens by itself must not take keys that were meant for something else.

/** Typing in a file that is saved as it goes counts for this long. */
const typingMs = 2000;

/** Tells which document the developer is typing in. A pause to think does not end that while the text is unsaved. */
export function followTyping() {
  let last: { document: vscode.TextDocument; at: number } | undefined;
  const listeners = vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor: { document } }) => {
      if (kind === vscode.TextEditorSelectionChangeKind.Keyboard) last = { document, at: Date.now() };
    }),
    sidebarFocus.onDidGain(() => {
      last = undefined;
    }),
  );
  return {
    dispose: () => listeners.dispose(),
    typedIn(): vscode.Uri | undefined {
      if (!last || last.document !== cursor.editor()?.document) return undefined;
      return last.document.isDirty || Date.now() - last.at < typingMs ? last.document.uri : undefined;
    },
  };
}

/**
 * The editor always puts the focus into a diff of many files. This opens one and gives the focus back to the sidebar.
 * An Enter or a Space that was meant for a button, and slips into a draft in between, is taken out again.
 */
export function openBesideSidebar(open: Call[], uris: vscode.Uri[]): Promise<void> {
  const opened = openAndTidy(open, uris);
  // The editor never answers for a diff that is closed while it opens.
  opening = Promise.race([opened, sleep(OPENING_MS, undefined, { ref: false })]).catch(() => {});
  return opened;
}

type Call = string | { command: string; args: unknown[] };

const OPENING_MS = 10_000;
let opening: Promise<void> = Promise.resolve();

/** The sidebar has the focus back before such a key is taken out, so a click must wait for this. */
export const strayKeysGone = () => opening;

async function openAndTidy(open: Call[], uris: vscode.Uri[]): Promise<void> {
  const before = new Map<vscode.TextDocument, string>();
  for (const uri of uris) {
    const found = draftAt(uri);
    if (!found) continue;
    const document = await vscode.workspace.openTextDocument(uri);
    // The document may still be loading what a formatter has done, which must not be taken for such a key.
    before.set(document, (await unsavedProposal(found.draft.step)) ?? (await storedText(found)));
  }
  // The window runs both with no trip to us in between, which can take seconds while it draws.
  await vscode.commands.executeCommand("runCommands", { commands: [...open, `${sidebarId}.focus`] });
  const edit = new vscode.WorkspaceEdit();
  for (const [document, text] of before) {
    const now = withEndings(document.getText(), "\n");
    if (document.isDirty && now !== withEndings(text, "\n") && now.replace(/\s/g, "") === text.replace(/\s/g, ""))
      edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  }
  if (edit.size) await vscode.workspace.applyEdit(edit);
}
