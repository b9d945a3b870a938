import * as vscode from "vscode";
import { readBookmark } from "./store/bookmark.ts";
import { hasCurrentTask, storeFor } from "./store/places.ts";
import type { TaskSummary } from "./task/summary.ts";
import { openFolders } from "./vscode/buffers.ts";
import { offerOnProblems } from "./vscode/requests.ts";
import { schemes, serveTexts } from "./vscode/text-files.ts";
import type { Running, start } from "./wiring.ts";

/** What other extensions get. It is read-only. */
export interface TaskContractApi {
  current(): TaskSummary | undefined;
  onDidChange: vscode.Event<void>;
}

let starting: Promise<Running> | undefined;

/** Most windows have no task under way, so the rest of the code is loaded only once something needs it. */
export async function activate(context: vscode.ExtensionContext): Promise<TaskContractApi> {
  const taskChanged = new vscode.EventEmitter<void>();
  const historyChanged = new vscode.EventEmitter<void>();
  const contractChanged = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const [store, ...others] = openFolders()
    .map((root) => storeFor(context.globalStorageUri.fsPath, root))
    .filter(hasCurrentTask);
  const bookmark = store && !others.length ? readBookmark(store) : undefined;
  let summary = bookmark?.summary;

  const listeners = {
    onTask(next?: TaskSummary) {
      summary = next;
      taskChanged.fire();
    },
    onHistory: () => historyChanged.fire(),
    onContract: (uri: vscode.Uri) => contractChanged.fire([{ type: vscode.FileChangeType.Changed, uri }]),
  };
  function running(): Promise<Running> {
    starting ??= (require("./wiring.cjs").start as typeof start)(context, listeners, bookmark);
    return starting;
  }
  function restoreSoon(): void {
    if (bookmark && !starting) setImmediate(running);
  }

  const commands: { command: string }[] = context.extension.packageJSON.contributes.commands;
  context.subscriptions.push(
    offerOnProblems(),
    serveTexts(schemes.stored, async () => (await running()).texts.stored, { isReadonly: true }),
    serveTexts(schemes.proposal, async () => (await running()).texts.proposal, { isReadonly: false }),
    serveTexts(schemes.contract, async () => (await running()).texts.contract, {
      isReadonly: false,
      onDidChange: contractChanged.event,
    }),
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
  if (bookmark?.finished) void vscode.commands.executeCommand("setContext", "taskContract.hasTask", true);
  else if (bookmark) restoreSoon();
  else if (store) await running();

  // Whoever looks at a finished task is also told of its changes.
  return {
    current() {
      restoreSoon();
      return structuredClone(summary);
    },
    onDidChange(...subscription) {
      restoreSoon();
      return taskChanged.event(...subscription);
    },
  };
}

export async function deactivate(): Promise<void> {
  await (await starting)?.stop();
}
