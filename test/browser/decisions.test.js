// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the edits are JavaScript source.
import assert from "node:assert/strict";
import { contract, files, request } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";
import { contractOn, editing } from "../support/replies.js";
import { putFiles } from "../support/target.js";

describe("decisions, by clicks and keys", () => {
  const me = developer();
  const [task, format, test] = files;
  const titleBar = (name) => me.window.page.locator(".editor-actions").getByRole("button", { name });
  const paths = async () => (await me.window.current()).files.map(({ path }) => path);
  afterEach(() => me.reset());

  it("streams INSPECT, and stops it", async () => {
    me.model.script(
      { calls: [{ name: "read_files", input: { files: [{ path: task.path }] } }] },
      { text: "Thinking aloud", hang: true },
    );
    await me.type("Request", request);
    await me.click("Inspect and propose a contract");
    await me.sees(`Read ${task.path}`);
    await me.sees("Thinking aloud");
    await me.click("Stop");
    await me.model.requests[1].closed;
    await me.click("Try again");
    await me.sees("Review the contract");
    assert.match(me.model.requests[2].prompt, new RegExp(request));
  });

  it("unticks, reorders, adds and resolves files", async () => {
    await me.run("importContract", { text: contractOn([task.path, format.path, test.path, "scripts/"]) });
    await (await me.window.sidebar()).getByLabel(`Allow writing ${format.path}`).click();
    await me.sees("Only these can be written: src/task.js, test/todo.test.js");
    await me.click(`Move down: ${task.path}`);
    await me.click("Add a file");
    await me.window.page.locator(".quick-input-box input").fill("docs/new.md");
    await me.window.pick("Use the path as typed");
    await me.sees("new file");
    await me.click("Pick files: scripts/");
    await me.window.pick("scripts/check.js");
    await me.window.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await me.when(({ unresolved }) => unresolved.length === 0);
    assert.deepEqual(await paths(), [task.path, test.path, "docs/new.md", "scripts/check.js"]);
    await me.click(`Move up: ${test.path}`);
    await me.sees(`Approve and write ${test.path}`);
  });

  it("rejects with a reason and applies in the diff's title bar, with one session for a double click", async () => {
    await me.approve(contract);
    await (await me.button(`Write ${task.path}`)).dblclick();
    await me.seesDiff("task.js (proposal)");
    assert.equal(me.model.requests.length, 1);
    await titleBar(/^Reject Proposal/).click();
    await me.window.page.locator(".quick-input-box input").fill("Use fewer lines");
    await me.window.page.keyboard.press("Enter");
    await me.click(`Write ${task.path} again`);
    await me.seesDiff("task.js (proposal)");
    assert.match(me.model.requests[1].system, /Use fewer lines/);
    assert.equal(me.read(task.path), task.before);
    await titleBar("Apply Proposal").click();
    await me.seesDiff("task.js (on disk)");
    assert.equal(me.read(task.path), task.after);
  });

  it("goes from a failing check through a correction to PASS", async () => {
    await me.approve(contractOn([format.path], "`npm test`"));
    me.model.script(editing("${task.id}.", "${task.id}:"));
    await me.click(`Write ${format.path}`);
    await me.click("Apply");
    await me.click("Keep and run 1 check");
    await me.sees("A check failed");
    assert.equal((await me.window.current()).outcome, "FAIL");
    await me.window.screenshot("failed-check");

    me.model.reset();
    me.model.script(editing("${task.id}: ${task.title}", "${task.id}. ${task.title.trim()}"));
    await me.click(`Correct ${format.path}`);
    await me.click("Apply");
    assert.match(me.model.requests[0].system, /npm test: failed[\s\S]*a list shows one task a line/);
    await me.when(({ checks }) => checks[0].status === "stale");
    await me.click("Keep and run 1 check");
    await me.sees("Ready to validate");
    await me.click("Accept");
    assert.equal((await me.when(({ state }) => state === "ACCEPTED")).outcome, "PASS");
  });

  it("shows what an undo would remove before it does", async () => {
    // The editor draws only the lines in sight, and an earlier check's terminal would cover the last ones.
    await me.window.execute("workbench.action.closePanel");
    await me.approve(contract);
    await me.click(`Write ${task.path}`);
    await me.click("Apply");
    await me.click("Keep");
    await me.when(({ files }) => files[0].status === "kept");
    putFiles(me.root, { [task.path]: `${task.after}// mine\n` });
    await me.sees("kept, edited since");
    await me.click(`Undo: ${task.path}`);
    await me.window.page.locator(".view-line", { hasText: "// mine" }).first().waitFor();
    assert.equal(me.read(task.path), `${task.after}// mine\n`);
    await me.click("Undo anyway");
    await me.click(`Show what was undone: ${task.path}`);
    assert.equal((await me.seesDiff("task.js (what was undone)")).modified, `${task.after}// mine\n`);
    assert.equal(me.read(task.path), task.before);
  });

  it("asks before it undoes a whole task", async () => {
    await me.approve(contract);
    await me.click(`Write ${task.path}`);
    await me.click("Apply");
    await me.click("Undo all…");
    const confirm = me.window.page.getByRole("dialog").getByRole("button", { name: "Undo All" });
    await confirm.waitFor();
    assert.equal(me.read(task.path), task.after);
    await confirm.click();
    await me.sees("undone");
    assert.equal(me.read(task.path), task.before);
  });

  it("lists a file that changed outside the contract, with its diff", async () => {
    await me.approve(contract);
    await me.click(`Write ${task.path}`);
    await me.seesDiff("task.js (proposal)");
    const before = me.read("README.md");
    putFiles(me.root, { "README.md": "Changed\n" });
    await me.sees("Changed outside the contract");
    await me.click("README.md");
    const { original, modified } = await me.seesDiff("README.md (changed outside)");
    assert.deepEqual([original, modified], [before, "Changed\n"]);
  });

  it("goes by way of the clipboard, and answers a pending step from the disk", async () => {
    await me.run("new");
    await me.type("Request", request);
    await me.click("Copy for Cline's extension");
    await me.sees("INSPECT is on the clipboard");
    assert.match(await me.window.clipboard(), /due date[\s\S]*\n\nTCAF CLINE STEP: INSPECT\s*$/);
    await me.type("Paste Cline's reply", contract);
    await me.click("Use this reply");
    await me.click(`Approve and copy the step for ${task.path}`);
    await me.sees("The file has not changed yet");
    putFiles(me.root, { [task.path]: task.after });
    await me.sees("do not approve it again");
    assert.equal((await me.seesDiff("task.js (on disk)")).original, task.before);
    assert.equal(me.model.requests.length, 0);
  });

  it("points out unsaved changes before a step, and offers to save its file", async () => {
    await me.window.evaluate(async (vscode, path) => {
      const editor = await vscode.window.showTextDocument(
        vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, path),
      );
      await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), "// mine\n"));
    }, task.path);
    await me.run("new");
    await me.sees(`will not see it: ${task.path}`);
    await me.approve(contract);
    await me.click(`Write ${task.path}`);
    await me.click("Save all");
    await (await me.button("Save all")).waitFor({ state: "detached" });
    assert.deepEqual([me.read(task.path), me.model.requests.length], [`// mine\n${task.before}`, 0]);
    await me.window.execute("workbench.action.closeAllEditors");
  });

  it("shows a model's HTML, images and command links as text", async () => {
    const markup = `<img src="${me.model.origin}/x.png"> ![x](${me.model.origin}/y.png) [Run](command:taskContract.abandon)`;
    me.model.script(contract.replace("Goal: ", `Goal: ${markup} `));
    await me.run("new", { request });
    await me.sees(markup);
    assert.equal(await (await me.window.sidebar()).locator("img, a").count(), 0);
  });

  it("takes a request from the selection, and the rest from the keyboard", async () => {
    await me.window.evaluate(async (vscode, path) => {
      const file = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, path);
      await vscode.window.showTextDocument(file, { selection: new vscode.Range(0, 0, 1, 0) });
    }, task.path);
    await me.window.command("Task Contract: New Task from Selection");
    const { keyboard } = me.window.page;
    const focused = async () =>
      (await me.window.sidebar()).evaluate(
        () =>
          document.hasFocus() &&
          (document.activeElement.value ||
            (document.activeElement.ariaDisabled === "false" && document.activeElement.textContent)),
      );
    await until("the request box to have the focus", async () =>
      /^In src\/task.js, lines 1 to 1/.test(await focused()),
    );
    await keyboard.type(request);
    await keyboard.press("Control+Enter");
    for (const label of [`Approve and write ${task.path}`, "Apply"]) {
      await until(`${label} to have the focus`, async () => (await focused()) === label);
      await keyboard.press("Enter");
    }
    await me.when(({ files }) => files[0].status === "written");
    assert.match(me.model.requests[0].prompt, /const priorities[\s\S]*Add an optional/);
  });

  it("has a shortcut that cannot press a button which appeared under the finger", async () => {
    await me.approve(contract);
    const press = () => me.window.page.keyboard.press("ControlOrMeta+Alt+Enter");
    const status = async () => (await me.window.current()).files[0].status;
    const frame = await me.window.sidebar();
    // The page's clock stands still unless the test moves it, so nothing here depends on speed.
    const wait = (ms) =>
      frame.evaluate((ms) => {
        const now = performance.now() + ms;
        performance.now = () => now;
      }, ms);
    await me.sees(`Write ${task.path}`);
    await (await me.button(`Write ${task.path}`)).click({ trial: true });
    await wait(1000);
    await press();
    await (await me.button("Apply")).click({ trial: true });
    await frame.evaluate(() =>
      addEventListener("message", ({ data }) => {
        window.presses = (window.presses ?? 0) + (data.type === "pressPrimary");
      }),
    );
    for (let count = 1; count <= 3; count++) {
      await wait(400);
      await press();
      await frame.waitForFunction((count) => window.presses === count, count);
    }
    await me.run("showLog");
    assert.equal(await status(), "proposed");
    await wait(1000);
    await press();
    await me.when(({ files }) => files[0].status === "written");
  });
});
