import { basename } from "node:path";
import * as vscode from "vscode";
import type { Controller } from "../controller/controller.ts";
import { type PastTask, pastTasks, shelfFor } from "../store/shelf.ts";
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
  const shelves = await Promise.all(openFolders().map((root) => pastTasks(shelfFor(storage, root))));
  return shelves.flat().sort((a, b) => (a.id < b.id ? 1 : -1));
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

/** The list of stored tasks. The editor asks for it only while it is shown, so it costs activation nothing. */
export class History implements vscode.TreeDataProvider<PastTask> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly controller: Controller;
  private readonly storage: string;

  constructor(controller: Controller, storage: string) {
    this.controller = controller;
    this.storage = storage;
  }

  register(): vscode.Disposable {
    let shown = "";
    return vscode.Disposable.from(
      this.changed,
      vscode.window.registerTreeDataProvider("taskContract.history", this),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.refresh()),
      this.controller.onDidChange(() => {
        const task = this.controller.open?.task;
        const key = JSON.stringify(task && [task.id, titleOf(task), task.abandoned, task.acceptance?.at, task.commit]);
        if (key !== shown) this.refresh();
        shown = key;
      }),
    );
  }

  refresh(): void {
    this.changed.fire();
  }

  getChildren(parent?: PastTask): Promise<PastTask[]> | undefined {
    return parent ? undefined : allTasks(this.storage);
  }

  getTreeItem(task: PastTask): vscode.TreeItem {
    const { id, root, title, status } = task;
    const description = `${id === this.controller.open?.task.id ? "current · " : ""}${describePast(task)}`;
    return {
      id,
      label: title,
      description,
      tooltip: `${title}\n${description}`,
      iconPath: new vscode.ThemeIcon(icons[status]),
      command: { title: "Open", command: "taskContract.openTask", arguments: [{ root, id }] },
    };
  }
}
