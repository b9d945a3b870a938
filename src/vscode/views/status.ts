import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { statusCard } from "../../sidebar/view/next.ts";
import { isFinished } from "../../task/state.ts";
import { firstChars } from "../../text/cutting.ts";
import { withoutIcons } from "../messages.ts";
import { factsOf } from "./facts.ts";
import { sidebarId } from "./focus.ts";
import type { Sidebar } from "./sidebar.ts";
import { tickWalkthrough } from "./walkthrough.ts";

/** The status bar item, the view's badge, and the context keys that menus depend on. */
export function showStatus(controller: Controller, sidebar: Sidebar): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("taskContract.status", vscode.StatusBarAlignment.Left);
  item.name = "Task Contract";
  item.command = `${sidebarId}.focus`;
  const watching = controller.watch(
    (open) => {
      const card = open && statusCard(factsOf(open));
      const isUnderWay = open !== undefined && !isFinished(open.task);
      return { hasTask: open !== undefined, isUnderWay, title: card?.title.replaceAll("`", ""), busy: card?.busy };
    },
    ({ hasTask, isUnderWay, title, busy }) => {
      void vscode.commands.executeCommand("setContext", "taskContract.hasTask", hasTask);
      void vscode.commands.executeCommand("setContext", "taskContract.isUnderWay", isUnderWay);
      sidebar.setBadge(title && !busy ? { value: 1, tooltip: title } : undefined);
      if (!title) return item.hide();
      item.text = `$(${busy ? "loading~spin" : "checklist"}) ${withoutIcons(title.length > 60 ? `${firstChars(title, 59)}…` : title)}`;
      item.tooltip = `Task Contract: ${title}`;
      item.accessibilityInformation = { label: item.tooltip, role: "button" };
      item.show();
    },
  );
  return vscode.Disposable.from(item, watching, tickWalkthrough(controller, sidebar.context.extension.id));
}
