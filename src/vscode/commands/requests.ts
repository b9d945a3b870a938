import * as vscode from "vscode";
import type { Ports } from "../../controller/ports.ts";
import { limits } from "../../limits.ts";
import { refuse } from "../../task/refusal.ts";
import { fence } from "../../text/quoting.ts";
import { placeOf } from "../ports/buffers.ts";
import { activeSelection, passageOf, requireNoSecretName, sendableFrom } from "../views/selection.ts";

// Requests that start from something in the editor.

export interface Request {
  text: string;
  folder?: string;
}

export async function fromSelection(target: Ports["target"]): Promise<Request> {
  const { document, selection } = activeSelection();
  if (document.getText(selection).length > limits.envelopeBytes)
    refuse("The selection is too large for a request. Name the file instead.");
  const { folder, path } = placeOf(document.uri);
  const { text, lines } = await passageOf(target, document, selection);
  return path === undefined ? { text } : { folder, text: `In ${path}, lines ${lines.join(" to ")}:\n${fence(text)}\n` };
}

/** The problems on the cursor's line, or on the range that a code action was offered for. */
export async function fromProblem(
  target: Ports["target"],
  uri = vscode.window.activeTextEditor?.document.uri,
  at?: vscode.Range,
): Promise<Request> {
  const { start, end } = at ?? vscode.window.activeTextEditor?.selection ?? {};
  const found = (uri && start && end ? vscode.languages.getDiagnostics(uri) : []).filter(
    ({ range }) => start && end && range.start.line <= end.line && range.end.line >= start.line,
  );
  if (!uri || !found.length) refuse("Put the cursor on a line that has a problem first.");
  const { folder, path = uri.path } = placeOf(uri);
  const lines = found.map(({ range, message }) => `${path}:${range.start.line + 1}: ${message}`);
  const text = await sendableFrom(target, uri, lines.join("\n"));
  return { folder, text: `Fix ${found.length > 1 ? "these problems" : "this problem"}:\n${text}\n` };
}

export async function fromFile(given?: vscode.Uri): Promise<Request | undefined> {
  const title = "A request, a Run Envelope or a Task Contract";
  const uri = given ?? (await vscode.window.showOpenDialog({ title, openLabel: "Start" }))?.[0];
  if (!uri) return undefined;
  // A request is often kept out of git, so an ignored file is taken.
  requireNoSecretName(uri);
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
