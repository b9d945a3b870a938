import assert from "node:assert/strict";
import { useRig } from "../../support/task-rig.js";

describe("the problems that count as new", () => {
  const rig = useRig();
  const error = (path, message) => ({ path, line: 1, severity: "error", message });
  async function listed(w, tabs, diagnostics) {
    Object.assign(w.editor, { tabs, diagnostics });
    await w.controller.look();
    return w.live.problems;
  }

  it("leave out what comes to light when a file is opened, until a later write breaks it", async () => {
    const w = await rig.approved({ files: { "f.txt": "a\n", "g.txt": "g\n" }, modify: ["f.txt", "g.txt"] });
    await w.writeAndKeep("b\n");
    const [old, fresh] = [error("other.js", "Old"), error("other.js", "Fresh")];
    assert.deepEqual(await listed(w, ["other.js"], [old]), []);
    assert.deepEqual(await listed(w, [], [old]), []);
    await listed(w, ["other.js"], [old]);
    await w.writeAndKeep("h\n");
    assert.deepEqual(await listed(w, ["other.js"], [old, fresh]), [fresh]);
  });

  it("keep one that was found in a closed file, when that is opened to look at it", async () => {
    const w = await rig.approved();
    await w.writeAndKeep("b\n");
    const broken = [error("caller.rs", "No such function")];
    assert.deepEqual(await listed(w, [], broken), broken);
    assert.deepEqual(await listed(w, ["caller.rs"], broken), broken);
  });

  for (const [path, before, after, lines] of [
    ["data.json", "{}\n", '{\n  "a": 1,\n  "b": ,\n  "c": 3\n}\n', [3]],
    ["package.json", "{}\n", '{\n  "a": 1,\n}\n', [3]],
    ["cut.json", "[]\n", "[\n  1,\n  2\n", [3]],
    ["broken.json", "{{\n", "{{{\n", []],
    ["tsconfig.json", "{}\n", '{\n  // Why\n  "a": "http://b",\n}\n', []],
    ["tsconfig.json", "{}\n", '{\n  // Why\n  "a" 1\n}\n', [3]],
  ]) {
    it(`${lines.length ? "include" : "leave out"} ${JSON.stringify(after)} in a closed ${path}`, async () => {
      const w = await rig.approved({ files: { [path]: before }, modify: [path] });
      await w.writeAndKeep(after);
      const expected = lines.map((line) => ({ ...error(path, "This file is not valid JSON."), line }));
      assert.deepEqual(w.live.problems, expected);
    });
  }

  it("name broken JSON once, in the editor's words if it has any", async () => {
    const w = await rig.approved({ files: { "a.json": "{}\n" }, modify: ["a.json"] });
    await w.writeAndKeep("{\n");
    const own = [error("a.json", "Expected }")];
    assert.deepEqual(await listed(w, ["a.json"], own), own);
  });
});
