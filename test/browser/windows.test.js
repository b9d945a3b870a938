import assert from "node:assert/strict";
import { contract, files } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";

// A window takes seconds to start, and these leave none to hand on, so this file is named to come last.
describe("new windows", () => {
  const me = developer();
  const [task, format] = files;
  let first;
  let original;

  it("show by themselves that a decision waits, and start no worker", async () => {
    await me.propose(contract);
    await me.run("apply");
    await me.seesDiff("task.js (on disk)");
    original = await me.window.evaluate(
      (vscode) => `${vscode.window.tabGroups.activeTabGroup.activeTab.input.original}`,
    );
    first = me.window;
    me.window = await editor.openAnother(editor.alias(me.root));
    const status = me.window.page.locator(".statusbar");
    await status.getByRole("button", { name: `Task Contract: Applied: ${task.path}` }).waitFor();
    assert.equal(me.window.workerPid(), undefined);
  });

  it("watch another window's task, until they take over", async () => {
    await me.run("keep");
    await me.sees("Another window is working on this folder");
    assert.equal((await me.window.current()).files[0].status, "written");
    await me.click("Take over here");
    await me.click(`Keep and draft ${format.path}`);
    await me.seesDiff("format.js (draft)");
    await first.execute("taskContract.apply");
    assert.match((await first.current()).notice, /Another window/);
    assert.equal(me.read(format.path), format.before);
    await first.close();
  });

  it("know a finished task and serve its tabs, with no worker", async () => {
    await me.run("abandon");
    const summary = await me.window.current();
    await me.window.killExtensionHost();
    const read = async (vscode, uri) => (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).getText();
    assert.equal(await me.window.evaluate(read, original), task.before);
    assert.deepEqual([await me.window.current(), me.window.workerPid()], [summary, undefined]);
  });

  it("ask for a folder if they have none", async () => {
    me.window = await editor.open();
    await me.sees("No folder is open");
    assert.ok(await (await me.button("Open a folder")).isVisible());
    assert.deepEqual(await me.window.axe(), []);
  });
});
