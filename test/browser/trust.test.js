import assert from "node:assert/strict";
import { contract, files } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { until } from "../support/editor/until.js";
import { contractOn } from "../support/replies.js";
import { git, hook, putFiles } from "../support/target.js";

describe("nothing lost and nothing false, by clicks and keys", () => {
  const me = developer();
  const [task] = files;
  const keys = () => me.window.page.keyboard;
  const field = async (label) => (await me.window.sidebar()).getByLabel(label);
  const focused = async () =>
    (await me.window.sidebar()).evaluate(
      () =>
        document.hasFocus() && document.activeElement.ariaDisabled === "false" && document.activeElement.textContent,
    );
  afterEach(() => me.reset());

  /** Types at the end of the diff's right side. */
  async function typeInDiff(text) {
    await me.window.page.locator(".monaco-diff-editor .editor.modified .view-line:visible").first().click();
    await keys().press("ControlOrMeta+End");
    await keys().insertText(text);
  }

  it("keeps hand edits to a proposal when its file has to be saved first", async () => {
    await me.propose(contract);
    await typeInDiff("// in the proposal");
    await me.window.evaluate(async (vscode, path) => {
      const edit = new vscode.WorkspaceEdit();
      edit.insert(
        vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, path),
        new vscode.Position(0, 0),
        "// in the file\n\n",
      );
      await vscode.workspace.applyEdit(edit);
    }, task.path);
    await me.click("Apply only");
    await me.click("Save all");
    await me.seesDiff("task.js (on disk)");
    await me.click("Reuse your edited draft");
    await me.seesDiff("task.js (draft)");
    await me.click("Apply only");
    await me.when(({ files }) => files[0].status === "written");
    assert.equal(me.read(task.path), `// in the file\n\n${task.after}// in the proposal`);
    assert.equal(await me.window.page.locator(".notification-toast").count(), 0);
  });

  it("sends an open rejection on the shortcut, and applies only the proposal that is on screen", async () => {
    await me.propose(contract);
    await typeInDiff("// rejected");
    await me.click("Reject…");
    await (await field(/^Why\?/)).fill("Too long");
    await keys().press("ControlOrMeta+Alt+Enter");
    await me.click(`Draft ${task.path} again`);
    assert.equal((await me.seesDiff("task.js (draft)")).modified, task.after);
    assert.deepEqual([await me.tabs(), await (await field(/^Why\?/)).count()], [["task.js (draft)"], 0]);
    assert.match(me.model.requests[1].system, /Too long/);

    await (await me.window.sidebar()).getByRole("heading", { name: "Sessions" }).click();
    await me.click(`Show the draft, with your edits: WRITE ${task.path}`);
    assert.match((await me.seesDiff("task.js (earlier draft)")).modified, /rejected$/);
    await me.click("Apply only");
    await me.seesDiff("task.js (draft)");
    assert.equal(me.read(task.path), task.before);
    await me.window.execute("notifications.clearAll");
  });

  it("leaves the focus on the next button after the last file, and follows the project from there to a commit", async () => {
    await me.propose(contractOn([task.path], "`git --version`"));
    await me.click("Apply only");
    await me.click("Keep");
    await me.sees("Ready for the checks");
    await until("the next button to have the focus", async () => (await focused()) === "Run the checks");
    await keys().press("Enter");
    await me.when(({ outcome }) => outcome === "PASS");
    assert.equal(
      await me.window.evaluate((vscode) => vscode.workspace.textDocuments.some(({ isDirty }) => isDirty)),
      false,
    );

    putFiles(me.root, { "README.md": "Changed\n" });
    await me.sees("README.md changed after this result");
    git(me.root, "stash");
    await me.sees(`The change to ${task.path} is gone`);
    git(me.root, "checkout", "stash", "--", task.path);
    await me.when(({ outcome }) => outcome === "PASS");

    const badge = me.window.page.locator('.activitybar [aria-label^="Task Contract"] .badge-content:visible');
    await badge.waitFor();
    await me.click("Accept");
    await badge.waitFor({ state: "hidden" });
    hook(me.root, "pre-commit", "echo No; exit 1");
    await me.type("Commit message", "My own words");
    await me.click("Commit");
    await me.sees("refused the commit");
    assert.equal(await (await field("Commit message")).inputValue(), "My own words");
    git(me.root, "commit", "--no-verify", "-am", "In a terminal");
    await me.when(({ state }) => state === "COMMITTED");
  });

  it("marks a failed check's terminal, and asks for a reason from the palette", async () => {
    await me.propose(contractOn([task.path], "`exit 3`"));
    await me.run("apply");
    await me.click("Keep and run the checks");
    await me.sees("A check failed");
    const panel = me.window.page.locator(".part.panel");
    await panel.locator(".codicon-error:visible").first().waitFor();
    assert.equal(await panel.locator(".codicon-check:visible").count(), 0);
    await me.window.command("Task Contract: Accept Task");
    await me.window.page
      .getByText(/Accepting needs a reason/)
      .first()
      .waitFor();
    await me.window.page.locator(".quick-input-box input").fill("Known");
    await keys().press("Enter");
    assert.equal((await me.when(({ state }) => state === "ACCEPTED")).outcome, "FAIL");
  });

  it("acts on the click that makes the editor save", async () => {
    await editor.addSettings({ "files.autoSave": "onFocusChange" });
    await me.propose(contract);
    await typeInDiff("// first");
    await me.click("Apply only");
    await me.seesDiff("task.js (on disk)");
    await typeInDiff(", second");
    await me.click("Keep");
    await me.when(({ files }) => files[0].status === "kept");
    assert.equal(me.read(task.path), `${task.after}// first, second`);
    assert.equal(await (await me.window.sidebar()).getByText("edited since").count(), 0);
  });
});
