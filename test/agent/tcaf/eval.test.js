import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { evaluate, passesCheck } from "../../../scripts/eval/attempt.js";
import { report } from "../../../scripts/eval/report.js";
import { project, tasks } from "../../../scripts/eval/tasks.js";
import { makeProject, putFiles } from "../../support/target.js";
import { contract, proposal, useRig } from "../../support/task-rig.js";

describe("the evaluation", () => {
  const rig = useRig();
  const [task] = tasks;
  const [[path, solved]] = Object.entries(task.solution);
  const projectWith = (files) => {
    const present = Object.entries({ ...project, ...files }).filter(([, text]) => text !== null);
    return makeProject(Object.fromEntries(present), { git: false });
  };
  let scratch;

  function run(...replies) {
    rig.model.script(...replies);
    const settings = { model: rig.modelSettings };
    return Array.fromAsync(evaluate(task, { agent: rig.runtime.agent, scratch, settings, validate: true }));
  }
  beforeEach(() => {
    scratch = makeProject({}, { git: false });
  });

  it("has checks that fail at the start and pass on the solution", () => {
    for (const each of tasks) {
      const results = [each.planted, each.solution].map((files) => passesCheck(each, projectWith(files)));
      assert.deepEqual(results, [false, true], each.name);
    }
  });

  it("passes no code that exits early, and lets none write", () => {
    assert.equal(passesCheck(task, projectWith({ [path]: "process.exit(0);" })), false);
    const root = projectWith({ [path]: `${solved}process.getBuiltinModule("fs").writeFileSync("made", "");` });
    assert.deepEqual([passesCheck(task, root), existsSync(join(root, "made"))], [false, false]);
  });

  it("follows a usable contract to the task's own check, and runs none of the model's", async () => {
    const checks = ["`git init ../ran`"];
    const attempts = await run(contract({ modify: [path, "README.md"], checks }), proposal(solved), "1. MET — it is");
    const table = report(attempts);
    for (const row of [
      "Usable contracts | 1 of 1",
      "nothing extra | 0 of 1",
      "passed | 1 of 1 | –",
      "check | 1 of 1",
    ]) {
      assert.ok(table.includes(row), `${row} in\n${table}`);
    }
    assert.deepEqual([attempts[0].outside, existsSync(join(scratch, "ran"))], [[], false]);
  });

  it("counts a write from the reference contract apart", async () => {
    const table = report(await run("I cannot say.", proposal("export const maxItems = 25;\n"), "1. MET — it is"));
    assert.match(table, /applied \| – \| 1 of 1 \|\n.*passed \| 0 of 1 \| 0 of 1 \|/);
  });

  it("notices any other file that changes during a step", async () => {
    const meddle = () => {
      putFiles(join(scratch, "shop"), { "README.md": "done" });
      return "Done.";
    };
    const [attempt] = await run(contract({ modify: [path] }), meddle);
    assert.deepEqual([attempt.outside, attempt.writes[0].applied], [["README.md"], false]);
  });
});
