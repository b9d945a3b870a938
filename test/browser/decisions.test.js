import assert from "node:assert/strict";
import { contract, files, request } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";
import { contractOn } from "../support/replies.js";
import { putFiles } from "../support/target.js";

describe("decisions, by clicks and keys", () => {
  const me = developer();
  const [task, format, test] = files;
  const titleBar = (name) => me.window.page.locator(".editor-actions").getByRole("button", { name });
  const paths = async () => (await me.window.current()).files.map(({ path }) => path);
  afterEach(() => me.reset());

  it("streams INSPECT with its running time, and stops it", async () => {
    me.model.script(
      { calls: [{ name: "read_files", input: { files: [{ path: task.path }] } }] },
      { text: "Thinking aloud", hang: true },
    );
    await me.run("new", { request });
    await me.sees(`Read ${task.path}`);
    await me.sees("Thinking aloud");
    await me.sees(/Running for \d+ s/);
    await me.click("Stop");
    await me.model.requests[1].closed;
    assert.equal((await me.when(({ busy }) => !busy)).state, "DRAFTING");
  });

  it("goes by the clipboard, shows a reply's markup as text, and gives a rejected contract's request back", async () => {
    const markup = `<img src="${me.model.origin}/x.png"> ![x](${me.model.origin}/y.png) [Run](command:taskContract.abandon)`;
    await me.run("new");
    await me.type("Request", request);
    await me.click("Copy for Cline's extension");
    await me.sees("INSPECT is on the clipboard");
    assert.match(await me.window.clipboard(), /due date[\s\S]*\n\nTCAF CLINE STEP: INSPECT\s*$/);
    await me.type("Paste Cline's reply", contract.replace("Goal: ", `Goal: ${markup} `));
    await me.click("Use this reply");
    await me.sees(markup);
    const frame = await me.window.sidebar();
    assert.deepEqual([await frame.locator("img, a").count(), me.model.requests.length], [0, 0]);
    await me.click("Reject");
    await until("the request", async () => (await frame.getByLabel("Request").inputValue()) === request);
    await me.type("Request", "");
  });

  it("unticks, reorders, adds and resolves files, and acts on each of three quick unticks", async () => {
    await me.run("importContract", { text: contractOn([task.path, format.path, test.path, "scripts/"]) });
    await (await me.window.sidebar()).getByLabel(`Allow changing ${format.path}`).click();
    await me.sees("Only the 2 files below can change");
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
    await me.sees(`Approve and draft ${test.path}`);

    await me.click("Add a file");
    await me.window.page.locator(".quick-input-box input").fill("src/*.js");
    await me.window.pick("These 3 files");
    await me.sees("Only the 7 files below");
    await (await me.window.sidebar()).evaluate(() => {
      for (const box of [...document.querySelectorAll("input")].slice(1, 4)) box.click();
    });
    await me.when(({ files }) => files.length === 4);
  });

  it("rejects with a reason and applies in the diff's title bar, with one session for a double click, then undoes all", async () => {
    await me.approve(contract);
    await (await me.button(`Draft ${task.path}`)).dblclick();
    await me.seesDiff("task.js (draft)");
    assert.equal(me.model.requests.length, 1);
    await titleBar(/^Reject Draft/).click();
    await me.window.page.locator(".quick-input-box input").fill("Use fewer lines");
    await me.window.page.keyboard.press("Enter");
    await me.click(`Draft ${task.path} again`);
    await me.seesDiff("task.js (draft)");
    assert.match(me.model.requests[1].system, /Use fewer lines/);
    assert.equal(me.read(task.path), task.before);
    await titleBar("Apply Draft").click();
    await me.seesDiff("task.js (on disk)");

    await me.click("Keep");
    await me.click("Undo all…");
    const confirm = me.window.page.getByRole("dialog").getByRole("button", { name: "Undo All" });
    await confirm.waitFor();
    assert.equal(me.read(task.path), task.after);
    await confirm.click();
    await me.sees("undone");
    assert.equal(me.read(task.path), task.before);
  });

  it("shows a change outside the contract, and what an undo would remove before it does", async () => {
    await me.propose(contract);
    await me.run("apply");
    await me.run("keep");
    const readme = me.read("README.md");
    putFiles(me.root, { [task.path]: `${task.after}// mine\n`, "README.md": "Changed\n" });
    await me.click("README.md");
    const { original, modified } = await me.seesDiff("README.md (changed outside)");
    assert.deepEqual([original, modified], [readme, "Changed\n"]);

    await me.sees("applied, edited since");
    await me.click(`Undo: ${task.path}`);
    await me.window.page.locator(".view-line", { hasText: "// mine" }).first().waitFor();
    assert.equal(me.read(task.path), `${task.after}// mine\n`);
    await me.click("Undo anyway");
    await me.click(`Show what was undone: ${task.path}`);
    assert.equal((await me.seesDiff("task.js (what was undone)")).modified, `${task.after}// mine\n`);
    assert.equal(me.read(task.path), task.before);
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
    await me.click(`Draft ${task.path}`);
    await me.click("Save all");
    await (await me.button("Save all")).waitFor({ state: "detached" });
    assert.deepEqual([me.read(task.path), me.model.requests.length], [`// mine\n${task.before}`, 0]);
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
    for (const label of [`Approve and draft ${task.path}`, "Apply and draft src/format.js"]) {
      await until(`${label} to have the focus`, async () => (await focused()) === label);
      await keyboard.press("Enter");
    }
    await me.when(({ files }) => files[0].status === "kept" && files[1].status === "proposed");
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
    await me.sees(`Draft ${task.path}`);
    await (await me.button(`Draft ${task.path}`)).click({ trial: true });
    await wait(1000);
    await press();
    await (await me.button(`Apply and draft ${format.path}`)).click({ trial: true });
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
    await me.when(({ files }) => files[0].status === "kept" && files[1].status === "proposed");
  });
});
