import assert from "node:assert/strict";
import { limits } from "../../src/limits.ts";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";
import { contractOn, editing } from "../support/replies.js";
import { putFiles } from "../support/target.js";

describe("a large file", () => {
  const me = developer();
  const rows = "".padEnd(limits.largeFileBytes, "an ordinary row of a long table\n");

  it("opens whole and editable on a click on its name", async () => {
    putFiles(me.root, { "table.csv": `x=1\n${rows}` });
    await me.approve(contractOn(["table.csv"]));
    me.model.script(editing("x=1", "x=2"));
    await me.click("Draft table.csv");
    await me.seesDiff("table.csv (excerpt, draft)");
    await (await me.window.sidebar()).getByRole("button", { name: /^table\.csv/ }).click();
    assert.ok((await me.seesDiff("table.csv (draft)")).modified === `x=2\n${rows}`);
    await me.window.page.keyboard.type("mine ");
    await me.window.execute("workbench.action.files.save");
    await until("the excerpt to close", async () => (await me.tabs()).join() === "table.csv (draft)");
    await me.click("Apply only");
    assert.match((await me.seesDiff("table.csv (excerpt, on disk)")).modified, /^mine x=2$/m);
  });

  it("gets a new excerpt if it changed while the extension was not running", async () => {
    await me.window.killExtensionHost(() => putFiles(me.root, { "table.csv": `x=3\n${rows}` }));
    await until("the new excerpt", async () => /^x=3$/m.test((await me.window.diff()).modified));
  });
});
