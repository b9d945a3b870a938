import * as vscode from "vscode";
import { Controller } from "./controller/controller.ts";
import { Sidebar } from "./sidebar/provider.ts";
import type { Bookmark } from "./store/bookmark.ts";
import type { TaskSummary } from "./task/summary.ts";
import { serveHeads } from "./vscode/codec.ts";
import { commandRunner } from "./vscode/commands.ts";
import { contractTexts, watchContract } from "./vscode/contract-tab.ts";
import { markFiles } from "./vscode/explorer-marks.ts";
import { perform } from "./vscode/gestures.ts";
import { historyItems, watchHistory } from "./vscode/history.ts";
import { createPorts } from "./vscode/ports.ts";
import { proposalTexts } from "./vscode/proposal-tab.ts";
import { stageDiffs } from "./vscode/stage.ts";
import { showStatus } from "./vscode/status.ts";
import { storedTexts } from "./vscode/stored-tab.ts";
import { watchSummary } from "./vscode/summary.ts";
import { watchTarget } from "./vscode/watcher.ts";

export type Running = Awaited<ReturnType<typeof start>>;

interface Listeners {
  onTask(summary: TaskSummary | undefined): void;
  onHistory(): void;
  onContract(uri: vscode.Uri): void;
}

/** Puts the parts together. Resolves once the last task is back and settled. */
export async function start(
  context: vscode.ExtensionContext,
  { onTask, onHistory, onContract }: Listeners,
  known?: Bookmark,
) {
  const channel = vscode.window.createOutputChannel("Task Contract", { log: true });
  const ports = createPorts(context, channel);
  const controller = new Controller(ports);
  const sidebar: Sidebar = new Sidebar(context.extensionUri, controller, ports, (gesture) =>
    perform(gesture, controller, sidebar),
  );
  context.subscriptions.push(
    channel,
    serveHeads(),
    watchContract(controller, onContract),
    watchSummary(controller, onTask, known),
    watchHistory(controller, onHistory),
    sidebar.watch(),
  );
  await controller.ready;
  context.subscriptions.push(
    watchTarget(controller),
    stageDiffs(controller, ports.log),
    showStatus(controller, sidebar),
    markFiles(controller),
  );
  return {
    sidebar,
    texts: {
      stored: storedTexts(ports.storage),
      proposal: proposalTexts(controller),
      contract: contractTexts(controller),
    },
    run: commandRunner({ context, controller, ports, sidebar, onHistory, channel }),
    history: () => historyItems(controller, ports.storage),
    stop: () => Promise.all([controller.dispose(), ports.agent.dispose()]),
  };
}
