import { basename } from "node:path";
import * as vscode from "vscode";
import type { OpenTask } from "../controller/open-task.ts";
import type { TaskFacts } from "../sidebar/view/facts.ts";
import { openFolders, unsavedIn } from "./buffers.ts";
import { modelLabel } from "./run-settings.ts";

export const factsOf = ({ task, disk, live }: OpenTask): TaskFacts => ({
  task,
  disk,
  live,
  model: modelLabel(),
  unsaved: unsavedIn(task.root),
  folder: openFolders().length > 1 ? basename(task.root) : undefined,
  mayRunCommands: [vscode.workspace.getConfiguration("taskContract").get("tools.enabled")]
    .flat()
    .includes("run_commands"),
});
