import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { request } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import * as s from "../unit/sidebar/story.js";

const allLooks = process.env.TASK_CONTRACT_ALL_LOOKS;
const everyLook = ["light", "dark", "high-contrast", "high-contrast-light"].flatMap((theme) => [
  [theme, 250],
  [theme, 600],
]);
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

/** Between them they draw every part of the webview, with long text. Name, story, and a text to click first. */
const screens = [
  ["streaming", [s.step("INSPECT"), { live: { stream: { text: prose, activity: [`Read ${path}`], retry: prose } } }]],
  ["blocked", [s.replied("blocked", { text: prose })]],
  ["steps", [s.replied("decomposition", { steps: [prose, "Show it"], recommended: 0 })]],
  ["contract", [s.drafted(contract)]],
  ["correction", [s.drafted(contract)], "Correct…"],
  ["amendment", [s.approved(), s.drafted({ ...contract, amendment: prose, terms: { goal: prose } })]],
  ["manual", [approved, s.writing(path, "manual")]],
  ["call", [approved, s.writing(path), { live: { call: { title: "Call notes", input: JSON.stringify({ prose }) } } }]],
  ["proposal", [approved, s.proposed(path, { summary: prose, warnings: ["This deletes the file."] })]],
  ["drafts", [approved, s.draft(path, { warnings: [prose] }), s.draft("a")]],
  ["written", [approved, s.kept("a"), s.written(path), { live: { ...s.outside.live, ...s.problem.live } }]],
  ["failed", [failed]],
  ["accept-anyway", [failed], "Accept anyway…"],
  ["commit", [s.verified, s.reviewed("met"), s.accepted(), { unsaved: ["a"] }], "Sessions"],
];

describe("every screen is accessible, and fits its width", () => {
  const me = developer();

  for (const [theme, width] of allLooks ? everyLook : [["dark", 250]]) {
    async function check(name) {
      if (allLooks) await me.window.screenshot(`screen-${theme}-${width}-${name}`, { sidebar: true });
      const wide = () =>
        [...document.querySelectorAll("body, main, footer")].filter((part) => part.scrollWidth > part.clientWidth);
      assert.deepEqual(await (await me.window.sidebar()).evaluate(wide), [], `${name} scrolls sideways`);
      assert.deepEqual(await me.window.axe(), [], name);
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
          if (opener) await frame.getByText(opener, { exact: true }).click();
          await check(name);
          assert.equal(await frame.locator("h1").innerText(), id, "it was still on screen");
        });
      }
    });
  }
});
