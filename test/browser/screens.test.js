import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { request } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { fixedShare } from "../support/editor/sidebar.js";
import * as s from "../unit/sidebar/story.js";

const allLooks = process.env.TASK_CONTRACT_ALL_LOOKS;
const everyLook = [
  ...["light", "dark"].flatMap((theme) => [250, 400].map((width) => [theme, width])),
  ["high-contrast", 250],
  ["high-contrast-light", 600],
];
const runner = [process.execPath, fileURLToPath(new URL("../fixtures/tcaf/runner.js", import.meta.url))];

const path =
  "packages/a-rather-long-package-name/src/components/settings/AnExtremelyLongComponentNameThatGoesOnAndOn.tsx";
const prose = "A long sentence that goes on. ".repeat(12);
const contract = {
  files: [path, "a"],
  checks: [{ command: `node --test ${path}` }, { manual: "The list reads well" }],
  terms: { allowed: prose, criteria: ["Dates are kept", "Dates are shown"] },
  unresolved: [{ text: "related tests", reason: "It names no file", candidates: [path] }],
  problems: ["It has no Stop field"],
};
const approved = s.approved(contract);
const failed = [s.implemented(), s.checked(false, { output: `${path}\n`.repeat(20) }), s.reviewed("not met")];

const [source, test] = ["src/task.js", "test/todo.test.js"];
const lock = { path: "package-lock.json", action: "generate", change: "", command: "npm install" };
const replace = [{ find: 'open("tasks")', with: 'pending("tasks")' }];
const plan = {
  files: [
    { path: source, action: "edit", change: "Parse the due date, and refuse one that is no date." },
    { path: test, action: "edit", change: "", replace },
    lock,
  ],
  terms: { format: "npm run format" },
};
const settled = [s.inGit, s.rehearsing];
const drafts = [
  s.approved(plan),
  s.draft(source),
  s.draft(test),
  s.draft(lock.path, { command: lock.command, after: "old" }),
  settled,
];
const made = { made: { [lock.path]: "made" }, lines: { [lock.path]: { added: 140, removed: 12 } } };
const red = s.tried(1, { ...made, output: "ok 1 - lists\nnot ok 2 - keeps a due date\n# fail 1" });
const passed = [drafts, red, s.repaired(source, "mended"), s.tried(0, made)];
const asking = {
  live: { call: { kind: "try", title: "Try this in the sandbox", input: "npm test" }, place: { kind: "sandbox" } },
};
const remarks = [s.commented(source, "Why not UTC?"), s.commented(test, "This hunk is not in the contract.", "review")];

/** Between them they draw every part of the webview, with long text. Name, story, and a button to click first. */
const screens = [
  ["streaming", [s.step("INSPECT"), { live: { stream: { text: prose, activity: [`Read ${path}`], retry: prose } } }]],
  ["blocked", [s.replied("blocked", { text: prose })]],
  ["steps", [s.replied("decomposition", { steps: [prose, "Show it"], recommended: 0 })]],
  ["contract", [s.drafted(contract)]],
  ["correction", [s.drafted(contract)], "Ask for a change…"],
  ["amendment", [s.approved(), s.drafted({ ...contract, amendment: prose, terms: { goal: prose } })]],
  ["manual", [approved, s.writing(path, "manual")]],
  ["call", [approved, s.writing(path), { live: { call: { title: "Call notes", input: JSON.stringify({ prose }) } } }]],
  ["proposal", [approved, s.proposed(path, { summary: prose, warnings: ["This deletes the file."] })]],
  ["drafts", [approved, s.draft(path, { warnings: [prose] }), s.draft("a")]],
  ["answer", [s.replied("answer", { text: `It keeps **tasks**.\n\n${prose.repeat(5)}` })]],
  ["consent", [s.step("INSPECT"), asking]],
  ["plan", [s.drafted(plan), settled]],
  ["plan-menu", [s.drafted(plan), settled], "More actions"],
  ["drafting", [s.approved(plan), s.draft(source), s.writing(test)], "Ask for a change…"],
  ["rehearsal-failed", [drafts, red]],
  ["rehearsal-passed", [passed]],
  ["review-menu", [passed], "More actions"],
  ["comments", [passed, s.read(source), s.read(lock.path, "made"), s.dropped(test), remarks]],
  ["outdated", [drafts, s.onDisk({ [source]: "mine" })]],
  ["checking", [s.implemented(), s.checking()]],
  ["accept", [s.verified, s.inGit]],
  ["committed", [s.verified, s.accepted(), s.committed()]],
  ["written", [approved, s.kept("a"), s.written(path), { live: { ...s.outside.live, ...s.problem.live } }]],
  ["failed", [failed]],
  ["accept-anyway", [failed], "Accept anyway…"],
  ["commit", [s.verified, s.reviewed("met"), s.accepted(), { unsaved: ["a"] }]],
];

describe("every screen is accessible, and fits its width", () => {
  const me = developer();

  for (const [theme, width] of allLooks ? everyLook : [["dark", 250]]) {
    async function check(name) {
      if (allLooks) await me.window.screenshot(`screen-${theme}-${width}-${name}`, { sidebar: true });
      const wide = () =>
        [...document.querySelectorAll("body, main, .bar")].filter((part) => part.scrollWidth > part.clientWidth);
      assert.deepEqual(await (await me.window.sidebar()).evaluate(wide), [], `${name} scrolls sideways`);
      assert.deepEqual(await me.window.axe(), [], name);
      const share = await fixedShare(await me.window.sidebar());
      assert.ok(share <= 0.25, `${share} of ${name} does not scroll`);
    }

    describe(`${theme} at ${width} px`, () => {
      before(async () => {
        await me.window.setTheme(theme);
        await me.window.setSidebarWidth(width);
      });
      // The extension does not know what the tests have drawn. A hidden view starts afresh.
      after(() => me.window.execute("workbench.view.explorer"));

      it("the request form with a runner, and that runner's fault", async () => {
        await editor.addSettings({ "taskContract.runner.command": [...runner, "--mode=fail"] });
        await me.run("new");
        await me.sees(/^Envelope$/);
        await check("start");
        await me.run("new", { request });
        await me.sees("Use the built-in envelope");
        await check("fault");
      });

      for (const [name, story, opener] of screens) {
        it(name, async () => {
          const frame = await me.window.sidebar();
          const id = `${name} in ${theme} at ${width} px`;
          const view = { ...s.viewAfter(story), id, title: id };
          await frame.evaluate((data) => dispatchEvent(new MessageEvent("message", { data })), { type: "view", view });
          await me.sees(id);
          if (opener) await me.click(opener);
          await check(name);
          assert.equal(await frame.locator("h1").innerText(), id, "it was still on screen");
        });
      }
    });
  }
});
