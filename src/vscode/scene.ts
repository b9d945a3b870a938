import type { OpenTask } from "../controller/open-task.ts";
import type { Scene } from "../sidebar/view/scene.ts";
import { unsavedIn } from "./buffers.ts";
import { modelLabel } from "./run-settings.ts";

export const sceneOf = ({ task, disk, live }: OpenTask): Scene => ({
  task,
  disk,
  live,
  model: modelLabel(),
  unsaved: unsavedIn(task.root),
});
