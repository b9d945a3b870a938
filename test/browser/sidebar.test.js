import assert from "node:assert/strict";
import { contract, files, respond, settingsFor } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { fixedShare } from "../support/editor/sidebar.js";
import { until } from "../support/editor/until.js";
import { git } from "../support/target.js";
import { call, editOf, submission } from "../support/task-rig.js";

describe("the sidebar, counted in the editor", () => {
  const me = developer({ settings: (model) => settingsFor(model, "scripted", "auto") });
  const keys = () => me.window.page.keyboard;
  const look = (name) => process.env.TASK_CONTRACT_ALL_LOOKS && me.window.screenshot(`sidebar-${name}`);
  const inPage = async (...script) => (await me.window.sidebar()).evaluate(...script);
  const focusOn = (label) =>
    until(`${label} to have the focus`, async () => {
      const name = await inPage(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
      return name.match(label);
    });

  before(async function () {
    // Anywhere else, the first rehearsal asks whether it may run in a copy.
    if (process.platform !== "linux") this.skip();
    await me.window.page.setViewportSize({ width: 1440, height: 900 });
    await me.window.setSidebarWidth(300);
    // Other tests in this profile have left other habits. These are a new user's.
    me.model.respond(respond);
    await me.run("importContract", { text: contract });
    await me.click("Approve and rehearse");
    await me.sees("rehearsal passed");
    await me.click(/^Apply and commit/);
    if (me.menus && (await (await me.button("Cancel")).isVisible())) await me.click("Apply and commit");
    await me.sees("Committed as");
    await me.reset();
  });
  afterEach(() => me.reset());
  after(() => me.window.page.setViewportSize({ width: 1280, height: 800 }));

  it("takes a bug in three files, with one command allowed, from the request to the commit in five actions", async () => {
    const entries = files.map(({ path }) => editOf(path));
    me.model.script(
      call("try_command", { command: "npm test" }),
      submission(entries, { goal: "Keep the due date.", checks: [{ command: "npm test" }] }),
    );
    await me.run("new");
    await me.type("Request", "A task loses its due date");
    await me.click("Inspect and propose a contract");
    await me.click("Allow once");
    await me.click("Approve and rehearse");
    await me.sees("3 drafts to review: rehearsal passed");
    await me.when(({ proof }) => proof?.status === "done");
    const message = await (await me.window.sidebar()).getByLabel("Commit message").inputValue();
    await look("review");
    assert.ok((await fixedShare(await me.window.sidebar())) <= 0.25);
    await me.click("Apply and commit");
    await me.sees("Committed as");
    await look("committed");
    assert.equal(me.actions + me.menus, 5);
    assert.equal(git(me.root, "log", "-1", "--format=%B").trim(), message);
    assert.deepEqual(
      files.map(({ path }) => git(me.root, "show", `HEAD:${path}`)),
      files.map(({ after }) => after),
    );
  });

  describe("a plan of seven files", () => {
    const change = "Pass the due date through, and leave a task that has none as it is.";
    const paths = [...files.map(({ path }) => path), "src/list.js", "src/index.js", "README.md", "package.json"];
    const markup = '<img src="https://example.invalid/x.png"> [Go](command:taskContract.approve)';
    let plans = 0;
    beforeEach(async () => {
      const plan = {
        goal: `Give a task an optional due date, and show it in list ${++plans}`,
        findings: markup,
        files: paths.map((path) => editOf(path, change)),
        format: "npm run format",
        checks: [{ command: "npm test" }, { command: "npm run check" }],
      };
      await me.run("importContract", { text: JSON.stringify(plan) });
      await me.sees(plan.goal);
    });

    it("is in sight whole, under three buttons", async () => {
      const frame = await me.window.sidebar();
      await look("seven");
      const last = frame.locator("li", { hasText: "package.json" }).first();
      assert.ok(await last.evaluate((row) => row.getBoundingClientRect().bottom <= innerHeight));
      assert.equal(await frame.locator(".state, .bar").getByRole("button").count(), 3);
      await me.click("Ask for a change…");
      await me.type("What should change?", "A long request.\n".repeat(40));
      await look("long-request");
      assert.ok((await fixedShare(frame)) <= 0.25);
      assert.ok(
        await frame
          .locator(".submit")
          .evaluate(
            (button) => button.getBoundingClientRect().bottom <= button.closest(".bar").getBoundingClientRect().bottom,
          ),
      );
      await me.click("Cancel");
    });

    it("has a menu that works from the keyboard", async () => {
      await (await me.button("More actions")).focus();
      for (const [key, label] of [
        ["ArrowUp", "Reject"],
        ["Home", /^Approve and draft/],
        ["End", "Reject"],
        ["Escape", "More actions"],
        ["Enter", /^Approve and draft/],
        ["ArrowUp", "Reject"],
        ["ArrowUp", "Approve only"],
      ]) {
        await keys().press(key);
        await focusOn(label);
      }
      await keys().press("Enter");
      await me.when(({ state }) => state === "APPROVED");
    });

    it("opens as a page that follows the sidebar, with the model's markup as text", async () => {
      await me.click("Open as a page");
      const page = await until("the page", async () => {
        for (const frame of me.window.page.frames())
          if (await frame.getByText("Approve or change this contract").count()) return frame;
      });
      await page.getByText(markup).waitFor();
      assert.deepEqual([await page.locator("ol > li").count(), await page.locator("img, a").count()], [7, 0]);
      await look("page");
      await (await me.window.sidebar()).getByLabel("Allow changing README.md").click();
      await until("the page to follow", async () => {
        for (const frame of me.window.page.frames()) if ((await frame.locator("ol > li").count()) === 6) return true;
      });
    });
  });

  it("loses no character of a request that is being typed as the last draft arrives", async () => {
    const { promise, resolve } = Promise.withResolvers();
    me.model.script(respond, respond, () => promise.then(() => respond));
    await me.run("importContract", { text: contract });
    await me.click("Approve and rehearse");
    await me.sees(`Drafting ${files[2].path}`);
    await me.click("Ask for a change…");
    const box = await (await me.window.sidebar()).getByLabel("What should change?").elementHandle();
    await until("the box to have the focus", () => box.evaluate((box) => box.matches(":focus")));
    resolve();
    let typed = "";
    const type = () =>
      keys()
        .type(`${typed.length % 10}`)
        .then(() => (typed += typed.length % 10));
    await until("the drafts' diff", () => type().then(async () => (await me.tabs()).length > 0));
    for (let more = 0; more < 40; more++) await type();
    await me.sees("3 drafts to review");
    assert.deepEqual(await box.evaluate((box) => [box.isConnected, box.value]), [true, typed]);
    await me.run("abandon");
  });
});
