import pLimit from "p-limit";
import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { type FromWebview, isGesture, momentOf, takesAttachments } from "../../sidebar/protocol.ts";
import type { Habits } from "../../sidebar/view/facts.ts";
import { habitsIn } from "../../sidebar/view/habits.ts";
import type { Refused } from "../../sidebar/view/refused.ts";
import { isFileByFile } from "../../task/drafts.ts";
import { perform } from "../commands/gestures.ts";
import type { RequestForm } from "../commands/restoring.ts";
import { bringForward } from "../diffs/following.ts";
import { strayKeysGone } from "../diffs/keyboard.ts";
import { warn } from "../messages.ts";
import { autoSaved } from "../ports/buffers.ts";
import { factsOf } from "./facts.ts";

interface Page extends RequestForm {
  /** Draws the view as it is now. */
  send(): void;
  /** Empties a box whose text has been stored. */
  clear(box: string): void;
}

/** Passes the sidebar's clicks on, in their order, and remembers the last one if it was refused. */
export function clickHandler(controller: Controller, globalState: vscode.Memento, page: Page) {
  let savedAt = 0;
  const inOrder = pLimit(1);
  let refused: (Refused & { state: string }) | undefined;
  /** What was refused may work once the task or one of its files has changed. */
  const state = () => JSON.stringify([controller.seen, [...(controller.open?.disk.files ?? [])]]);
  const saves = vscode.workspace.onDidSaveTextDocument(() => {
    savedAt = Date.now();
  });

  async function handle({ click, seen, box }: Extract<FromWebview, { type: "click" }>): Promise<void> {
    if (isGesture(click)) return void (await perform(click, controller, page));
    await inOrder(async () => {
      await strayKeysGone();
      await autoSaved();
    });
    const isOneDraft = click.type === "applyAndCommit" && controller.open && isFileByFile(controller.open.task);
    if ((click.type === "apply" || isOneDraft) && (await bringForward(controller.open))) {
      return warn("An earlier draft was in front, so nothing was applied. The one that waits is shown now.");
    }
    // Bytes that the developer has just saved are the ones on their screen.
    const hasSaved = Date.now() - savedAt < 2000;
    if (box !== undefined && takesAttachments(click)) click.attach = await page.boxes.attachedTo(box);
    const habits = controller.open && habitsIn(click, factsOf(controller.open));
    const refusal = await controller.dispatch(
      { ...click, task: seen?.split(":", 1)[0] || undefined },
      hasSaved && seen ? momentOf(seen) : seen,
    );
    // A click that came late, or whose refusal has a remedy, is worth making again.
    const isFinal = refusal && !refusal.remedy && seen === controller.seen;
    refused = isFinal ? { click, reason: refusal.text, state: state() } : undefined;
    page.send();
    if (refusal) return;
    if (habits) void globalState.update("habits", { ...globalState.get<Habits>("habits"), ...habits });
    if (box !== undefined) page.clear(box);
    if (click.type === "rejectContract" && controller.open?.task.abandoned)
      await perform({ type: "editRequest" }, controller, page);
  }

  return {
    handle,
    refused: (): Refused | undefined => (refused && refused.state === state() ? refused : undefined),
    dispose: () => saves.dispose(),
  };
}
