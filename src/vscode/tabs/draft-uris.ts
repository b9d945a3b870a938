import type * as vscode from "vscode";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { firstStep } from "../../task/drafts.ts";
import type { Draft, Task } from "../../task/state.ts";
import { fileUri } from "../ports/buffers.ts";
import { queryOf, schemes, textUri } from "./text-files.ts";

/**
 * A draft keeps its address through repairs and answers to comments. The editor ties a thread to an address, so a new one
 * would lose every half-typed reply. Any path but the file's own would show as a rename.
 */
export const draftUri = (task: Task, draft: Draft) =>
  textUri(schemes.proposal, fileUri(task.root, draft.path).path, { step: firstStep(task, draft), path: draft.path });

export interface ShownDraft {
  open: ReadOnlyTask;
  draft: Draft;
}

let openTasks: () => ReadOnlyTask[] = () => [];

/** The controller asks for unsaved drafts through a port, which is made before it is. */
export function findDraftsIn(tasks: typeof openTasks): void {
  openTasks = tasks;
}

/** The version that an address stands for now. Its task need not be the one on screen. */
export function draftAt(uri: vscode.Uri | undefined): ShownDraft | undefined {
  if (uri?.scheme !== schemes.proposal) return undefined;
  const { step, path } = Object.fromEntries(queryOf(uri));
  for (const open of openTasks()) {
    // The old path of a move shares its step with the new one.
    const versions = open.task.drafts.filter(
      (draft) => draft.path === path && (draft.step === step || firstStep(open.task, draft) === step),
    );
    const draft = versions.find(({ status }) => status === "waiting") ?? versions.at(-1);
    if (draft) return { open, draft };
  }
  return undefined;
}
