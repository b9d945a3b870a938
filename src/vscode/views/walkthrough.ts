import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { writtenPaths } from "../../task/state.ts";
import { modelLabel } from "../models/settings.ts";

/** Ticks the walkthrough's steps by the state of the task, so that it makes no difference how the work was done. */
export function tickWalkthrough(controller: Controller, extensionId: string): { dispose(): void } {
  const run = vscode.commands.executeCommand;
  return controller.watch(
    (open) => ({
      model: Boolean(modelLabel()),
      request: Boolean(open),
      write: Boolean(open && writtenPaths(open.task).length),
      finish: Boolean(open?.task.acceptance),
    }),
    (steps) => {
      for (const [step, isDone] of Object.entries(steps)) {
        void run("setContext", `taskContract.done.${step}`, isDone);
        // The editor hears no context key until a walkthrough has been opened. This command is no public API, and it
        // throws before then, but only after it has stored the tick.
        if (isDone) run("welcome.markStepComplete", `${extensionId}#start#${step}`).then(undefined, () => {});
      }
    },
  );
}
