import assert from "node:assert/strict";
import { contract, files } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";
import { putFiles } from "../support/target.js";

describe("reloads and kills", () => {
  const me = developer();
  const [task, format] = files;
  const statuses = async () => (await me.window.current()).files.map(({ status }) => status);

  it("keeps a half-typed request while the view is closed", async () => {
    await me.run("new");
    await me.type("Request", "Half a tho");
    await me.window.execute("workbench.view.explorer");
    await me.window.page.locator("iframe.webview").waitFor({ state: "hidden" });
    assert.equal(await (await me.window.sidebar()).getByLabel("Request").inputValue(), "Half a tho");
    await me.type("Request", "");
  });

  it("finds its one diff after a reload", async () => {
    const title = "task.js (draft)";
    await me.propose(contract.replace(/^Goal: .*/m, "Goal: Outlast every fault"));
    await until("the other tabs to close", async () => (await me.tabs()).join() === title);
    await me.window.reload();
    await me.click("Show the diff");
    assert.deepEqual([(await me.seesDiff(title)).modified, await me.tabs()], [task.after, [title]]);
    await me.click("Apply only");
    await me.seesDiff("task.js (on disk)");
    assert.deepEqual([me.read(task.path), me.model.requests.length], [task.after, 1]);
  });

  it("offers the same step again when the worker is killed", async () => {
    me.model.script({ hang: true });
    await me.click(`Keep and draft ${format.path}`);
    await until("the request", () => me.model.requests.length === 1);
    await me.window.killWorker();
    await me.sees(`Draft ${format.path} again`);
    assert.deepEqual([await statuses(), me.read(format.path)], [["kept", "todo", "todo"], format.before]);
  });

  it("settles from the disk when the host is killed, and restarts nothing", async () => {
    me.model.script({ hang: true });
    await me.click(`Draft ${format.path} again`);
    await until("the request", () => me.model.requests.length === 1);
    await me.window.killExtensionHost(() => putFiles(me.root, { [format.path]: "// by hand\n" }));
    await me.model.requests[0].closed;
    assert.deepEqual([await statuses(), me.model.requests.length], [["kept", "changed", "todo"], 1]);
    await me.click("Review the change");
    assert.equal((await me.seesDiff("format.js (on disk)")).original, format.before);
  });

  it("reopens a past task from the history, and deletes it", async () => {
    await me.run("importContract", { text: "Goal: Another task\nModify: `README.md`" });
    const { page } = me.window;
    await page.getByRole("button", { name: "History Section" }).click();
    const row = page.getByRole("treeitem", { name: /Outlast every fault/ });
    await row.click();
    assert.equal((await me.seesDiff("format.js (on disk)")).modified, "// by hand\n");
    await row.hover();
    await row.getByRole("button", { name: /^Delete Task/ }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await row.waitFor({ state: "detached" });
    // Later tests measure the sidebar in this window.
    await page.getByRole("button", { name: "History Section" }).click();
    assert.equal(await me.window.current(), undefined);
    assert.equal(me.read(task.path), task.after);
  });
});
