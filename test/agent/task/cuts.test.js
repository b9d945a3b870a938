import assert from "node:assert/strict";
import { problemList } from "../../../src/controller/open/problem-list.ts";
import { makeProject, makeTarget } from "../../support/target.js";
import { useRig } from "../../support/task-rig.js";

describe("task: what does not fit", () => {
  const rig = useRig();

  it("is counted among the problems, and the errors are kept", async () => {
    const target = makeTarget(makeProject({ "a.js": "" }, { git: false }));
    const problem = (_, line) => ({ path: "a.js", line, severity: line === 89 ? "error" : "warning", message: "Bad" });
    const problems = Array.from({ length: 90 }, problem);
    assert.equal((await problemList(target, problems)).text.split("\n").length, 90);
    assert.deepEqual(await problemList(target, problems, 45), {
      cut: 88,
      text: "a.js:89: error: Bad\na.js:0: warning: Bad\n[88 more are left out.]",
    });
  });

  it("is named in the sidebar if it is an attachment", async () => {
    const w = await rig.project({ files: { "long.txt": "a line of words\n".repeat(20_000), "short.txt": "s\n" } });
    const files = ["long.txt", "short.txt"].map((path) => ({ name: path, path }));
    rig.model.script("Fine.");
    await w.act("new", { request: "Why?", attach: [...files, { name: "log", text: "a line\n".repeat(18_000) }] });
    const { rows } = w.screen.sections.find(({ title }) => title === "Sent only in part");
    assert.deepEqual(
      rows.map(({ label }) => label),
      ["long.txt", "log"],
    );
  });
});
