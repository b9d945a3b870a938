import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { nextCard } from "../../sidebar/view/next.ts";
import { isBusy } from "../../task/jobs.ts";
import { titleOf } from "../../task/state.ts";
import { clipped } from "../../text/cutting.ts";
import { withoutLinks } from "../messages.ts";
import { factsOf } from "./facts.ts";

/** Tells the developer when a task that is off screen has stopped working, or has a question. */
export function announceOffScreen(controller: Controller): vscode.Disposable {
  let working = new Set<string>();
  return controller.onDidChange(() => {
    const before = working;
    const isWorking = ({ task, live }: Controller["all"][number]) => isBusy(task) && !live.questions.length;
    working = new Set(controller.all.filter(isWorking).map(({ task }) => task.id));
    for (const open of controller.all) {
      const { id } = open.task;
      if (open === controller.open || working.has(id) || !before.has(id)) continue;
      const news = controller.summary(open)?.notice ?? nextCard(factsOf(open)).title.replaceAll("`", "");
      void vscode.window
        .showInformationMessage(withoutLinks(`"${clipped(titleOf(open.task), 60)}" needs you: ${news}`), "Open")
        .then((choice) => choice && vscode.commands.executeCommand("taskContract.openTask", { id }));
    }
  });
}
