import assert from "node:assert/strict";
import { leftBehind } from "../../../src/controller/review/left-behind.ts";
import { editOf, useRig } from "../../support/task-rig.js";

describe("task: a contract that is too small", () => {
  const rig = useRig();
  const files = {
    "src/cart.js": "export function total() {}\nexport function count() {}\n",
    "src/index.js": 'export { total } from "./cart.js";\n',
    "src/own.js": "function total() {}\ntotal();\n",
    "src/method.js": "class A {\n  total(\n    a,\n  ) {\n  }\n}\n",
    "src/comment.js": "// total is gone\n",
    "lib/other.js": 'import "./cart.js";\n',
    "pkg/util.py": "def helper():\n    pass\n",
    "pkg/main.py": "import os\nfrom pkg.util import helper\n",
    "README.md": "The total of a cart\n",
    ".clineignore": "hidden.js\n",
    "hidden.js": 'import { total } from "./src/cart.js";\n',
  };
  async function drafted(entries, ...texts) {
    const w = await rig.project({ files });
    await w.agree(entries);
    await w.draft(...texts);
    await w.controller.look(true);
    return w;
  }
  const renamed = "export function sum() {}\nexport function count() {}\n";
  const move = { path: "src/basket.js", action: "move", from: "src/cart.js", change: "" };

  for (const [name, entries, texts, expected] of [
    ["a renamed function", [editOf("src/cart.js")], [renamed], ["src/index.js"]],
    [
      "a rename beside an import of a like name",
      [editOf("pkg/util.py")],
      ["from lib.helper import x\n"],
      ["pkg/main.py"],
    ],
    ["a function that is now imported", [editOf("pkg/util.py")], ["from lib import helper\n"], []],
    [
      "a rename that a string tells of",
      [editOf("src/cart.js")],
      [`${renamed}log("the function total");\n`],
      ["src/index.js"],
    ],
    ["a moved file", [move], [], ["src/index.js"]],
    ["a deleted module", [{ path: "pkg/util.py", action: "delete", change: "" }], [], ["pkg/main.py"]],
    [
      "a rename whose caller is drafted too",
      [editOf("src/cart.js"), editOf("src/index.js")],
      [renamed, 'export { sum } from "./cart.js";\n'],
      [],
    ],
    ["a change that keeps the names", [editOf("src/cart.js")], [`${files["src/cart.js"]}// more\n`], []],
  ]) {
    it(`names ${expected.join() || "no file"} after ${name}`, async () => {
      const w = await drafted(entries, ...texts);
      assert.deepEqual(w.live.leftBehind.files.map(({ path }) => path).sort(), expected);
    });
  }

  it("searches for every name that is gone, however many", async () => {
    const many = Array.from({ length: 35 }, (_, at) => `export function old${at}() {}\n`).join("");
    const w = await rig.project({ files: { "a.js": many, "b.js": "old34();\n" } });
    await w.agree([{ path: "a.js", action: "delete", change: "" }]);
    await w.draft();
    const { files } = await leftBehind(w.controller.open, new AbortController().signal);
    assert.deepEqual(
      files.map(({ path, what }) => [path, what]),
      [["b.js", "old34"]],
    );
  });

  it("says that the search did not finish, when its time runs out", async () => {
    const w = await drafted([editOf("src/cart.js")], renamed);
    Object.assign(w.live.leftBehind, await leftBehind(w.controller.open, AbortSignal.abort()));
    assert.match(w.screen.next.warnings[0], /The search for files that still use `total` did not finish/);
  });

  it("says whose the commands are, above a button that does not run them", async () => {
    const w = await rig.project({ files });
    await w.agree([editOf("src/cart.js")], { checks: [{ command: "node -v" }] });
    await w.draft(renamed);
    await w.controller.look(true);
    const shown = () => [w.screen.next.primary.label, w.screen.next.terms, w.screen.next.code];
    const commands = ["Applying the drafts runs these commands.", "$ node -v"];
    assert.deepEqual(shown(), ["Add `src/index.js` to the contract", ...commands]);
    await w.act("comment", { path: "src/cart.js", line: 1, text: "Why?" });
    assert.deepEqual(shown(), ["Send 1 comment", ...commands]);
  });

  it("is one click from an amendment, whose session is told why", async () => {
    const w = await drafted([editOf("src/cart.js")], renamed);
    assert.match(w.screen.next.warnings[0], /`total` would be gone, and is still used in `src\/index.js:1`/);
    assert.equal((await w.click("Add `src/index.js` to the contract")).state, "PROPOSED");
    await w.act("approve");
    await w.draft('export { sum } from "./cart.js";\n');
    await w.controller.look(true);
    assert.match(rig.model.requests.at(-1).system, /src\/cart.js no longer defines total/);
    assert.deepEqual(w.live.leftBehind.files, []);
  });
});
