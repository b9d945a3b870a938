import { basename } from "node:path";
import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { type PastTask, pastTasks, statusOf, storeFor } from "../../store/tasks.ts";
import { titleOf } from "../../task/state.ts";
import { openFolders } from "../ports/buffers.ts";

const icons: Record<PastTask["status"], string> = {
  unfinished: "circle-large-outline",
  accepted: "pass",
  committed: "git-commit",
  abandoned: "circle-slash",
  unreadable: "warning",
};

export async function allTasks(storage: string): Promise<PastTask[]> {
  const stores = await Promise.all(openFolders().map((root) => pastTasks(storeFor(storage, root))));
  return stores.flat().sort((a, b) => (a.id < b.id ? 1 : -1));
}

export const describePast = ({ status, outcome, createdAt, root }: PastTask) =>
  [
    status,
    outcome,
    createdAt && new Date(createdAt).toLocaleDateString(vscode.env.language, { dateStyle: "medium" }),
    (vscode.workspace.workspaceFolders?.length ?? 0) > 1 && basename(root),
  ]
    .filter(Boolean)
    .join(" · ");

/** The editor asks for the items only while the list is shown, so past tasks cost activation nothing. */
export function showHistory(controller: Controller, storage: string) {
  const changed = new vscode.EventEmitter<void>();
  const refresh = () => changed.fire();
  const parts = vscode.Disposable.from(
    vscode.window.registerTreeDataProvider<vscode.TreeItem>("taskContract.history", {
      onDidChangeTreeData: changed.event,
      getChildren: (parent) => (parent ? [] : historyItems(controller.open?.task.id, storage)),
      getTreeItem: (item) => item,
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    controller.watch((open) => open && [open.task.id, titleOf(open.task), statusOf(open.task)], refresh),
  );
  return { refresh, dispose: () => parts.dispose() };
}

async function historyItems(currentId: string | undefined, storage: string): Promise<vscode.TreeItem[]> {
  return (await allTasks(storage)).map((task) => {
    const { id, root, title, status } = task;
    const description = `${id === currentId ? "current · " : ""}${describePast(task)}`;
    return {
      // An item is the argument of its menu's commands, which need the root too.
      root,
      id,
      label: title,
      description,
      tooltip: `${title}\n${description}`,
      iconPath: new vscode.ThemeIcon(icons[status]),
      command: { title: "Open", command: "taskContract.openTask", arguments: [{ root, id }] },
    };
  });
}
