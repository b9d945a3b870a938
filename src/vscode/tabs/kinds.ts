import * as vscode from "vscode";
import { schemes } from "./text-files.ts";

/** Only its title tells our diff of several files from the editor's own. */
export const titlePrefix = "Task Contract: ";
export const draftsTitle = `${titlePrefix}drafts`;

export const isSeveral = (tab: vscode.Tab | undefined) =>
  tab !== undefined && !(tab.input instanceof vscode.TabInputTextDiff) && tab.label.startsWith(titlePrefix);

/** The editor gives a draft a plain tab of its own, once it is edited among others. */
export const editedIn = ({ input }: vscode.Tab) =>
  input instanceof vscode.TabInputTextDiff
    ? input.modified
    : input instanceof vscode.TabInputText
      ? input.uri
      : undefined;

export const showsDrafts = (tab: vscode.Tab | undefined) =>
  tab !== undefined &&
  (isSeveral(tab) ? tab.label.startsWith(draftsTitle) : editedIn(tab)?.scheme === schemes.proposal);
