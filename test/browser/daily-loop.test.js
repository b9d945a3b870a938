import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { contract, files, request } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";
import { editing, proposing } from "../support/replies.js";
import { git, putFiles } from "../support/target.js";
import { blame, editOf, submission } from "../support/task-rig.js";

describe("the daily loop, counted from typing the request to acceptance", () => {
  const me = developer();
  beforeEach(() => me.reset());

  async function ask(text, ...replies) {
    me.model.script(...replies);
    await me.run("new");
    await me.type("Request", text);
    await me.click("Inspect and propose a contract");
  }
  async function accepted(outcome, actions, requests) {
    const task = await me.when(({ state }) => state === "ACCEPTED" || state === "COMMITTED");
    assert.deepEqual([task.outcome, me.actions, me.model.requests.length], [outcome, actions, requests]);
  }
  const seesDrafts = (count) =>
    until("one diff of the drafts", async () => (await me.tabs()).join() === `Task Contract: drafts (${count} files)`);
  const look = (name) => process.env.TASK_CONTRACT_ALL_LOOKS && me.window.screenshot(name);

  it("a generated file: its command runs in a terminal, and its diff follows", async () => {
    const command = "npm install --offline --no-audit";
    await ask("Lock it", submission([{ path: "package-lock.json", action: "generate", change: "", command }]));
    await me.click("Approve and draft package-lock.json");
    await me.sees(`$ ${command}`);
    await look("generate");
    await me.click("Run the command");
    assert.match((await me.seesDiff("package-lock.json (on disk)")).modified, /lockfileVersion/);
    await me.click("Keep");
    await me.click("Accept and commit…");
    await me.click("Accept and commit");
    await me.sees("Committed as");
    assert.equal(git(me.root, "show", "--name-only", "--format=%s").trim(), "Change some files\n\npackage-lock.json");
  });

  it("a typo: 4 actions and 2 requests", async () => {
    putFiles(me.root, { "NOTES.md": "Teh end\n" });
    await ask("Mend the typo in NOTES.md", submission([editOf("NOTES.md")]), editing("Teh", "The"));
    await me.click("Approve and draft NOTES.md");
    await me.seesDiff("NOTES.md (draft)");
    await me.click("Apply and accept");
    await accepted("READY FOR CHECK", 4, 2);
    assert.equal(me.read("NOTES.md"), "The end\n");
  });

  it("three files and two checks: 5 actions and 4 requests, with a draft edited in the diff", async () => {
    await ask(request, contract);
    await me.click("Approve and draft all");
    await seesDrafts(3);
    await me.sees("3 drafts to review");
    await me.window.page.locator(".multiDiffEntry .editor.modified .view-line").first().waitFor();
    assert.equal(await me.window.page.locator(".multiDiffEntry .status.renamed").count(), 0);
    await look("drafts");
    await me.window.page.locator(".multiDiffEntry .editor.modified .view-line").first().click();
    await me.window.page.keyboard.press("End");
    await me.window.page.keyboard.insertText(" // Mine");
    await until("the edit to arrive", () =>
      me.window.evaluate((vscode) => vscode.workspace.textDocuments.some((each) => each.isDirty)),
    );
    assert.deepEqual(
      files.map(({ path }) => me.read(path)),
      files.map(({ before }) => before),
    );
    await me.click("Apply and run the checks");
    await me.click("Accept");
    await accepted("PASS", 5, 4);
    assert.match(me.read(files[0].path), /\/\/ Mine/);
    assert.deepEqual(
      files.map(({ path }) => me.read(path).replace(" // Mine", "")),
      files.map(({ after }) => after),
    );
    await until("the drafts to close", async () => !(await me.tabs()).length);
  });

  it("a bug fix with one failed check: 7 actions and 5 requests, at the pace that was last chosen", async () => {
    putFiles(me.root, { "sum.cjs": "module.exports = 0;\n" });
    const test = proposing({ content: 'require("assert").equal(require("./sum.cjs"), 2);\n' });
    const plan = submission([{ ...editOf("check.cjs"), action: "create" }, editOf("sum.cjs")], {
      checks: [{ command: "node check.cjs" }],
    });
    await ask("The sum is wrong", plan, test, editing("0", "3"), blame("sum.cjs"), editing("3", "2"));
    await me.sees("Review the contract");
    assert.equal(
      await (await me.window.sidebar()).locator(".bar button.primary:not(.arrow)").innerText(),
      "Approve and draft all",
    );
    await me.click("Approve and draft all");
    await me.click("Apply and run the checks");
    await me.click("Fix");
    await me.sees("The sum is off by one.");
    await me.seesDiff("sum.cjs (draft)");
    await look("fix");
    await me.click("Apply and run the checks");
    await me.click("Accept");
    await accepted("PASS", 7, 5);
  });

  it("a rename with two moves: 5 actions and under 100 KB", async () => {
    const body = Array.from({ length: 600 }, (_, n) => `// Line ${n} of a module of ordinary length.\n`).join("");
    const before = {
      "old/view.cjs": `${body}exports.oldName = 1;\n`,
      "old/layer.cjs": body,
      "main.cjs": 'require("./old/view.cjs").oldName.toFixed();\n',
    };
    putFiles(me.root, before);
    git(me.root, "add", "-A");
    git(me.root, "commit", "-qm", "Add modules");
    const move = (name, change) => ({ path: `lib/${name}`, action: "move", from: `old/${name}`, change });
    const plan = submission([move("view.cjs", "Rename oldName"), move("layer.cjs", ""), editOf("main.cjs")], {
      checks: [{ command: "node main.cjs" }],
    });
    await ask(
      "Move old to lib, and rename oldName to newName",
      plan,
      editing("oldName", "newName"),
      editing('old/view.cjs").oldName', 'lib/view.cjs").newName'),
    );
    await me.sees("Review the contract");
    await look("rename-contract");
    await me.click("Approve and draft all");
    await seesDrafts(3);
    await me.window.page.locator(".multiDiffEntry .status.renamed").first().waitFor();
    await look("rename");
    await me.click("Apply and run the checks");
    await me.sees("Ready to accept");
    await look("accept");
    await me.click("Accept");
    await accepted("PASS", 5, 3);
    const bytes = me.model.requests.reduce((sum, each) => sum + each.bytes, 0);
    assert.ok(bytes < 100_000, `${bytes} bytes`);
    assert.deepEqual([me.read("lib/layer.cjs"), existsSync(join(me.root, "old/layer.cjs"))], [body, false]);
  });

  it("goes back to file by file once that is chosen", async () => {
    const primary = async () => (await me.window.sidebar()).locator(".bar button.primary:not(.arrow)").innerText();
    await me.run("importContract", { text: contract });
    await me.click("Approve and draft src/task.js");
    await me.seesDiff("task.js (draft)");
    await me.run("importContract", { text: contract });
    await me.sees("Review the contract");
    assert.match(await primary(), /^Approve and draft/);
  });
});
