import { basename } from "node:path";
import * as vscode from "vscode";
import type { OpenTask } from "../controller/open-task.ts";
import type { Scene } from "../sidebar/view/scene.ts";
import { openFolders, unsavedIn } from "./buffers.ts";
import { modelLabel } from "./run-settings.ts";

export const sceneOf = ({ task, disk, live }: OpenTask): Scene => ({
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
