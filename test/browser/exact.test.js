import assert from "node:assert/strict";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";
import { contractOn, proposing } from "../support/replies.js";
import { putFiles } from "../support/target.js";
import { editOf, submission } from "../support/task-rig.js";

describe("a screen that is exact", () => {
  const me = developer();
  const keys = () => me.window.page.keyboard;
  const look = (name) => process.env.TASK_CONTRACT_ALL_LOOKS && me.window.screenshot(name);
  const inEditor = () =>
    me.window.evaluate(({ window: { activeTextEditor: editor }, workspace }) => ({
      place: editor && `${workspace.asRelativePath(editor.document.uri)}:${editor.selection.start.line + 1}`,
      text: editor?.document.getText(),
      isDirty: editor?.document.isDirty,
    }));
  afterEach(() => me.reset());

  it("links the files that an answer cites, and nothing else", async () => {
    const places = ["app/(auth)/page.js:2", "src/größe.ts:2", "Makefile:2", "pkg/__init__.py:2"];
    putFiles(me.root, Object.fromEntries(places.map((place) => [place.slice(0, -2), "\n\n"])));
    me.model.script(`See \`${places[0]}\` (${places.slice(1).join(", ")}). At 10:30 it calls \`db.example.com:5432\`.`);
    await me.run("new", { request: "Where is it?" });
    for (const place of places) {
      await me.click(place);
      await until(place, async () => (await inEditor()).place === place);
    }
    assert.deepEqual(await (await me.window.sidebar()).locator(".place").allInnerTexts(), places);
    await look("citations");
  });

  it("restores a rejected step's request with the remaining steps, and what was attached", async () => {
    const plan = submission([editOf("README.md")]);
    me.model.script("DECOMPOSITION REQUIRED — too broad\n\nProposed steps:\n- Store\n- Screen", plan, plan, plan);
    await me.run("new", { request: "Add accounts" });
    await me.click("Start step 1");
    await me.click("Reject");
    await me.sees("keeps 1 remaining step");
    await look("restored");
    assert.deepEqual(await me.window.axe(), []);
    await me.type("Request", "Store @READ");
    await (await me.window.sidebar()).getByRole("option", { name: /README/ }).click();
    await keys().press("ControlOrMeta+Enter");
    await me.click("Reject");
    await me.button("Remove README.md").then((chip) => chip.waitFor());
    await me.click("Inspect and propose a contract");
    await me.sees("Review the contract");
    await me.sees("Remaining steps");
    assert.match(me.model.requests.at(-1).system, /points at README\.md/);
  });

  it("merges a tick with the contract's unsaved text, and closes that tab with the next task", async () => {
    await me.run("importContract", { text: contractOn(["README.md", "src/task.js"]) });
    await me.click("Edit the text");
    await until("the tab", async () => (await inEditor()).text?.includes("Goal"));
    await keys().press("ControlOrMeta+End");
    await keys().insertText("Forbidden: New packages");
    await (await me.window.sidebar()).getByLabel("Allow changing README.md").click();
    await me.when(({ files }) => files.length === 1);
    await me.window.execute("workbench.action.files.save");
    await until("both changes to be in the tab", async () => {
      const { text, isDirty } = await inEditor();
      return !isDirty && text.includes("New packages") && !text.includes("README.md");
    });
    await me.sees("New packages");
    await look("merged");
    assert.deepEqual((await me.window.current()).files, [{ path: "src/task.js", status: "todo" }]);

    await me.run("importContract", { text: contractOn(["README.md"]) });
    await until("the tab to close", async () => !(await me.tabs()).length);
    const marks = ({ languages }) =>
      languages.getDiagnostics().filter(([uri, found]) => uri.scheme === "task-contract-text" && found.length);
    await until("its marks to go", async () => !(await me.window.evaluate(marks)).length);
    await me.run("editContract");
    await keys().insertText("Mine");
    await until("the edit", async () => (await inEditor()).isDirty);
    await me.run("importContract", { text: contractOn(["README.md"]).replace("Change a file", "Mend it") });
    await me.run("editContract");
    assert.deepEqual(await me.tabs(), ["Task Contract (Change a file).md", "Task Contract (Mend it).md"]);
    await look("tabs");
    for (const _ of await me.tabs()) await me.window.execute("workbench.action.revertAndCloseActiveEditor");
  });

  it("offers to redo a draft that cannot be updated, and lists broken JSON in a closed file", async () => {
    putFiles(me.root, { "a.json": "[1]\n", "README.md": "Old\n" });
    await me.approve(contractOn(["a.json", "README.md"]));
    me.model.script(...["[2]\n", "New\n", "[4,\n"].map((content) => proposing({ content })));
    await me.click("Draft all");
    await me.sees("2 drafts to review");
    putFiles(me.root, { "a.json": "[3]\n" });
    await me.click("Update the draft");
    const primary = (await me.window.sidebar()).locator(".bar button.primary:not(.arrow):focus[aria-disabled=false]");
    await primary.getByText("Draft a.json again").waitFor();
    await look("refused");
    await keys().press("Enter");
    await me.click(/^Apply( without the checks)?$/);
    await me.sees("a.json:1");
    await look("problems");
  });

  it("ticks the walkthrough's steps for work that was done in the sidebar", async () => {
    await me.approve(contractOn(["README.md"], "none"));
    me.model.script(proposing({ content: "New\n" }));
    await me.click("Draft README.md");
    await me.click("Apply and accept");
    await me.when(({ state }) => state === "ACCEPTED");
    await me.window.execute("workbench.action.openWalkthrough", "task-contract.task-contract#start");
    const ticks = me.window.page.locator(".getting-started-step > .codicon.complete");
    await until("four ticks", async () => (await ticks.count()) === 4);
    await look("walkthrough");
  });
});
