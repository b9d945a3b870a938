import { basename } from "node:path";
import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import type { OpenTask } from "../../controller/open/open-task.ts";
import { type PastTask, pastTasks, statusOf, storeFor } from "../../store/tasks.ts";
import { isBusy } from "../../task/jobs.ts";
import type { Phase } from "../../task/phase.ts";
import { phaseOf } from "../../task/phase.ts";
import { isFinished, titleOf } from "../../task/state.ts";
import { openFolders } from "../ports/buffers.ts";

const icons: Record<PastTask["status"], string> = {
  unfinished: "circle-large-outline",
  answered: "comment",
  accepted: "pass",
  committed: "git-commit",
  abandoned: "circle-slash",
  unreadable: "warning",
};

export async function allTasks(storage: string): Promise<PastTask[]> {
  const stores = await Promise.all(openFolders().map((root) => pastTasks(storeFor(storage, root))));
  return stores.flat().sort((a, b) => (a.id < b.id ? 1 : -1));
}

export const describePast = ({ status, outcome, createdAt, root }: PastTask, state: string = status) =>
  [
    state,
    outcome,
    createdAt && new Date(createdAt).toLocaleDateString(vscode.env.language, { dateStyle: "medium" }),
    (vscode.workspace.workspaceFolders?.length ?? 0) > 1 && basename(root),
  ]
    .filter(Boolean)
    .join(" · ");

/** What an unfinished task is doing, or what it waits for. */
function standingOf(open: OpenTask): { words: string; icon: string } | undefined {
  if (isFinished(open.task) && !isBusy(open.task)) return undefined;
  const phase = open.live.questions.length ? "question" : phaseOf(open.task);
  if (phase === "reply" && statusOf(open.task) === "answered") return undefined;
  return { words: states[phase], icon: phase === "working" ? "loading~spin" : "circle-large-outline" };
}

const states: Record<Phase | "question", string> = {
  working: "working",
  question: "asks you",
  reply: "asks you",
  manual: "with Cline",
  request: "no contract yet",
  approval: "contract to approve",
  drafts: "drafts to review",
  review: "file to review",
  files: "files to draft",
  checks: "to check and accept",
  finished: "finished",
};

/** The editor asks for the items only while the list is shown, so past tasks cost activation nothing. */
export function showHistory(controller: Controller, storage: string) {
  const changed = new vscode.EventEmitter<void>();
  const refresh = () => changed.fire();
  const parts = vscode.Disposable.from(
    vscode.window.registerTreeDataProvider<vscode.TreeItem>("taskContract.history", {
      onDidChangeTreeData: changed.event,
      getChildren: (parent) => (parent ? [] : historyItems(controller, storage)),
      getTreeItem: (item) => item,
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    controller.watch(
      (open) => [
        open?.task.id,
        controller.all.map((each) => [titleOf(each.task), statusOf(each.task), standingOf(each)]),
      ],
      refresh,
    ),
  );
  return { refresh, dispose: () => parts.dispose() };
}

async function historyItems(controller: Controller, storage: string): Promise<vscode.TreeItem[]> {
  return (await allTasks(storage)).map((task) => {
    const { id, root, title, status } = task;
    const open = controller.all.find((each) => each.task.id === id);
    const { words, icon = icons[status] } = (open && standingOf(open)) ?? {};
    const description = `${open && open === controller.open ? "current · " : ""}${describePast(task, words)}`;
    return {
      // An item is the argument of its menu's commands, which need the root too.
      root,
      id,
      label: title,
      description,
      tooltip: `${title}\n${description}`,
      iconPath: new vscode.ThemeIcon(icon),
      command: { title: "Open", command: "taskContract.openTask", arguments: [{ root, id }] },
    };
  });
}
