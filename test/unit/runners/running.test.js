import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runInProject } from "../../../src/controller/finish/running.ts";
import { runCommand } from "../../../src/workspace/programs/command.ts";
import { places, staged } from "../../support/stage.js";
import { makeTarget } from "../../support/target.js";

const has = (...command) => spawnSync(command[0], command.slice(1)).status === 0;
const KEY = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;

for (const place of [...places, "project"]) {
  describe(`reading the tests of a command in the ${place}`, function () {
    this.timeout(120_000);
    let root;
    beforeEach(() => {
      root = realpathSync(mkdtempSync(join(tmpdir(), "runners-")));
    });
    afterEach(() => rmSync(root, { recursive: true }));

    function run(files, command) {
      for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
      if (place !== "project") return staged(place, root, {}, (stage) => stage.run(command, { readsTests: true }));
      const ports = { editor: { runCheck: runCommand }, log() {} };
      return runInProject({ target: makeTarget(root) }, ports, command, new AbortController().signal, {}, true);
    }

    it("reads all of a flood, and hides keys and the place's path in names", async () => {
      const source = `const { test } = require("node:test");
        test(__filename, () => {});
        test("${KEY}", () => {});
        for (let n = 0; n < 400; n++) test("t" + n, () => console.log("x".repeat(1000)));`;
      const { tests } = await run({ "a.test.js": source }, "node --test");
      assert.equal(new Set(tests.names.passed).size, 402);
      assert.equal(tests.names.passed[0], "a.test.js");
      assert.ok(!tests.names.passed.join().includes(KEY));
    });

    it("gets every name from pytest through a pipe, and none from a run that a test starts", async function () {
      if (!has("pytest", "--version")) this.skip();
      const files = {
        "inner.py": "def test_inner(): pass\n",
        "test_a.py": `import subprocess, pytest
def test_nested(): assert b"task-contract" not in subprocess.check_output(["pytest", "-p", "no:cacheprovider", "inner.py"])
def test_breaks(): assert False
def test_later(): pytest.skip()
`,
      };
      const { tests } = await run(files, "PYTHONDONTWRITEBYTECODE=1 pytest -p no:cacheprovider | tail -1");
      const [passed, failed, skipped] = ["nested", "breaks", "later"].map((name) => [`test_a.py::test_${name}`]);
      assert.deepEqual([tests.names, tests.isComplete], [{ passed, failed, skipped }, true]);
      assert.deepEqual(readdirSync(root), Object.keys(files));
    });

    it("gets every name from Go, and shows neither them nor its flags", async function () {
      if (!has("go", "version")) this.skip();
      const source = `package m
        import ("os"; "strings"; "testing")
        func TestFlags(t *testing.T) { if strings.Contains(os.Getenv("GOFLAGS"), "test.v") { t.Fail() } }`;
      const { tests, output } = await run({ "go.mod": "module m\n", "m_test.go": source }, "go test ./...");
      assert.deepEqual(tests.names.passed, ["m > TestFlags"]);
      assert.match(output, /^ok {2}\tm\t\S+\n$/);
    });
  });
}
