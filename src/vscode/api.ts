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
  const read = () => ({ id: controller.open?.task.id, summary: controller.summary() });
  let published = read();
  controller.onDidChange(() => {
    const before = JSON.stringify(published);
    published = read();
    if (JSON.stringify(published) !== before) changed.fire();
  });
  return { current: () => structuredClone(published.summary), onDidChange: changed.event };
}
