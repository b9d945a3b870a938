import assert from "node:assert/strict";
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

    /** Also waits for the experiments, so that a picture has what they found. */
    async seesRehearsed(drafts) {
      await user.sees(`${drafts} to review: rehearsal passed`);
      await user.seesDiff();
      await until("the experiments to end", async () => (await window.current()).proof?.status === "done", 120_000);
    },

    /** Clicks the + beside the draft's line with these words. A comment counts as one action. */
    async comment(words, text) {
      user.actions++;
      const { page } = window;
      const line = page.locator(".editor.modified .view-line:visible", { hasText: words }).first();
      await line.hover();
      const { y, height } = await line.boundingBox();
      const { x } = await page.locator(".editor.modified .comment-range-glyph:visible").first().boundingBox();
      await page.mouse.click(x + 2, y + height / 2);
      await until("the box to have the focus", () =>
        page.evaluate(() => !!document.activeElement.closest(".review-widget .monaco-editor")),
      );
      await page.keyboard.insertText(text);
      await page.locator(".review-widget:visible").getByRole("button", { name: "Add Comment" }).click();
    },

    seesInThread: (text) => shown(window.page.locator(".review-widget:visible").getByText(text)),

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
      assert.equal((await window.current()).outcome, "PASS");
      await user.refreshGit();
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
