import * as vscode from "vscode";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { placedThreads } from "../../project/threads.ts";
import { hasDiff, ownDrafts, waitingDrafts } from "../../task/drafts.ts";
import { refuse } from "../../task/refusal.ts";
import type { Task, Thread } from "../../task/state.ts";
import { openThreads, readState } from "../../task/threads.ts";
import { hunksOf } from "../../text/hunks.ts";
import { lineOnScreen } from "../comments/threads.ts";
import { hasUnsentComment } from "../comments/unsent.ts";
import { allTabs } from "../ports/buffers.ts";
import { draftsTitle, showsDrafts } from "../tabs/kinds.ts";
import { sidebarFocus } from "../views/focus.ts";
import { type Diff, fileDiff, rowsOf, wholeDiff } from "./diffs.ts";
import { isOverview, overviewOf } from "./overview.ts";
import { closeTabs, holdsRows, isTitled, rowsIn, showSeveral } from "./several.ts";
import { type Sides, sidesOf, unreadSides } from "./sides.ts";

/** The diff of several files folds all but this many lines around a change, and the threads on them. */
const CONTEXT_LINES = 3;

/** All the drafts that have bytes to show, each of which can be edited there. */
export function draftsDiff(open: ReadOnlyTask): Diff | undefined {
  const paths = withDiffs(open.task).map(({ path }) => path);
  const [only, ...others] = paths;
  if (!others.length) return only === undefined ? undefined : fileDiff(open, only);
  return severalDrafts(open, draftsTitle, async () => paths.map((path) => sidesOf(open, path)));
}

/** What is unread or has changed since it was read, and the files of the threads in `news`. Undefined if that is nothing. */
export function unreadDiff(open: ReadOnlyTask, news: Thread[] = []): Diff | undefined {
  const { task } = open;
  const drafts = withDiffs(task);
  if (drafts.every((draft) => readState(task, draft) === "unread")) return draftsDiff(open);
  const paths = drafts
    .filter((draft) => readState(task, draft) !== "read" || news.some(({ path }) => path === draft.path))
    .map(({ path }) => path);
  const [only, ...others] = paths;
  if (!others.length) return only === undefined ? undefined : fileDiff(open, only, unreadSides(open, only));

  async function sidesWithNews(path: string): Promise<Sides> {
    const sides = unreadSides(open, path);
    const threads = await placedThreads(
      open,
      news.filter((thread) => thread.path === path),
    );
    if (!threads.length) return sides;
    const textOf = (hash: Sides["after"]) => open.contents.text(hash, sides.encoding);
    const hunks = hunksOf(await textOf(sides.before), await textOf(sides.after));
    const isInSight = ({ line }: { line: number }) =>
      hunks.some(
        ({ newLine, newCount }) => line >= newLine - CONTEXT_LINES && line < newLine + newCount + CONTEXT_LINES,
      );
    return threads.every(isInSight) ? sides : sidesOf(open, path);
  }
  return severalDrafts(open, `${draftsTitle}, unread or changed`, () => Promise.all(paths.map(sidesWithNews)));
}

/** Opens the diff of the thread's file alone, which folds no line. */
export async function showThread(open: ReadOnlyTask, id: string): Promise<void> {
  const [thread] = await placedThreads(
    open,
    openThreads(open.task).filter((each) => each.id === id),
  );
  if (!thread) refuse("That thread is closed.");
  const line = (await lineOnScreen(open, thread)) - 1;
  await wholeDiff(sidesOf(open, thread.path)).show({ selection: new vscode.Range(line, 0, line, 0) });
}

const withDiffs = (task: Task) =>
  waitingDrafts(task).filter((draft) => hasDiff(draft) && (draft.proposal.command || ownDrafts(task).includes(draft)));

/**
 * This diff cannot open without taking the focus, which can be given back only to the sidebar. So while the developer is
 * elsewhere, a diff that has these drafts stays as it is, or else an overview opens.
 */
function severalDrafts(open: ReadOnlyTask, title: string, sides: () => Promise<Sides[]>): Diff {
  let staying: string | undefined;
  let overview: Sides["uris"] | undefined;
  const isOpenOverview = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputTextDiff && `${input.modified}` === `${overview?.[1]}`;
  return {
    isIn: (tab) => isTitled(tab, title) || tab.label === staying,
    async show(placement) {
      const files = await sides();
      const rows = await rowsOf(open, files);
      const openIt = (keepsFocus: boolean) => showSeveral(title, rows, { replaces: draftsTitle, keepsFocus });
      if (!placement?.preserveFocus) return openIt(false);

      const { activeTab } = vscode.window.tabGroups.activeTabGroup;
      if (activeTab && isTitled(activeTab, title) && holdsRows(activeTab, rows)) return;
      if (!placement.background && !allTabs().some(isOpenOverview)) {
        if (sidebarFocus.has()) return openIt(true);
        // With the drafts in front, the focus is taken to be in them, unless a terminal may have it.
        if (showsDrafts(activeTab) && !vscode.window.terminals.length) return openIt(false);
      }
      const holdsAll = (tab: vscode.Tab) =>
        rows.every(([, right]) => rowsIn(tab)?.some((row) => `${row[1]}` === `${right}`));
      staying = allTabs().find(holdsAll)?.label;
      if (staying) return;

      overview = await overviewOf(open, files);
      const isOutdated = (tab: vscode.Tab) =>
        isTitled(tab, title) && !tab.isDirty && !isOpenOverview(tab) && (isOverview(tab) || !hasUnsentComment());
      await closeTabs(allTabs().filter(isOutdated));
      const label = `${title} (${files.length} files, read-only)`;
      await vscode.commands.executeCommand("vscode.diff", ...overview, label, placement);
    },
  };
}
