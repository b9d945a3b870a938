import assert from "node:assert/strict";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { proposal } from "../support/task-rig.js";

describe("what a task costs", () => {
  const me = developer();

  it("refuses a bad limit, pauses at the default one, says so from off screen, and goes on", async () => {
    await editor.addSettings({
      "taskContract.model.provider": "openai-native",
      "taskContract.model.id": "gpt-5.6",
      "taskContract.spendingLimit": -1,
    });
    const held = Promise.withResolvers();
    const costly = { ...proposal("export {};\n"), usage: { input: 800_000, output: 100_000 } };
    me.model.respond(({ marker }) => (marker === "INSPECT" ? "It lists tasks." : held.promise.then(() => costly)));
    const files = ["src/a.js", "src/b.js"].map((path) => ({ path, action: "create", change: "Add it." }));
    await me.run("importContract", { text: JSON.stringify({ goal: "Add two files", files }) });
    await me.click("Approve and draft all");
    await me.sees("taskContract.spendingLimit must be a number of US dollars, or 0 for no limit");
    assert.equal(me.model.requests.length, 0);

    await editor.addSettings({ "taskContract.spendingLimit": undefined });
    await me.run("draftAll");
    await me.run("new", { request: "What does it do?" });
    await me.sees("It lists tasks.");
    held.resolve();
    const toast = me.window.page.locator(".notification-toast", { hasText: "needs you: Paused at the spending limit" });
    await toast.getByRole("button", { name: "Open" }).click();
    await me.sees("900K tokens · $5.20");
    await me.sees("Go on for another $5.00");
    await me.window.screenshot("spending-limit");
    await me.click("Go on for another $5.00");
    await me.sees("2 drafts to review");
    await me.sees("1.8M tokens · $10.40");
  });
});
