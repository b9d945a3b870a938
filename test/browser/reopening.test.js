import assert from "node:assert/strict";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { contractOn, proposing } from "../support/replies.js";
import { putFiles } from "../support/target.js";

describe("a folder that is opened again", () => {
  const me = developer();
  let original;

  /** As a new workspace, which has no tabs to bring back. */
  async function reopen() {
    me.window = await editor.open(editor.alias(me.root));
  }

  it("shows by itself that a decision waits", async () => {
    putFiles(me.root, { "notes.txt": "earlier\n" });
    await me.approve(contractOn(["notes.txt"]));
    me.model.script(proposing({ content: "later\n" }));
    await me.run("authorizeNext");
    await me.seesDiff("notes.txt (proposal)");
    await me.run("apply");
    await me.seesDiff("notes.txt (on disk)");
    original = await me.window.evaluate(
      (vscode) => `${vscode.window.tabGroups.activeTabGroup.activeTab.input.original}`,
    );
    await reopen();
    await me.window.page
      .locator(".statusbar")
      .getByRole("button", { name: "Task Contract: Written: notes.txt" })
      .waitFor();
  });

  it("knows a finished task and serves its tabs, with no worker", async () => {
    await me.run("abandon");
    const task = await me.window.current();
    await reopen();
    const read = async (vscode, uri) => (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).getText();
    assert.equal(await me.window.evaluate(read, original), "earlier\n");
    assert.deepEqual([await me.window.current(), me.window.workerPid()], [task, undefined]);
  });
});
