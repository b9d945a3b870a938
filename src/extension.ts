import * as vscode from "vscode";
import { Controller } from "./controller/controller.ts";
import type { TaskSummary } from "./task/summary.ts";
import { registerCommands } from "./vscode/commands/commands.ts";
import { offerOnProblems } from "./vscode/commands/requests.ts";
import { showThreads } from "./vscode/comments/threads.ts";
import { showDiffButtons } from "./vscode/diffs/buttons.ts";
import { followCursor } from "./vscode/diffs/cursor.ts";
import { followDiffs } from "./vscode/diffs/following.ts";
import { offerToDrop } from "./vscode/diffs/hover.ts";
import { markUnnoticed } from "./vscode/diffs/marks.ts";
import { createPorts } from "./vscode/ports/ports.ts";
import { watchTarget } from "./vscode/ports/watcher.ts";
import { serveContract } from "./vscode/tabs/contract.ts";
import { serveProposals } from "./vscode/tabs/proposal.ts";
import { serveStored } from "./vscode/tabs/stored.ts";
import { markFiles } from "./vscode/views/explorer-marks.ts";
import { showHistory } from "./vscode/views/history.ts";
import { announceOffScreen } from "./vscode/views/off-screen.ts";
import { Sidebar } from "./vscode/views/sidebar.ts";
import { showStatus } from "./vscode/views/status.ts";
import { keepPlaceholderSecret } from "./workspace/reading/placeholder-secret.ts";

/** What other extensions get. It is read-only. */
export interface TaskContractApi {
  current(): TaskSummary | undefined;
  /** The unfinished tasks of the open folders. */
  tasks(): TaskSummary[];
  onDidChange: vscode.Event<void>;
}

let stop: (() => Promise<unknown>) | undefined;

/** Puts the parts together. It starts no worker, and resolves once the unfinished tasks are open. */
export async function activate(context: vscode.ExtensionContext): Promise<TaskContractApi> {
  const channel = vscode.window.createOutputChannel("Task Contract", { log: true });
  const ports = createPorts(context, channel);
  await keepPlaceholderSecret(ports.storage).catch(ports.log);
  const controller = new Controller(ports);
  stop = () => Promise.all([controller.dispose(), ports.agent.dispose()]);
  await controller.ready;

  const sidebar = new Sidebar(context, controller, ports);
  const history = showHistory(controller, ports.storage);
  const changed = new vscode.EventEmitter<void>();
  let summaries: { current?: TaskSummary; tasks: TaskSummary[] } = { tasks: [] };
  context.subscriptions.push(
    channel,
    history,
    sidebar.register(),
    registerCommands({ context, controller, ports, sidebar, onHistory: history.refresh, channel }),
    offerOnProblems(),
    serveStored(ports.storage),
    serveProposals(controller, ports.log),
    serveContract(controller),
    watchTarget(controller),
    followCursor(),
    followDiffs(controller, ports.log),
    showStatus(controller, sidebar),
    markFiles(controller),
    markUnnoticed(controller),
    showThreads(controller, ports.log),
    offerToDrop(controller),
    showDiffButtons(controller),
    announceOffScreen(controller),
    // Streamed text is no change.
    controller.watch(
      () => ({ current: controller.summary(), tasks: controller.summaries() }),
      (now) => {
        summaries = now;
        changed.fire();
      },
    ),
  );
  await controller.allOpen;
  return {
    current: () => structuredClone(summaries.current),
    tasks: () => structuredClone(summaries.tasks),
    onDidChange: changed.event,
  };
}

export async function deactivate(): Promise<void> {
  await stop?.();
}
