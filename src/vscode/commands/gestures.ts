import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import type { Gesture } from "../../sidebar/protocol.ts";
import { refuse } from "../../task/refusal.ts";
import { writtenPaths } from "../../task/state.ts";
import {
  fileDiff,
  showFile,
  showOutside,
  showProposal,
  showRepair,
  showText,
  showUndone,
  undoLossDiff,
} from "../diffs/diffs.ts";
import { draftsDiff, showThread, unreadDiff } from "../diffs/drafts.ts";
import { unreadSides } from "../diffs/sides.ts";
import { saveAll } from "../ports/buffers.ts";
import { showLine } from "../tabs/places.ts";
import { pickFiles } from "./file-picker.ts";
import { type RequestForm, restoreRequest } from "./restoring.ts";

export const currentTask = (controller: Controller) =>
  controller.open ?? refuse("There is no task yet. Start one in the Task Contract sidebar.");

/** Carries out a click in the sidebar that shows or chooses something. */
export async function perform(gesture: Gesture, controller: Controller, form: RequestForm): Promise<unknown> {
  const run = vscode.commands.executeCommand;
  switch (gesture.type) {
    case "command":
      return run(`taskContract.${gesture.name}`);
    case "backToTask":
      return form.backToTask();
    case "openFolder":
      return run("vscode.openFolder");
    case "saveAll":
      return saveAll();
    case "openSettings":
      return run("workbench.action.openSettings", "taskContract.");
  }
  const open = currentTask(controller);
  const { task, live, contents } = open;
  switch (gesture.type) {
    case "showFile":
      return showFile(open, gesture.path);
    case "showOutside":
      return showOutside(
        open,
        gesture.path,
        live.outside.find(({ path }) => path === gesture.path),
      );
    case "showUndone":
      return showUndone(open, gesture.path);
    case "showProposal":
      return showProposal(task, gesture.step);
    case "showRepair":
      return showRepair(task, gesture.step);
    case "showOutput": {
      const run = task.trials
        .find(({ at }) => at === gesture.trial)
        ?.runs.find(({ command }) => command === gesture.command);
      const { output } = (gesture.without ? run?.without : run) ?? refuse("That run is not in this task.");
      return showText(
        task,
        `Output ${gesture.without ? "without" : "with"} the drafts.log`,
        await contents.put(output),
      );
    }
    case "showCall":
      return showText(
        task,
        live.questions[0]?.kind === "try" ? "The command.txt" : "Arguments of the call.json",
        await contents.put(live.questions[0]?.input ?? refuse("No call is waiting.")),
      );
    case "editRequest":
      return restoreRequest(open, form);
    case "showDrafts":
      return (draftsDiff(open) ?? refuse("No draft has a diff yet: a generated file's follows its command.")).show();
    case "showUnread":
      if (gesture.path !== undefined) return fileDiff(open, gesture.path, unreadSides(open, gesture.path)).show();
      return (unreadDiff(open) ?? refuse("You have read every draft as it is now.")).show();
    case "showThread":
      return showThread(open, gesture.thread);
    case "showUndoLoss":
      return undoLossDiff(task, live.undo ?? refuse("No undo is waiting.")).show();
    case "showLine":
      return showLine(open.target, gesture.path, gesture.line);
    case "allowReading": {
      const pattern = `/${gesture.path.replace(/[\\*?[\]]/g, "[$&]")}`;
      await vscode.workspace
        .getConfiguration("taskContract")
        .update("readablePaths", [...open.target.readable, pattern], vscode.ConfigurationTarget.Global);
      live.unread = live.unread?.filter((path) => path !== gesture.path);
      return controller.look();
    }
    case "showSent": {
      const { kind, prompt } = task.steps.find(({ id }) => id === gesture.step) ?? {};
      return showText(task, `Sent for ${kind}.md`, prompt ?? refuse("This step sent nothing."));
    }
    case "showEnvelope":
      return showText(
        task,
        "Run Envelope.md",
        await contents.put(task.envelope ?? refuse("The first step makes the envelope.")),
      );
    case "askUndoTask": {
      const { seen } = controller;
      const detail = `These go back to how they were before the task:\n${writtenPaths(task).slice(0, 20).join("\n")}`;
      const answer = await vscode.window.showWarningMessage(
        "Undo every write of this task?",
        { modal: true, detail },
        "Undo All",
      );
      return answer && controller.dispatch({ type: "undoTask", task: task.id }, seen);
    }
    case "pickFiles": {
      const paths = await pickFiles(task, open.target, gesture.replacing);
      if (!paths.length) return undefined;
      return controller.dispatch({ type: "addFiles", task: task.id, paths, replacing: gesture.replacing });
    }
  }
}
