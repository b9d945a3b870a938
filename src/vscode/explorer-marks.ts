import * as vscode from "vscode";
import type { Controller } from "../controller/controller.ts";
import { type FileStatus, fileStatus } from "../task/progress.ts";
import { isFinished, taskPaths } from "../task/state.ts";
import { fileUri } from "./buffers.ts";

const marks: Record<FileStatus, [badge: string, words: string]> = {
  todo: ["◇", "to write"],
  running: ["…", "pending"],
  proposed: ["◐", "a proposal waits"],
  written: ["✎", "written, and waits for review"],
  changed: ["!", "changed, and waits for review"],
  kept: ["✓", "kept"],
  skipped: ["–", "skipped"],
};

/** Marks the files of an unfinished task, in the Explorer and on their tabs. */
export function markFiles(controller: Controller): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  let statuses = new Map<string, FileStatus>();
  let shown = "";

  function update(): void {
    const open = controller.open && !isFinished(controller.open.task) ? controller.open : undefined;
    const files = open
      ? taskPaths(open.task).map((path) => [path, fileStatus(open.task, open.disk, path)] as const)
      : [];
    const key = JSON.stringify([open?.task.root, files]);
    if (key === shown) return;
    shown = key;
    statuses = new Map(files.map(([path, status]) => [fileUri(open?.task.root ?? "", path).toString(), status]));
    changed.fire(undefined);
  }
  update();
  return vscode.Disposable.from(
    changed,
    controller.onDidChange(update),
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration(uri) {
        const status = statuses.get(uri.toString());
        return status && { badge: marks[status][0], tooltip: `Task Contract: ${marks[status][1]}` };
      },
    }),
  );
}
