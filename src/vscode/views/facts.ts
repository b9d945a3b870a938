import { basename } from "node:path";
import * as vscode from "vscode";
import type { RehearsalSettings } from "../../controller/ports.ts";
import type { TaskFacts } from "../../sidebar/view/facts.ts";
import { modelLabel, rehearsalSettings } from "../models/settings.ts";
import { openFolders, unsavedIn } from "../ports/buffers.ts";

/** A task, with what the editor knows that its screen depends on. */
export const factsOf = ({ task, disk, live }: Pick<TaskFacts, "task" | "disk" | "live">): TaskFacts => ({
  task,
  disk,
  live,
  model: modelLabel(),
  unsaved: unsavedIn(task.root),
  folder: openFolders().length > 1 ? basename(task.root) : undefined,
  mayRunCommands: [vscode.workspace.getConfiguration("taskContract").get("tools.enabled")]
    .flat()
    .includes("run_commands"),
  rehearsal: usableRehearsalSettings(),
});

/** The sidebar is drawn with faulty settings too. The next step says what is wrong with them. */
function usableRehearsalSettings(): RehearsalSettings | undefined {
  try {
    return rehearsalSettings();
  } catch {
    return undefined;
  }
}
