import assert from "node:assert/strict";
import { offeredMessage } from "../../../src/task/commit-message.ts";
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
    ["Show dates", [], "Show dates\n\nTask ID: T-1", "a.js", [{ name: "Task ID", value: "T-1" }]],
  ]) {
    it(`is ${JSON.stringify(message)} after ${JSON.stringify(subjects)}`, () => {
      const task = s.taskAfter([s.approved({ files: [path], terms: { goal }, fields }), s.kept(path)]);
      assert.equal(offeredMessage(task, subjects), message);
    });
  }
});
