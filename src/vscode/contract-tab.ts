import * as vscode from "vscode";
import type { Controller } from "../controller/controller.ts";
import { limits } from "../limits.ts";
import { refuse } from "../task/refusal.ts";
import { isFinished, shownRevision, type Task } from "../task/state.ts";
import { parseContract } from "../tcaf/contract.ts";
import { contractText } from "../tcaf/print.ts";
import { queryOf, schemes, type TextSource, textUri } from "./text-files.ts";

const scheme = schemes.contract;

const uriOf = ({ id }: Task) => textUri(scheme, "Task Contract.md", { id });

function textOf(task: Task): string | undefined {
  const revision = shownRevision(task);
  return task.reply?.kind === "unknown" ? task.reply.text : revision && contractText(revision);
}

let currentId: string | undefined;
let shown: { text?: string; mtime: number } = { mtime: Date.now() };

export async function editContract(task?: Task): Promise<void> {
  if (!task || textOf(task) === undefined) refuse("There is no contract to edit yet.");
  if (isFinished(task)) refuse("This task is finished, so its contract can no longer be edited.");
  await vscode.window.showTextDocument(uriOf(task), { preview: false });
}

export const hasUnsavedContract = () =>
  vscode.workspace.textDocuments.some(
    ({ uri, isDirty }) => isDirty && uri.scheme === scheme && queryOf(uri).get("id") === currentId,
  );

/** The contract's text as a file. Saving it makes a new revision, which needs approval. */
export function contractTexts(controller: Controller): TextSource {
  async function read(uri: vscode.Uri): Promise<string> {
    const task = controller.open?.task;
    const text = task?.id === queryOf(uri).get("id") ? textOf(task) : undefined;
    if (text === undefined)
      throw vscode.FileSystemError.FileNotFound("This contract's task is no longer the current one.");
    return text;
  }
  return {
    read,
    stat: async (uri) => ({ size: (await read(uri)).length, mtime: shown.mtime }),
    async write(uri, text) {
      await read(uri);
      const refusal = await controller.dispatch({ type: "editContract", text });
      if (refusal) throw new Error(refusal.text);
    },
  };
}

/** Keeps that file up to date, and marks its problems. */
export function watchContract(controller: Controller, onChange: (uri: vscode.Uri) => void): vscode.Disposable {
  const diagnostics = vscode.languages.createDiagnosticCollection("Task Contract");

  function mark(document: vscode.TextDocument): void {
    if (document.uri.scheme !== scheme || document.getText().length > limits.replyBytes) return;
    const { problems, entries } = parseContract(document.getText());
    const unresolved = (controller.open && shownRevision(controller.open.task)?.unresolved) ?? [];
    const unclear = entries.flatMap(({ text, line }) => {
      const reason = unresolved.find((entry) => entry.text === text)?.reason;
      return reason && !problems.some((problem) => problem.line === line)
        ? { line, message: `"${text}" authorizes nothing. ${reason}` }
        : [];
    });
    const marks = [...problems, ...unclear].map(({ line, message }) => {
      const { range } = document.lineAt(Math.min(line, document.lineCount - 1));
      return new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Warning);
    });
    diagnostics.set(document.uri, marks);
  }

  return vscode.Disposable.from(
    diagnostics,
    controller.onDidChange(() => {
      const task = controller.open?.task;
      currentId = task?.id;
      if (!task || textOf(task) === shown.text) return;
      shown = { text: textOf(task), mtime: Date.now() };
      onChange(uriOf(task));
    }),
    vscode.workspace.onDidOpenTextDocument(mark),
    vscode.workspace.onDidSaveTextDocument(mark),
    vscode.workspace.onDidChangeTextDocument(({ document }) => mark(document)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === scheme && diagnostics.delete(uri)),
  );
}
