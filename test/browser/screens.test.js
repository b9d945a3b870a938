import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { contract, files, request } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { stdioServer } from "../support/mcp-server.js";
import { contractOn, proposing } from "../support/replies.js";
import { putFiles } from "../support/target.js";

const everyLook = ["light", "dark", "high-contrast", "high-contrast-light"].flatMap((theme) => [
  [theme, 250],
  [theme, 600],
]);
const looks = process.env.TASK_CONTRACT_ALL_LOOKS ? everyLook : [["dark", 250]];
const runner = fileURLToPath(new URL("../fixtures/tcaf/runner.js", import.meta.url));
const longPath =
  "packages/a-rather-long-package-name/src/components/settings/AnExtremelyLongComponentNameThatGoesOnAndOn.tsx";

describe("every screen is accessible, and fits its width", () => {
  const me = developer();

  for (const [theme, width] of looks) {
    async function check(name, text) {
      await me.sees(text);
      const frame = await me.window.sidebar();
      await me.window.screenshot(`screen-${theme}-${width}-${name}`, { sidebar: true });
      const wide = () =>
        [...document.querySelectorAll("body, main, footer")].filter((part) => part.scrollWidth > part.clientWidth);
      assert.deepEqual(await frame.evaluate(wide), [], `${name} scrolls sideways`);
      assert.deepEqual(await me.window.axe(), [], name);
    }
    async function replied(name, reply, text) {
      me.model.script(reply);
      await me.run("new", { request });
      await check(name, text);
    }

    describe(`${theme} at ${width} px`, () => {
      before(async () => {
        await me.window.setTheme(theme);
        await me.window.setSidebarWidth(width);
      });
      afterEach(() => me.reset());

      it("from the request to the contract", async () => {
        await editor.addSettings({ "taskContract.runner.command": [process.execPath, runner] });
        await me.run("new");
        await check("01-start", "Envelope");
        await editor.addSettings({ "taskContract.runner.command": [process.execPath, runner, "--mode=fail"] });
        await me.run("new", { request });
        await check("02-runner-failed", "Use the built-in envelope");
        await editor.addSettings({ "taskContract.runner.command": [] });
        me.model.script({ calls: [{ name: "read_files", input: { files: [{ path: longPath }] } }] });
        await replied("03-streaming", { text: "The list is formatted in one place.", hang: true }, "formatted in one");
        await me.run("stop");
        await replied("04-fault", { status: 401 }, "Enter a key");
        const blocked =
          "BLOCKED — a date format is needed\n\nBlocked:\n- Two formats are in use\n\nNeeded decision:\n- ISO or local?";
        await replied("05-blocked", blocked, "needs your decision");
        const steps =
          "DECOMPOSITION REQUIRED — too broad\n\nProposed steps:\n1. Store the date\n2. Show it\n\nRecommended first step: 1";
        await replied("06-steps", steps, "Too broad for one");
        await replied("07-no-contract", "Hello! How can I help?", "No contract in this reply");
        const long = contract
          .replace("- `src/task.js`", `- \`${longPath}\`\n- related tests\n- \`src/task.js\``)
          .replace("Allowed:", `Allowed: ${"A long sentence that goes on. ".repeat(12)}`);
        await replied("08-contract", long, "Review the contract");
        await (await me.window.sidebar()).locator('[data-section="Contract"] summary').click();
        await me.click("Correct…");
        await check("09-files", "What should change in the contract?");
      });

      it("with a model that has no tools", async () => {
        const [{ path }] = files;
        const planned = [
          { path, action: "edit", change: "Accept a `due` option, and refuse a date that is not on the calendar." },
          { path: "src/list.js", action: "delete", change: "" },
        ];
        me.model.script({ status: 400, message: "scripted does not support tools" });
        const plan = JSON.stringify({ findings: "Tasks are made in one place.", goal: request, files: planned });
        await replied("20-without-tools", plan, "goes on without tools");
        await me.sees("refuse a date that is not on the calendar");
        me.model.script("NO CHANGE: it has a due date already.");
        await me.click(`Approve and write ${path}`);
        await check("21-needless", "it has a due date already");
        await me.click("Skip");
        await me.click("Write src/list.js");
        await check("22-deletion", "This deletes the file");
        assert.equal(me.model.requests.length, 3);
      });

      it("from the first write to the commit", async () => {
        const [{ path }] = files;
        await me.approve(contractOn([path], "`npm test`; the list reads well"));
        await check("10-approved", "Ready for the next file");
        await me.run("copyNextStep");
        await check("11-manual", "is on the clipboard");
        putFiles(me.root, { [path]: "// by Cline\n", "README.md": "Also changed\n" });
        await check("12-pending-but-changed", "Changed outside the contract");
        await me.run("undo");
        me.model.script(
          "AMENDMENT REQUIRED — one more file\n\nRequested change: Also modify `src/list.js`.\nModify: `src/task.js`, `src/list.js`",
        );
        await me.run("authorizeNext");
        await check("13-amendment", "Review the amendment");
        await me.click("Reject…");
        await me.click("Reject");
        await me.when(({ state }) => state === "APPROVED");

        await editor.addSettings({ "taskContract.mcpServers": { notes: stdioServer() } });
        me.model.script({ calls: [{ name: "notes__save_note", input: { text: "Remember this" } }] });
        me.model.script(proposing({ content: "// ... rest unchanged\n", summary: "Shorten it." }));
        await me.run("authorizeNext");
        await check("14-mcp-call", "Remember this");
        await me.click("Allow once");
        await check("15-proposal", "Nothing is written yet");
        await editor.addSettings({ "taskContract.mcpServers": {} });
        await me.run("apply");
        await check("16-written", "Keep and run 1 check");
        await me.click("Keep and run 1 check");
        await check("17-failed", "A check failed");
        me.model.script("1. NOT MET — The file lost its code.\n\nVerdict: FAIL");
        await me.run("validate");
        await me.when(({ busy }) => !busy);
        await me.click("Accept anyway…");
        await check("18-accept-anyway", "The file lost its code");
        await me.run("accept", { reason: "To see the screen" });
        await (await me.window.sidebar()).locator('[data-section="Sessions"] summary').click();
        await check("19-commit", "Commit message");
      });
    });
  }
});
