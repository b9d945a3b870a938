import * as vscode from "vscode";
import type { Controller } from "../controller/controller.ts";
import type { TaskSummary } from "../task/summary.ts";

/** What other extensions get. It is read-only. */
export interface TaskContractApi {
  current(): TaskSummary | undefined;
  onDidChange: vscode.Event<void>;
}

export function createApi(controller: Controller): TaskContractApi {
  const changed = new vscode.EventEmitter<void>();
  const state = () => JSON.stringify([controller.open?.task.id, controller.summary()]);
  let last = state();
  controller.onDidChange(() => {
    const before = last;
    last = state();
    if (last !== before) changed.fire();
  });
  return { current: () => controller.summary(), onDidChange: changed.event };
}
