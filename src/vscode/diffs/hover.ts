import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { baseOf } from "../../task/drafts.ts";
import { whyNot } from "../../task/why-not.ts";
import { withEndings } from "../../text/lines.ts";
import { shownHunks, withoutHunk } from "../../text/shown-hunks.ts";
import { draftAt } from "../tabs/draft-uris.ts";
import { schemes } from "../tabs/text-files.ts";

const command = "taskContract.dropHunk";

/** A link over each changed line of a draft. The diff's own gutter takes no button from an extension. */
export function offerToDrop(controller: Controller): vscode.Disposable {
  let last: { base: string; text: string; hunkAt: ReturnType<typeof shownHunks> } | undefined;

  async function provideHover(document: vscode.TextDocument, position: vscode.Position) {
    const { open, draft } = draftAt(document.uri) ?? {};
    if (!open || open !== controller.open || draft?.status !== "waiting") return undefined;
    const place = { path: draft.path, line: position.line + 1 };
    if (whyNot(open.task, open.disk, { type: "dropHunk", ...place })) return undefined;
    const base = withEndings(await open.contents.text(baseOf(draft.origin), draft.origin.encoding), "\n");
    const text = withEndings(document.getText(), "\n");
    if (last?.base !== base || last.text !== text) last = { base, text, hunkAt: shownHunks(base, text) };
    const hunk = last.hunkAt(place.line);
    if (!hunk) return undefined;

    const { newLine, newCount } = hunk;
    const lines = newCount > 1 ? `lines ${newLine} to ${newLine + newCount - 1}` : `line ${newLine}`;
    const isAll = withoutHunk(base, text, hunk) === base && !draft.origin.from;
    const what = isAll ? "the only change in this file" : newCount ? lines : "the deleted lines come back";
    // A bracket in the path would end the link.
    const query = encodeURIComponent(JSON.stringify([place]))
      .replaceAll("(", "%28")
      .replaceAll(")", "%29");
    const link = new vscode.MarkdownString(
      `[$(discard) Drop this hunk](command:${command}?${query} "Drop this hunk") (${what})`,
      true,
    );
    link.isTrusted = { enabledCommands: [command] };
    return new vscode.Hover(link, document.lineAt(position).range);
  }
  return vscode.languages.registerHoverProvider({ scheme: schemes.proposal }, { provideHover });
}
