import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { readState } from "../../task/threads.ts";
import { whyNot } from "../../task/why-not.ts";
import { draftAt } from "../tabs/draft-uris.ts";
import { cursor } from "./cursor.ts";

/** Sets the context keys that decide which buttons a draft's diff and its threads have. */
export function showDiffButtons(controller: Controller): vscode.Disposable {
  const known = new Map<string, boolean>();
  function update(): void {
    const { open } = controller;
    const active = draftAt(cursor.editor()?.document.uri);
    const keys = {
      canSendComments: open !== undefined && !whyNot(open.task, open.disk, { type: "sendComments" }),
      isDraftRead: active !== undefined && readState(active.open.task, active.draft) === "read",
    };
    for (const [key, value] of Object.entries(keys)) {
      if (known.get(key) !== value) void vscode.commands.executeCommand("setContext", `taskContract.${key}`, value);
      known.set(key, value);
    }
  }
  update();
  return vscode.Disposable.from(controller.onDidChange(update), cursor.onDidMove(update));
}
