import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { offeredMessage, plainMessage } from "../../../src/task/commit-message.ts";
import * as s from "../sidebar/story.js";

describe("the commit message that is offered", () => {
  const conventional = ["feat(ui): add a list", "fix: close it", "Update README"];
  for (const [goal, subjects, message, path = "a.js", fields = []] of [
    ["show dates.", [], "Show dates"],
    ["Show dates", ["add a list", "close it"], "show dates"],
    ["Show dates", ["Add a list.", "Close it."], "Show dates."],
    ["URL parsing is strict", ["add a list"], "URL parsing is strict"],
    ["Show dates", conventional, "feat: show dates"],
    ["Fix the date", conventional, "fix: fix the date"],
    ["Rename the list", conventional, "refactor: rename the list"],
    ["Explain dates", conventional, "docs: explain dates", "README.md"],
    ["Show dates", [], "Show dates\n\nTask-Id: T-1", "a.js", [{ name: "Task ID", value: "T-1" }]],
  ]) {
    it(`is ${JSON.stringify(message)} after ${JSON.stringify(subjects)}`, () => {
      const task = s.taskAfter([s.approved({ files: [path], terms: { goal }, fields }), s.kept(path)]);
      assert.equal(offeredMessage(task, subjects), message);
    });
  }

  it("names the task in a trailer that git can read, as the plain message does", () => {
    const task = s.taskAfter([s.approved({ files: ["a.js"], fields: [{ name: "Task ID", value: "T-1" }] })]);
    for (const message of [offeredMessage(task), plainMessage(task)]) {
      const trailers = execFileSync("git", ["interpret-trailers", "--parse"], { input: `${message}\n` });
      assert.equal(trailers.toString(), "Task-Id: T-1\n");
    }
  });
});
