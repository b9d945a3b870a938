import assert from "node:assert/strict";
import { contract, files, respond } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";

describe("the focus, when drafts come into view", () => {
  const me = developer();
  const keys = () => me.window.page.keyboard;
  const look = (name) => process.env.TASK_CONTRACT_ALL_LOOKS && me.window.screenshot(name);
  const focusOn = (label) =>
    until(`${label} to have the focus`, async () =>
      (await me.window.sidebar()).evaluate((label) => {
        const { ariaDisabled, textContent } = document.activeElement;
        return document.hasFocus() && ariaDisabled === "false" && textContent.startsWith(label);
      }, label),
    );
  const hasFocusIn = (part) => me.window.page.evaluate((part) => !!document.activeElement.closest(part), part);
  const inFront = () => me.window.evaluate((vscode) => vscode.window.tabGroups.activeTabGroup.activeTab?.label);
  const seesInFront = (title) => until(`${title} to be in front`, async () => (await inFront()) === title);
  const overview = "Task Contract: drafts (3 files, read-only)";
  // With this habit, the primary button at review is the plain Apply.
  before(async () => {
    await me.approve(contract);
    me.model.respond(respond);
    await me.run("draftAll");
    await me.click("Apply and run the checks");
    await me.when(({ outcome }) => outcome === "PASS");
    await me.reset();
  });
  afterEach(async () => {
    while ((await me.tabs()).length) await me.window.execute("workbench.action.revertAndCloseActiveEditor");
    await me.reset();
  });

  /** Approves from the sidebar. The model holds its last draft back until the returned function is called. */
  async function draftAll() {
    const { promise, resolve } = Promise.withResolvers();
    me.model.script(respond, respond, () => promise.then(() => respond));
    await me.run("importContract", { text: contract });
    await me.sees("Review the contract");
    await me.window.execute("taskContract.sidebar.focus");
    await me.click("Approve and draft all");
    await me.sees(`Drafting ${files[2].path}`);
    return resolve;
  }

  it("stays in the sidebar, where Enter applies the drafts as they were made", async () => {
    const finish = await draftAll();
    // A key arrives at the very moment at which the editor puts the focus into the diff.
    await me.window.page.evaluate(() => {
      const type = ({ target }) => {
        if (!target.closest(".multiDiffEntry")) return;
        removeEventListener("focusin", type, true);
        const enter = { inputType: "insertParagraph", bubbles: true };
        queueMicrotask(() => target.dispatchEvent(new InputEvent("beforeinput", enter)));
      };
      addEventListener("focusin", type, true);
    });
    finish();
    await me.window.page.locator(".multiDiffEntry .editor.modified .view-line").first().waitFor();
    await focusOn("Apply and run the checks");
    const wasTypedIn = ({ workspace }) =>
      workspace.textDocuments.some(({ uri, version }) => uri.scheme === "task-contract-proposal" && version > 1);
    assert.ok(await me.window.evaluate(wasTypedIn));
    await until("one clean tab", async () => `${await me.tabs()}` === "Task Contract: drafts (3 files)");
    await look("focus-drafts");
    await keys().press("Enter");
    await me.when(({ outcome }) => outcome === "PASS");
    assert.deepEqual(
      files.map(({ path }) => me.read(path)),
      files.map(({ after }) => after),
    );
    await focusOn("Accept");
  });

  it("stays in the sidebar while the checks run beside an unsaved file", async () => {
    (await draftAll())();
    await focusOn("Apply and run the checks");
    await me.window.evaluate(async ({ Position, Uri, WorkspaceEdit, window, workspace }) => {
      const uri = Uri.joinPath(workspace.workspaceFolders[0].uri, "src/list.js");
      await window.showTextDocument(uri, { preserveFocus: true, preview: false });
      const edit = new WorkspaceEdit();
      edit.insert(uri, new Position(0, 0), "Unsaved ");
      await workspace.applyEdit(edit);
    });
    await me.click("Apply and run the checks");
    await me.when(({ busy, checks }) => !busy && checks.every(({ status }) => status !== "pending"));
    assert.ok(await hasFocusIn("iframe.webview"));
    assert.deepEqual(await me.window.evaluate(({ window }) => window.terminals.map(({ name }) => name)), ["Check"]);
  });

  it("stays in a terminal, beside a diff of all drafts that cannot be typed in", async () => {
    const finish = await draftAll();
    await me.window.execute("workbench.action.terminal.new");
    await until("the terminal to have the focus", () => hasFocusIn(".xterm"));
    finish();
    const { modified } = await me.seesDiff(overview);
    for (const { path } of files) assert.ok(modified.includes(path), path);
    assert.ok(await hasFocusIn(".xterm"));
    await look("focus-terminal");
    await me.click("Show the diff");
    await until("the diff that can be edited", async () => `${await me.tabs()}` === "Task Contract: drafts (3 files)");
  });

  it("stays in a file that is being typed in, and the drafts come forward on the way back", async () => {
    const finish = await draftAll();
    await me.window.evaluate(async (vscode, file) => {
      await vscode.window.showTextDocument(vscode.Uri.file(file));
    }, `${me.root}/README.md`);
    await until("the file to have the focus", () => hasFocusIn(".monaco-editor"));
    await keys().type("one ");
    await me.sees(`Drafting ${files[2].path}`);
    finish();
    await until("the drafts to open behind it", async () => (await me.tabs()).includes(overview));
    await keys().type("two ");
    await me.window.execute("workbench.action.files.save");
    await until("all the words", () => me.read("README.md").startsWith("one two "));
    await me.window.execute("taskContract.sidebar.focus");
    await seesInFront(overview);
    await focusOn("Apply and run the checks");
  });

  it("does not follow from one proposal into the next", async () => {
    await me.propose(contract);
    await me.window.page.locator(".monaco-diff-editor .editor.modified .view-line:visible").first().click();
    await keys().type("// mine");
    await me.run("applyAndContinue");
    await me.seesDiff("format.js (draft)");
    await keys().press("Enter");
    assert.equal((await me.window.diff()).modified, files[1].after);
  });
});
