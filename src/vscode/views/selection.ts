import { basename } from "node:path";
import * as vscode from "vscode";
import type { Ports } from "../../controller/ports.ts";
import { refuse } from "../../task/refusal.ts";
import type { Span } from "../../text/keys/forms.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { lookForSecrets } from "../../workspace/reading/secrets.ts";
import { hasSecretName } from "../../workspace/reading/visibility.ts";
import { openFolders, placeOf } from "../ports/buffers.ts";

// Text that is taken from the editor for the model.

export interface Passage {
  text: string;
  lines: [first: number, last: number];
}

export function activeSelection(): { document: vscode.TextDocument; selection: vscode.Range } {
  const editor = vscode.window.activeTextEditor;
  return editor && !editor.selection.isEmpty ? editor : refuse("Select some text in an editor first.");
}

/** A range of a document as it is now, saved or not. A key is known by all the text around it. */
export async function passageOf(target: Ports["target"], document: vscode.TextDocument, { start, end }: vscode.Range) {
  const text = await sendableFrom(target, document.uri, document.getText(), [
    document.offsetAt(start),
    document.offsetAt(end),
  ]);
  return { text, lines: [start.line + 1, end.line + (end.character ? 1 : 0)] } satisfies Passage;
}

/** Text from a document, or about it. The side of a diff is as hidden as the file that it shows. */
export async function sendableFrom(target: Ports["target"], uri: vscode.Uri, text: string, range?: Span) {
  const { folder, path } = placeOf(vscode.Uri.file(uri.fsPath));
  if (!folder) requireNoSecretName(uri);
  const root = folder ?? openFolders()[0] ?? refuse("No folder is open. Open the project that the task is for.");
  await lookForSecrets(target(root));
  return sendable(target(root), text, { path, range });
}

export function requireNoSecretName(uri: vscode.Uri): void {
  const { path = uri.path } = placeOf(uri);
  if (hasSecretName(path)) refuse(`${basename(uri.fsPath)} may hold secrets, so it is not sent to the model.`);
}
