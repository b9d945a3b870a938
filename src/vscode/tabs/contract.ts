import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { limits } from "../../limits.ts";
import { refuse } from "../../task/refusal.ts";
import { isFinished, shownRevision, type Task } from "../../task/state.ts";
import { parseContract } from "../../tcaf/contract.ts";
import { contractText } from "../../tcaf/print.ts";
import { queryOf, schemes, serveTexts, textUri } from "./text-files.ts";

const scheme = schemes.contract;

const uriOf = ({ id }: Pick<Task, "id">) => textUri(scheme, "Task Contract.md", { id });

function textOf(task: Task): string | undefined {
  const revision = shownRevision(task);
  return task.reply?.kind === "unknown" ? task.reply.text : revision && contractText(revision);
}

let currentId: string | undefined;

export async function editContract(task?: Task): Promise<void> {
  if (!task || textOf(task) === undefined) refuse("There is no contract to edit yet.");
  if (isFinished(task)) refuse("This task is finished, so its contract can no longer be edited.");
  await vscode.window.showTextDocument(uriOf(task), { preview: false });
}

export const hasUnsavedContract = () =>
  vscode.workspace.textDocuments.some(
    ({ uri, isDirty }) => isDirty && uri.scheme === scheme && queryOf(uri).get("id") === currentId,
  );

/** The contract's text as a file, with its problems marked. Saving it makes a new revision, which needs approval. */
export function serveContract(controller: Controller): vscode.Disposable {
  const diagnostics = vscode.languages.createDiagnosticCollection("Task Contract");
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  let mtime = Date.now();

  function read(uri: vscode.Uri): string {
    const task = controller.open?.task;
    const text = task?.id === queryOf(uri).get("id") ? textOf(task) : undefined;
    if (text === undefined)
      throw vscode.FileSystemError.FileNotFound("This contract's task is no longer the current one.");
    return text;
  }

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
    serveTexts(scheme, {
      onDidChange: changed.event,
      read: async (uri) => read(uri),
      stat: (uri) => ({ size: read(uri).length, mtime }),
      async write(uri, text) {
        read(uri);
        const refusal = await controller.dispatch({ type: "editContract", text });
        if (refusal) throw new Error(refusal.text);
      },
    }),
    controller.watch(
      (open) => open && { id: open.task.id, text: textOf(open.task) },
      (shown) => {
        currentId = shown?.id;
        mtime = Date.now();
        if (shown) changed.fire([{ type: vscode.FileChangeType.Changed, uri: uriOf(shown) }]);
      },
    ),
    vscode.workspace.onDidOpenTextDocument(mark),
    vscode.workspace.onDidSaveTextDocument(mark),
    vscode.workspace.onDidChangeTextDocument(({ document }) => mark(document)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === scheme && diagnostics.delete(uri)),
  );
}
