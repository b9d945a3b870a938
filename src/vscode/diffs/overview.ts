import * as vscode from "vscode";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { changedParts } from "../../text/compare.ts";
import { withEndings } from "../../text/lines.ts";
import { allTabs } from "../ports/buffers.ts";
import { draftAt } from "../tabs/draft-uris.ts";
import { unsavedProposal } from "../tabs/proposal.ts";
import { storedUri, textToShow } from "../tabs/stored.ts";
import type { Sides } from "./sides.ts";

const overviewName = "All drafts";

/** The overview is a copy, which an edit to any draft makes false. */
export const closeOverview = () => vscode.window.tabGroups.close(allTabs().filter(isOverview), true);

export const isOverview = ({ input }: vscode.Tab) =>
  input instanceof vscode.TabInputTextDiff && input.modified.path.endsWith(`/${overviewName}`);

/** The changed parts of every draft, one after another, as two read-only texts. */
export async function overviewOf({ task, contents }: ReadOnlyTask, files: Sides[]): Promise<Sides["uris"]> {
  const note = "⋯ To edit the drafts, click\n⋯ Show the diff in the sidebar.\n";
  let [left, right] = [note, note];
  for (const { path, from, before, after, encoding, uris } of files) {
    const was = await textToShow(contents, before, encoding);
    const typed = await unsavedProposal(draftAt(uris[1])?.draft.step ?? "");
    const is = typed ?? (await textToShow(contents, after, encoding));
    const parts = changedParts(withEndings(was, "\n"), withEndings(is, "\n"));
    const remark = from ? `, moved from ${from}` : after === null ? ", deleted" : before === null ? ", new" : "";
    const heading = `\n━━━ ${path}${remark} ━━━\n`;
    left += heading + parts[0];
    right += heading + parts[1];
  }
  const side = async (text: string) => storedUri(task, overviewName, await contents.put(text));
  return [await side(left), await side(right)];
}
