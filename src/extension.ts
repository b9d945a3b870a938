import * as vscode from "vscode";
import { Controller } from "./controller/controller.ts";
import { Sidebar } from "./sidebar/provider.ts";
import { createApi, type TaskContractApi } from "./vscode/api.ts";
import { registerCommands } from "./vscode/commands.ts";
import { serveContract } from "./vscode/contract-tab.ts";
import { markFiles } from "./vscode/explorer-marks.ts";
import { perform } from "./vscode/gestures.ts";
import { History } from "./vscode/history.ts";
import { createPorts } from "./vscode/ports.ts";
import { serveProposals } from "./vscode/proposal-tab.ts";
import { offerOnProblems } from "./vscode/requests.ts";
import { stageDiffs } from "./vscode/stage.ts";
import { showStatus } from "./vscode/status.ts";
import { serveStored } from "./vscode/stored-tab.ts";
import { watchTarget } from "./vscode/watcher.ts";

let shutDown: (() => Promise<unknown>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<TaskContractApi> {
  const channel = vscode.window.createOutputChannel("Task Contract", { log: true });
  const ports = createPorts(context, channel);
  const controller = new Controller(ports);
  const sidebar: Sidebar = new Sidebar(context.extensionUri, controller, ports, (gesture) =>
    perform(gesture, controller, sidebar),
  );
  const history = new History(controller, ports.storage);
  shutDown = () => Promise.all([controller.dispose(), ports.agent.dispose()]);

  context.subscriptions.push(
    channel,
    serveStored(ports.storage),
    serveProposals(controller),
    serveContract(controller),
    sidebar.register(),
    history.register(),
    offerOnProblems(),
    ...registerCommands({ context, controller, ports, sidebar, history, channel }),
  );
  await controller.ready;
  context.subscriptions.push(
    watchTarget(controller),
    stageDiffs(controller, ports.log),
    showStatus(controller, sidebar),
    markFiles(controller),
  );
  return createApi(controller);
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
