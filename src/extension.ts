import * as vscode from "vscode";
import { hasCurrentTask } from "./store/places.ts";
import type { TaskSummary } from "./task/summary.ts";
import { openFolders } from "./vscode/buffers.ts";
import { offerOnProblems } from "./vscode/requests.ts";
import type { Running, start } from "./wiring.ts";

/** What other extensions get. It is read-only. */
export interface TaskContractApi {
  current(): TaskSummary | undefined;
  onDidChange: vscode.Event<void>;
}

let starting: Promise<Running> | undefined;

/** Most windows have no task, so the rest of the code is loaded only once something needs it. */
export async function activate(context: vscode.ExtensionContext): Promise<TaskContractApi> {
  const taskChanged = new vscode.EventEmitter<void>();
  const historyChanged = new vscode.EventEmitter<void>();
  let summary: TaskSummary | undefined;

  function running(): Promise<Running> {
    starting ??= (require("./wiring.cjs").start as typeof start)(context, {
      onTask(next) {
        summary = next;
        taskChanged.fire();
      },
      onHistory: () => historyChanged.fire(),
    });
    return starting;
  }

  const commands: { command: string }[] = context.extension.packageJSON.contributes.commands;
  context.subscriptions.push(
    offerOnProblems(),
    ...commands.map(({ command }) =>
      vscode.commands.registerCommand(command, async (first, second) => (await running()).run(command, first, second)),
    ),
    vscode.window.registerWebviewViewProvider("taskContract.sidebar", {
      resolveWebviewView: async (view) => (await running()).sidebar.resolveWebviewView(view),
    }),
    vscode.window.registerTreeDataProvider<vscode.TreeItem>("taskContract.history", {
      onDidChangeTreeData: historyChanged.event,
      getChildren: async (parent) => (parent ? [] : (await running()).history()),
      getTreeItem: (item) => item,
    }),
  );
  if (openFolders().some((root) => hasCurrentTask(context.globalStorageUri.fsPath, root))) await running();
  return { current: () => structuredClone(summary), onDidChange: taskChanged.event };
}

export async function deactivate(): Promise<void> {
  await (await starting)?.stop();
}
