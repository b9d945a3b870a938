import type { Ports } from "../../controller/ports.ts";
import { nextFile } from "../../task/drafts.ts";
import type { Task } from "../../task/state.ts";
import { readText } from "../../workspace/files/encoding.ts";
import { readProjectFile } from "../../workspace/files/snapshot.ts";

/**
 * Gets ready for the next step while the developer reads. The worker takes a second to start, and the editor up to half
 * a second to open a file for the first time, which it must do to tell its encoding.
 */
export function warmer({ agent, target }: Ports): (task?: Task) => void {
  let opened: string | undefined;
  return (task) => {
    agent.warm();
    const path = task && nextFile(task);
    if (!task || !path || opened === task.id + path) return;
    opened = task.id + path;
    // Whatever is wrong with the file, its step will say.
    readProjectFile(task.root, path)
      .then((file) => file && readText(target(task.root), path, file.bytes))
      .catch(() => {});
  };
}
