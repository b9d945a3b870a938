import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { limits } from "../../limits.ts";
import { shownRevision } from "../../task/state.ts";
import { parseContract } from "../../tcaf/contract.ts";
import { allTabs } from "../ports/buffers.ts";
import { schemes } from "./text-files.ts";

/** Marks the problems in a contract's tab, and the entries that authorize nothing. */
export function markContract(controller: Controller): vscode.Disposable {
  const diagnostics = vscode.languages.createDiagnosticCollection("Task Contract");

  function mark(document: vscode.TextDocument): void {
    if (document.uri.scheme !== schemes.contract || document.getText().length > limits.replyBytes) return;
    if (!hasTab(document.uri)) return void diagnostics.delete(document.uri);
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
    vscode.workspace.onDidOpenTextDocument(mark),
    vscode.workspace.onDidSaveTextDocument(mark),
    vscode.workspace.onDidChangeTextDocument(({ document }) => mark(document)),
    // A document outlives its tab by minutes, and its marks would stay in the Problems view.
    vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
      if (opened.length || closed.length) vscode.workspace.textDocuments.forEach(mark);
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === schemes.contract && diagnostics.delete(uri)),
  );
}

const hasTab = (uri: vscode.Uri) =>
  allTabs().some(({ input }) => input instanceof vscode.TabInputText && `${input.uri}` === `${uri}`);
