import * as vscode from "vscode";
import { hashOf } from "../../workspace/files/snapshot.ts";
import { guardUnsentComments } from "../comments/unsent.ts";
import { allTabs } from "../ports/buffers.ts";
import { isSeveral } from "../tabs/kinds.ts";
import { schemes } from "../tabs/text-files.ts";
import { sidebarFocus } from "../views/focus.ts";
import { openBesideSidebar } from "./keyboard.ts";
import type { Sides } from "./sides.ts";

// The editor's diff of several files. Its command takes no placement, and its tab does not say what it holds.

export type Row = Sides["uris"];

/** By title, the rows that each was last opened with. */
const opened = new Map<string, Row[]>();

/** The editor adds the number of files to a title. */
export const isTitled = ({ label }: vscode.Tab, title: string) => label === title || label.startsWith(`${title} (`);

/** Undefined for any other tab, and for one that the editor has brought back after a reload. */
export const rowsIn = (tab: vscode.Tab) =>
  isSeveral(tab) ? [...opened].find(([title]) => isTitled(tab, title))?.[1] : undefined;

export const holdsRows = (tab: vscode.Tab, rows: Row[]) => `${rowsIn(tab)}` === `${rows}`;

export async function closeTabs(tabs: vscode.Tab[]): Promise<void> {
  if (tabs.length) guardUnsentComments();
  await vscode.window.tabGroups.close(tabs, true);
}

/** A tab that has the same rows is only brought forward, so it keeps its place and its half-typed comments. */
export async function showSeveral(
  title: string,
  rows: Row[],
  { replaces = title, keepsFocus = false }: { replaces?: string; keepsFocus?: boolean },
): Promise<void> {
  const isSame = (tab: vscode.Tab) => isTitled(tab, title) && holdsRows(tab, rows);
  const returnsFocus = keepsFocus && sidebarFocus.has();
  await closeTabs(allTabs().filter((tab) => tab.label.startsWith(replaces) && !tab.isDirty && !isSame(tab)));
  opened.set(title, rows);
  const hasDrafts = rows.some(([, right]) => right.scheme === schemes.proposal);
  // Unlike vscode.changes, this command gives the tab an address, which buttons can go by, and waits for its diff.
  const command = "_workbench.openMultiDiffEditor";
  const options = {
    title,
    multiDiffSourceUri: vscode.Uri.from({
      scheme: hasDrafts ? schemes.drafts : "task-contract-diff",
      path: hashOf(Buffer.from(title + rows)),
    }),
    resources: rows.map(([originalUri, modifiedUri]) => ({ originalUri, modifiedUri })),
  };
  // As a preview, the tab would give way to the next file that is opened.
  const commands = [{ command, args: [options] }, "workbench.action.keepEditor"];
  await (returnsFocus
    ? openBesideSidebar(commands, rows.flat())
    : vscode.commands.executeCommand("runCommands", { commands }));
}
