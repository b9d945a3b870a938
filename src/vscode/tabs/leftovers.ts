import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { allTabs } from "../ports/buffers.ts";
import { queryOf, schemes } from "./text-files.ts";

/** Another task's contract, envelope or prompt would pass for this one's. A pinned or unsaved tab stays. */
export function closeTabsOfOtherTasks(controller: Controller): { dispose(): void } {
  function isLeftOver({ input, isPinned, isDirty }: vscode.Tab, id?: string): boolean {
    if (!(input instanceof vscode.TabInputText) || isPinned || isDirty) return false;
    const { uri } = input;
    // A document knows of an edit sooner than its tab.
    if (vscode.workspace.textDocuments.some((each) => each.isDirty && `${each.uri}` === `${uri}`)) return false;
    return (uri.scheme === schemes.contract || uri.scheme === schemes.stored) && queryOf(uri).get("id") !== id;
  }
  return controller.watch(
    (open) => open?.task.id,
    (id) => {
      const tabs = allTabs().filter((tab) => isLeftOver(tab, id));
      // The editor refuses to close a tab that has gone meanwhile.
      vscode.window.tabGroups.close(tabs, true).then(undefined, () => {});
    },
  );
}
