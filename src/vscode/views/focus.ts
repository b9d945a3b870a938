import * as vscode from "vscode";

export const sidebarId = "taskContract.sidebar";

const gained = new vscode.EventEmitter<void>();
let hasFocus = false;

/** The editor does not tell where the keyboard focus is, so the sidebar's page reports its own. */
export const sidebarFocus = {
  has: () => hasFocus,
  onDidGain: gained.event,

  report(has: boolean): void {
    const isGained = has && !hasFocus;
    hasFocus = has;
    if (isGained) gained.fire();
  },

  /** Opens the sidebar if it is closed. The focus returns to the control that had it last. */
  async take(): Promise<void> {
    await vscode.commands.executeCommand(`${sidebarId}.focus`);
  },
};
