import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { type FileStatus, fileStatus } from "../../task/progress.ts";
import { isFinished, taskPaths } from "../../task/state.ts";
import { fileUri } from "../ports/buffers.ts";

const marks: Record<FileStatus, [badge: string, words: string]> = {
  todo: ["◇", "to draft"],
  running: ["…", "being drafted"],
  proposed: ["◐", "a draft waits"],
  written: ["✎", "applied, and waits for review"],
  changed: ["!", "changed, and waits for review"],
  kept: ["✓", "applied"],
  skipped: ["–", "skipped"],
};

/** Marks the files of an unfinished task, in the Explorer and on their tabs. */
export function markFiles(controller: Controller): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  let statuses = new Map<string, FileStatus>();
  return vscode.Disposable.from(
    changed,
    controller.watch(
      (open) =>
        open && !isFinished(open.task)
          ? {
              root: open.task.root,
              files: taskPaths(open.task).map((path) => ({ path, status: fileStatus(open.task, open.disk, path) })),
            }
          : { root: "", files: [] },
      ({ root, files }) => {
        statuses = new Map(files.map(({ path, status }) => [`${fileUri(root, path)}`, status]));
        changed.fire(undefined);
      },
    ),
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration(uri) {
        const status = statuses.get(uri.toString());
        return status && { badge: marks[status][0], tooltip: `Task Contract: ${marks[status][1]}` };
      },
    }),
  );
}
