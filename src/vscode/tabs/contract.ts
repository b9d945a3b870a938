import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { refuse } from "../../task/refusal.ts";
import { isFinished, requestTitle, shownRevision, type Task } from "../../task/state.ts";
import { contractText } from "../../tcaf/print.ts";
import { withEndings } from "../../text/lines.ts";
import { markContract } from "./contract-marks.ts";
import { closeTabsOfOtherTasks } from "./leftovers.ts";
import { queryOf, schemes, serveTexts, textUri } from "./text-files.ts";

const scheme = schemes.contract;

/** A tab with unsaved text outlives its task, so its name says which task that is. */
function uriOf(task: Task): vscode.Uri {
  const { id } = task;
  const words = requestTitle(task).match(/[\p{L}\d][\p{L}\p{M}\d.'_-]*/gu) ?? [];
  const subject = [...words.slice(0, 4).join(" ")].slice(0, 30).join("").replace(/\.+$/, "");
  return textUri(scheme, subject ? `Task Contract (${subject}).md` : "Task Contract.md", { id });
}

function textOf(task: Task): string | undefined {
  const revision = shownRevision(task);
  return task.reply?.kind === "unknown" || (task.reply?.kind === "answer" && !revision)
    ? task.reply.text
    : revision && contractText(revision);
}

const documentsOf = (id?: string) =>
  vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === scheme && queryOf(uri).get("id") === id);

let currentId: string | undefined;

export async function editContract(task?: Task): Promise<void> {
  if (!task || textOf(task) === undefined) refuse("There is no contract to edit yet.");
  if (isFinished(task)) refuse("This task is finished, so its contract can no longer be edited.");
  await vscode.window.showTextDocument(documentsOf(task.id)[0]?.uri ?? uriOf(task), { preview: false });
}

export const hasUnsavedContract = () => documentsOf(currentId).some(({ isDirty }) => isDirty);

/** The contract's text as a file. Saving it makes a new revision, which needs approval. */
export function serveContract(controller: Controller): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  let mtime = Date.now();
  /** The text that each tab last loaded or saved, which its unsaved edits start from. */
  const bases = new Map<string, string>();

  function currentText(uri: vscode.Uri): string | undefined {
    const task = controller.open?.task;
    return task?.id === queryOf(uri).get("id") ? textOf(task) : undefined;
  }

  function read(uri: vscode.Uri): string {
    const text = currentText(uri);
    if (text === undefined)
      throw vscode.FileSystemError.FileNotFound("This contract's task is no longer the current one.");
    return text;
  }

  function noteBase(document: vscode.TextDocument): void {
    const text = document.uri.scheme === scheme ? currentText(document.uri) : undefined;
    if (text !== undefined && withEndings(text, "\n") === withEndings(document.getText(), "\n"))
      bases.set(`${document.uri}`, text);
  }

  function reloadTabs(): void {
    mtime = Math.max(Date.now(), mtime + 1);
    changed.fire(documentsOf(currentId).map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
  }

  return vscode.Disposable.from(
    serveTexts(scheme, {
      onDidChange: changed.event,
      read: async (uri) => read(uri),
      stat(uri) {
        // The editor reports a conflict when the size has changed under unsaved text. The save merges the two instead.
        const isUnsaved = documentsOf(currentId).some((each) => each.isDirty && `${each.uri}` === `${uri}`);
        const text = read(uri);
        return { size: ((isUnsaved && bases.get(`${uri}`)) || text).length, mtime };
      },
      async write(uri, text) {
        read(uri);
        const refusal = await controller.dispatch({ type: "editContract", text, base: bases.get(`${uri}`) });
        if (refusal) throw new Error(refusal.text);
        bases.set(`${uri}`, text);
      },
    }),
    controller.watch(
      (open) => open && { id: open.task.id, text: textOf(open.task) },
      (shown) => {
        currentId = shown?.id;
        reloadTabs();
      },
    ),
    markContract(controller),
    closeTabsOfOtherTasks(controller),
    vscode.workspace.onDidOpenTextDocument(noteBase),
    vscode.workspace.onDidChangeTextDocument(({ document }) => noteBase(document)),
    // A merged contract differs from the text that was saved.
    vscode.workspace.onDidSaveTextDocument(({ uri }) => uri.scheme === scheme && reloadTabs()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => bases.delete(`${uri}`)),
  );
}
