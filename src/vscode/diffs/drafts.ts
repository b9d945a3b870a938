import * as vscode from "vscode";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { hasDiff, ownDrafts, waitingDrafts } from "../../task/drafts.ts";
import { changedParts } from "../../text/compare.ts";
import { withEndings } from "../../text/lines.ts";
import { allTabs } from "../ports/buffers.ts";
import { stepIn, unsavedProposal } from "../tabs/proposal.ts";
import { storedUri, textToShow } from "../tabs/stored.ts";
import { sidebarFocus } from "../views/focus.ts";
import { type Diff, fileDiff, many, rowsOf, titlePrefix } from "./diffs.ts";
import { type Sides, sidesOf } from "./sides.ts";

const overviewName = "All drafts";

/**
 * All the drafts that have bytes to show, each of which can be edited there. That diff cannot open without taking the
 * focus, which can be given back only to the sidebar. So while the developer is elsewhere, an overview opens instead.
 */
export function draftsDiff(open: ReadOnlyTask): Diff | undefined {
  const own = ownDrafts(open.task);
  const paths = waitingDrafts(open.task)
    .filter((draft) => hasDiff(draft) && (draft.proposal.command || own.includes(draft)))
    .map(({ path }) => path);
  const [only, ...others] = paths;
  if (!others.length) return only === undefined ? undefined : fileDiff(open, only);
  const files = () => paths.map((path) => sidesOf(open, path));
  const editable = many("drafts", () => rowsOf(open, files()));
  let overview: Sides["uris"] | undefined;
  return {
    isIn: editable.isIn,
    async show(placement) {
      const isElsewhere = placement?.background || !sidebarFocus.has();
      const isOpen = allTabs().some((tab) => overview && holds(tab, overview[1]));
      if (!placement?.preserveFocus || !(isElsewhere || isOpen)) return editable.show(placement);
      const sides = await overviewOf(open, files());
      overview = sides;
      const isOutdated = (tab: vscode.Tab) => editable.isIn(tab) && !tab.isDirty && !holds(tab, sides[1]);
      await vscode.window.tabGroups.close(allTabs().filter(isOutdated), true);
      const title = `${titlePrefix}drafts (${paths.length} files, read-only)`;
      await vscode.commands.executeCommand("vscode.diff", ...sides, title, placement);
    },
  };
}

/** The overview is a copy, which an edit to any draft makes false. */
export const closeOverview = () => vscode.window.tabGroups.close(allTabs().filter(isOverview), true);

const isOverview = ({ input }: vscode.Tab) =>
  input instanceof vscode.TabInputTextDiff && input.modified.path.endsWith(`/${overviewName}`);

const holds = ({ input }: vscode.Tab, uri: vscode.Uri) =>
  input instanceof vscode.TabInputTextDiff && `${input.modified}` === `${uri}`;

/** The changed parts of every draft, one after another, as two read-only texts. */
async function overviewOf({ task, contents }: ReadOnlyTask, files: Sides[]): Promise<Sides["uris"]> {
  const note = "⋯ To edit the drafts, click\n⋯ Show the diff in the sidebar.\n";
  let [left, right] = [note, note];
  for (const { path, from, before, after, encoding, uris } of files) {
    const was = await textToShow(contents, before, encoding);
    const is = unsavedProposal(stepIn(uris[1])) ?? (await textToShow(contents, after, encoding));
    const parts = changedParts(withEndings(was, "\n"), withEndings(is, "\n"));
    const remark = from ? `, moved from ${from}` : after === null ? ", deleted" : before === null ? ", new" : "";
    const heading = `\n━━━ ${path}${remark} ━━━\n`;
    left += heading + parts[0];
    right += heading + parts[1];
  }
  const side = async (text: string) => storedUri(task, overviewName, await contents.put(text));
  return [await side(left), await side(right)];
}
