import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { bugTask } from "../../../scripts/eval/bug-tasks.js";
import { verify } from "../../../scripts/eval/verify.js";
import { makeProject, putFiles } from "../../support/target.js";
import { tree } from "../../support/task-rig.js";

(process.platform === "linux" ? describe : describe.skip)("the evaluation's real bugs", function () {
  this.timeout(120_000);
  const published = {
    1: { "lib.sh": "sum=3\n", "test/old.sh": ". ./lib.sh\n" },
    2: { "lib.sh": "sum=4\n", "test/old.sh": ". ./lib.sh\n", "test/new.sh": '. ./lib.sh; [ "$sum" = 4 ]\n' },
  };
  const language = {
    useTools() {},
    download({ version }, _work, into) {
      putFiles(into, published[version]);
      return `sum-${version}`;
    },
    passed: /^ok$/m,
  };
  const bug = {
    name: "sum",
    package: "lib",
    from: ["1", "sum-1"],
    to: ["2", "sum-2"],
    needs: ["lib.sh"],
    tests: ["test/new.sh"],
    command: 'for each in test/*.sh; do . "./$each" || exit 1; done; echo ok',
  };
  const folder = (files) => makeProject(files, { git: false });
  const taskWith = (changes, releases = folder()) => bugTask({ ...bug, ...changes }, language, releases);

  it("verifies a task only if its tests fail at the start and pass with the upstream source", async () => {
    const said = [];
    assert.equal(await verify([taskWith()], (line) => said.push(line)), true);
    assert.deepEqual(said, ["sum (lib 1 to 2): fails at the start, passes with the upstream source"]);
    for (const flaw of [{ tests: [] }, { needs: [] }]) assert.equal(await verify([taskWith(flaw)], () => {}), false);
  });

  it("judges by the upstream tests alone, and leaves neither them nor any write behind", async () => {
    const [task, outside] = [taskWith(), folder()];
    assert.deepEqual(Object.keys(await task.files()).sort(), ["lib.sh", "test/old.sh"]);
    const lib = `touch made ${outside}/made; sum=4\n`;
    const root = folder({ "lib.sh": lib, "test/old.sh": "false\n", "test/own.sh": "false\n" });
    const before = tree(root);
    assert.deepEqual([await task.passes(root), tree(root), tree(outside)], [true, before, {}]);
    assert.equal(await task.passes(folder({ "lib.sh": "exit 0\n" })), false);
  });

  it("keeps no release that has another checksum", async () => {
    const releases = folder();
    await assert.rejects(taskWith({ from: ["1", "other"] }, releases).files(), /checksum sum-1, and not other/);
    assert.deepEqual(readdirSync(releases), []);
  });
});
