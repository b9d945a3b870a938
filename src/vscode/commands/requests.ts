import * as vscode from "vscode";
import { limits } from "../../limits.ts";
import { refuse } from "../../task/refusal.ts";
import { fence } from "../../text/quoting.ts";
import { placeOf } from "../ports/buffers.ts";

// Requests that start from something in the editor.

export interface Request {
  text: string;
  folder?: string;
}

export function fromSelection(): Request {
  const { document, selection } = vscode.window.activeTextEditor ?? {};
  if (!document || !selection || selection.isEmpty) refuse("Select some text in an editor first.");
  const { folder, path } = placeOf(document.uri);
  const text = document.getText(selection);
  if (text.length > limits.envelopeBytes) refuse("The selection is too large for a request. Name the file instead.");
  if (path === undefined) return { text };
  const last = selection.end.character ? selection.end.line + 1 : selection.end.line;
  return { folder, text: `In ${path}, lines ${selection.start.line + 1} to ${last}:\n${fence(text)}\n` };
}

/** The problems on the cursor's line, or on the range that a code action was offered for. */
export function fromProblem(uri = vscode.window.activeTextEditor?.document.uri, at?: vscode.Range): Request {
  const { start, end } = at ?? vscode.window.activeTextEditor?.selection ?? {};
  const found = (uri && start && end ? vscode.languages.getDiagnostics(uri) : []).filter(
    ({ range }) => start && end && range.start.line <= end.line && range.end.line >= start.line,
  );
  if (!uri || !found.length) refuse("Put the cursor on a line that has a problem first.");
  const { folder, path = uri.path } = placeOf(uri);
  const lines = found.map(({ range, message }) => `${path}:${range.start.line + 1}: ${message}`);
  return { folder, text: `Fix ${found.length > 1 ? "these problems" : "this problem"}:\n${lines.join("\n")}\n` };
}

export async function fromFile(given?: vscode.Uri): Promise<Request | undefined> {
  const title = "A request, a Run Envelope or a Task Contract";
  const uri = given ?? (await vscode.window.showOpenDialog({ title, openLabel: "Start" }))?.[0];
  if (!uri) return undefined;
  if ((await vscode.workspace.fs.stat(uri)).size > limits.envelopeBytes) {
    refuse(`A request or an envelope can be at most ${limits.envelopeBytes / 2 ** 20} MB, and this file is larger.`);
  }
  return {
    text: await vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { uri }),
    folder: placeOf(uri).folder,
  };
}

export const offerOnProblems = () =>
  vscode.languages.registerCodeActionsProvider(
    { scheme: "file" },
    {
      provideCodeActions({ uri }, range, { diagnostics }) {
        if (!diagnostics.some(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)) return [];
        const action = new vscode.CodeAction("New Task Contract from this problem", vscode.CodeActionKind.QuickFix);
        action.command = { title: action.title, command: "taskContract.newFromProblem", arguments: [uri, range] };
        return [action];
      },
    },
    { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
  );
