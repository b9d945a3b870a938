import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { draftFor } from "../../task/drafts.ts";
import { proofOf } from "../../task/proof.ts";
import { draftAt } from "../tabs/draft-uris.ts";
import { schemes } from "../tabs/text-files.ts";

/** Marks each hunk that no check notices, in the diff of its draft. */
export function markUnnoticed(controller: Controller): vscode.Disposable {
  const color = new vscode.ThemeColor("editorWarning.foreground");
  const decoration = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderStyle: "solid",
    borderWidth: "0 0 0 3px",
    borderColor: color,
    overviewRulerColor: color,
    after: { contentText: "⚠ No check notices this hunk", color, margin: "0 0 0 2em", fontStyle: "italic" },
  });
  let marks: { step?: string; line: number }[] = [];

  function paint(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri } = editor.document;
      if (uri.scheme !== schemes.proposal) continue;
      const own = marks.filter(({ step }) => step === draftAt(uri)?.draft.step);
      const hoverMessage = "The checks still pass when this hunk is taken out.";
      editor.setDecorations(
        decoration,
        own.map(({ line }) => ({ range: new vscode.Range(line - 1, 0, line - 1, 0), hoverMessage })),
      );
    }
  }
  return vscode.Disposable.from(
    decoration,
    // The diff of several files makes an editor for each file as it scrolls into view.
    vscode.window.onDidChangeVisibleTextEditors(paint),
    controller.watch(
      (open) => {
        const proof = open && proofOf(open.task, open.disk);
        if (!open || !proof || proof.status === "stale") return [];
        return proof.unnoticed.map(({ path, line }) => ({ step: draftFor(open.task, path)?.step, line }));
      },
      (found) => {
        marks = found;
        paint();
      },
    ),
  );
}
