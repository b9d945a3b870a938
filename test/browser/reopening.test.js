import assert from "node:assert/strict";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { until } from "../support/editor/until.js";
import { contractOn, proposing } from "../support/replies.js";
import { putFiles } from "../support/target.js";

describe("a folder that is opened again", () => {
  const me = developer();

  async function reopen(meanwhile = () => {}) {
    await editor.closeWindows();
    meanwhile();
    me.window = await editor.open(me.root);
  }
  const isLoaded = () =>
    me.window.evaluate(async (vscode) => {
      await vscode.extensions.getExtension("task-contract.task-contract").activate();
      return Object.keys(process.getBuiltinModule("node:module")._cache).some((file) => file.endsWith("wiring.cjs"));
    });

  it("shows by itself that a decision waits", async () => {
    await me.approve(contractOn(["notes.txt"]));
    me.model.script(proposing({ content: "a\n" }));
    await me.run("authorizeNext");
    await me.when(({ busy }) => !busy);
    for (const command of ["apply", "keep", "runChecks"]) await me.run(command);
    await me.when(({ outcome }) => outcome === "PASS");
    await reopen();
    await me.window.page
      .locator(".statusbar")
      .getByRole("button", { name: /^Task Contract: / })
      .waitFor();
  });

  it("loads nothing for a finished task until it is asked about, and then follows it", async () => {
    await me.run("accept");
    const accepted = await me.window.current();
    await reopen();
    assert.equal(await isLoaded(), false);
    assert.deepEqual(await me.window.current(), accepted);
    await until("the rest of the code", isLoaded);
    await me.run("commit", { message: "Add notes" });
    await me.when(({ state }) => state === "COMMITTED");
  });

  it("answers from the disk at once if a file changed meanwhile", async () => {
    await reopen(() => putFiles(me.root, { "notes.txt": "mine\n" }));
    assert.equal((await me.window.current()).checks[0].status, "stale");
  });
});
