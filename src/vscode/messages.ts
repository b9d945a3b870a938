import * as vscode from "vscode";

/** Never waits for the developer. */
export function warn(text: string): void {
  void vscode.window.showWarningMessage(withoutLinks(text));
}

/** A notification turns `[text](command:…)` into a link, and ours quote models, servers and file names. */
export const withoutLinks = (text: string) => text.replaceAll("](", "] (");

/** A status bar item or a quick pick turns `$(name)` into an icon. */
export const withoutIcons = (text: string) => text.replaceAll("$(", "\\$(");
