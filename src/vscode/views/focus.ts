import * as vscode from "vscode";

export const sidebarId = "taskContract.sidebar";

const gained = new vscode.EventEmitter<void>();
let hasFocus = false;
let isInTextBox = false;

/** The editor does not tell where the keyboard focus is, so the sidebar's page reports its own. */
export const sidebarFocus = {
  /** A text box does not count. A diff that borrowed its focus for a moment would get what is typed meanwhile. */
  has: () => hasFocus && !isInTextBox,
  onDidGain: gained.event,

  report(has: boolean, isTyping = false): void {
    const isGained = has && !hasFocus;
    hasFocus = has;
    isInTextBox = isTyping;
    if (isGained) gained.fire();
  },

  /** Opens the sidebar if it is closed. The focus returns to the control that had it last. */
  async take(): Promise<void> {
    await vscode.commands.executeCommand(`${sidebarId}.focus`);
  },

  /** For a choice in one of the editor's lists. A diff may be due before the page has reported its focus. */
  async takeFromList(): Promise<void> {
    await sidebarFocus.take();
    if (!hasFocus) sidebarFocus.report(true);
  },
};
