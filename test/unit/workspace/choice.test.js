import assert from "node:assert/strict";
import { join } from "node:path";
import { smallTasks } from "../../../scripts/eval/small-tasks.js";
import { LARGE_BUDGET, SMALL_BUDGET } from "../../../src/model/prompts/budget.ts";
import { filesToShow } from "../../../src/model/prompts/showing.ts";
import { git, makeProject, makeTarget, putFiles } from "../../support/target.js";

const { signal } = new AbortController();
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, at) => entry(at)));
const others = many(30, (at) => [`lib/other${at}.py`, `# Four tests fail if this value is wrong.\nvalue = ${at}\n`]);

function look(root, words, budget = LARGE_BUDGET, blocked = []) {
  return filesToShow(makeTarget(root), { words, room: 100_000, budget, policy: { enabled: [], blocked }, signal }, []);
}
const pathsFor = async (...given) => (await look(...given)).shown.map(({ path }) => path);

describe("the files that INSPECT is shown", () => {
  it("are none for a request that matches weakly", async () => {
    const root = makeProject(others);
    for (const budget of [LARGE_BUDGET, SMALL_BUDGET])
      for (const words of ["four tests fail, please fix them", "the value looks odd"])
        assert.deepEqual(await pathsFor(root, words, budget), []);
  });

  it("are never installed ones, whatever the environment is called, and the map leaves those closed", async () => {
    const root = makeProject({ ...others, "tax.py": "round_vat(1)\n" });
    const code = "def round_vat(): pass\n";
    putFiles(root, {
      ".venv/lib/site-packages/vat.py": code,
      "py/pyvenv.cfg": "",
      "py/bin/vat.py": code,
      "node_modules/v/vat.js": code,
    });
    for (const budget of [LARGE_BUDGET, SMALL_BUDGET]) {
      const { shown, overview } = await look(root, "Mend round_vat, see py/bin/vat.py", budget);
      assert.deepEqual(
        shown.map(({ path }) => path),
        ["tax.py"],
      );
      assert.deepEqual(
        overview.map.filter((row) => !row.startsWith("lib/")),
        [".venv/", "node_modules/", "py/", "tax.py"],
      );
    }
  });

  it("are, of equal matches, the uncommitted, then the recent, the old and the untracked", async () => {
    const code = "round_vat(1)\n";
    const root = makeProject({ "app/b-old.py": code, "app/c-recent.py": code, "app/d-edited.py": code });
    for (let at = 0; at < 20; at++) {
      putFiles(root, { "app/c-recent.py": `${code}# ${at}\n` });
      git(root, "commit", "-qam", "Edit");
    }
    putFiles(root, { "app/a-untracked.py": code, "app/d-edited.py": `${code}\n` });
    const order = ["d-edited.py", "c-recent.py", "b-old.py"];
    assert.deepEqual(await pathsFor(join(root, "app"), "round_vat"), order);
    git(root, "checkout", "-q", ".");
    assert.deepEqual(await pathsFor(join(root, "app"), "round_vat"), [
      "c-recent.py",
      "b-old.py",
      "d-edited.py",
      "a-untracked.py",
    ]);
  });

  it("include the whole of a small test file beside the best match", async () => {
    const files = {
      ...others,
      "src/tax.py": "def round_vat(): pass\n",
      "tests/test_tax.py": "assert True\n".repeat(300),
    };
    const { shown } = await look(makeProject(files), "Mend round_vat");
    assert.deepEqual(
      shown.map(({ path, isWhole }) => [path, isWhole]),
      [
        ["src/tax.py", true],
        ["tests/test_tax.py", true],
      ],
    );
  });

  it("are all of a tiny project's source, with the small budget, when nothing matches", async () => {
    const root = makeProject({ "calc.py": "def plus(a, b): return a - b\n", "notes.md": "Notes\n" });
    assert.deepEqual(await pathsFor(root, "a test fails", SMALL_BUDGET), ["calc.py"]);
  });

  it("start with the one that each small task needs", async () => {
    for (const { name, request, files, needs } of smallTasks) {
      const project = await files();
      const existing = needs.filter((path) => path in project);
      const paths = await pathsFor(makeProject(project), request, SMALL_BUDGET);
      assert.deepEqual(paths.slice(0, existing.length), existing, name);
    }
  });
});

describe("the uses of a request's names", () => {
  const budget = { ...SMALL_BUDGET, searchHits: 1 };
  const words = "In tax.py, give round_vat a second argument";
  const files = { "tax.py": "def round_vat(a): pass\n", "near.py": "round_vat_up(1)\n", ".env": "round_vat\n" };

  it("are single lines of other files that the model may read", async () => {
    const root = makeProject({ ...files, "cart.py": "a = 1\r\nb = round_vat(a)\r\n" });
    assert.deepEqual((await look(root, words, budget)).shown.slice(1), [
      { path: "cart.py", passages: [{ first: 2, last: 2, text: "b = round_vat(a)\n" }], isWhole: false },
    ]);
    assert.deepEqual(await pathsFor(root, words, budget, ["search_codebase"]), ["tax.py"]);
  });

  it("stay few when there are many", async () => {
    const root = makeProject({ ...files, ...many(40, (at) => [`u${at}.py`, "total = round_vat(1)\n".repeat(9)]) });
    const lines = (await look(root, words, budget)).shown.slice(1).flatMap(({ passages }) => passages);
    assert.ok(lines.length >= 6 && lines.length <= 16);
  });
});
