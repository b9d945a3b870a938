import { press } from "../../test/support/editor/sidebar.js";
import { until } from "../../test/support/editor/until.js";
import { git } from "../../test/support/target.js";

/** What a person does in the window. `actions` counts every click and every text typed. */
export function userAt(window) {
  const shown = (locator) => until(`${locator}`, () => locator.isVisible());
  const user = {
    root: window.path,
    actions: 0,

    async type(request) {
      user.actions++;
      await (await window.sidebar()).getByLabel("Request", { exact: true }).fill(request);
    },

    async click(name) {
      user.actions++;
      if (await press(await window.sidebar(), name)) user.actions++;
    },

    sees: async (text) => shown((await window.sidebar()).getByText(text).filter({ visible: true }).first()),

    seesDiff: () => shown(window.page.locator(".monaco-diff-editor .editor.modified .view-line:visible").first()),

    open: (path) =>
      window.evaluate(async (vscode, path) => {
        const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, path);
        await vscode.window.showTextDocument(uri, { preserveFocus: true });
      }, path),

    /** Brings the count on the Source Control icon up to date. */
    refreshGit: () => window.execute("git.refresh"),

    async applyAndCommit() {
      await user.click("Apply and commit");
      await user.sees("Committed as");
    },

    async accept() {
      await user.click("Accept");
      await until("the task to be accepted with PASS", async () => {
        const { state, outcome } = await window.current();
        return state === "ACCEPTED" && outcome === "PASS";
      });
    },

    /** Restores the sample, and opens the form for a new task. */
    async startAfresh() {
      await window.execute("workbench.action.closeAllEditors");
      await window.evaluate((vscode) => vscode.Disposable.from(...vscode.window.terminals).dispose());
      await window.execute("workbench.action.closePanel");
      await window.execute("notifications.clearAll");
      git(user.root, "checkout", "-qf", "main");
      git(user.root, "reset", "-q", "--hard", git(user.root, "rev-list", "--max-parents=0", "HEAD").trim());
      git(user.root, "clean", "-fdq");
      await window.execute("taskContract.new");
    },
  };
  return user;
}
