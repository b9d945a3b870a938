import { basename } from "node:path";
import * as vscode from "vscode";
import type { Controller } from "../controller/controller.ts";
import { storeFor } from "../store/places.ts";
import { type PastTask, pastTasks } from "../store/tasks.ts";
import { titleOf } from "../task/state.ts";
import { openFolders } from "./buffers.ts";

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

/** The editor asks for these only while the list is shown, so past tasks cost activation nothing. */
export async function historyItems(controller: Controller, storage: string): Promise<vscode.TreeItem[]> {
  return (await allTasks(storage)).map((task) => {
    const { id, root, title, status } = task;
    const description = `${id === controller.open?.task.id ? "current · " : ""}${describePast(task)}`;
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

export function watchHistory(controller: Controller, onChange: () => void): vscode.Disposable {
  let shown: string | undefined;
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeWorkspaceFolders(onChange),
    controller.onDidChange(() => {
      const task = controller.open?.task;
      const key = JSON.stringify(task && [task.id, titleOf(task), task.abandoned, task.acceptance?.at, task.commit]);
      if (key !== shown) onChange();
      shown = key;
    }),
  );
}
