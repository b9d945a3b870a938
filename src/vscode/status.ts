import * as vscode from "vscode";
import type { Controller } from "../controller/controller.ts";
import { type Sidebar, sidebarId } from "../sidebar/provider.ts";
import { nextCard } from "../sidebar/view/next.ts";
import { isFinished } from "../task/state.ts";
import { factsOf } from "./facts.ts";
import { withoutIcons } from "./messages.ts";

/** The status bar item, the view's badge, and the context keys that menus depend on. */
export function showStatus(controller: Controller, sidebar: Sidebar): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("taskContract.status", vscode.StatusBarAlignment.Left);
  item.name = "Task Contract";
  item.command = `${sidebarId}.focus`;
  let shown: string | undefined;

  function update(): void {
    const { open } = controller;
    const card = open && !isFinished(open.task) ? nextCard(factsOf(open)) : undefined;
    const title = card?.title.replaceAll("`", "");
    const key = JSON.stringify([open !== undefined, title, card?.busy]);
    if (key === shown) return;
    shown = key;
    void vscode.commands.executeCommand("setContext", "taskContract.hasTask", open !== undefined);
    void vscode.commands.executeCommand("setContext", "taskContract.isUnderWay", card !== undefined);
    sidebar.setBadge(title && !card?.busy ? { value: 1, tooltip: title } : undefined);
    if (!title) {
      item.hide();
      return;
    }
    item.text = `$(${card?.busy ? "loading~spin" : "checklist"}) ${withoutIcons(title.length > 60 ? `${title.slice(0, 59)}…` : title)}`;
    item.tooltip = `Task Contract: ${title}`;
    item.accessibilityInformation = { label: item.tooltip, role: "button" };
    item.show();
  }
  update();
  return vscode.Disposable.from(item, controller.onDidChange(update));
}
