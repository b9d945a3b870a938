import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { evaluate } from "../../../scripts/eval/attempt.js";
import { report } from "../../../scripts/eval/report.js";
import { smallHeldOutTasks } from "../../../scripts/eval/small-held-out-tasks.js";
import { smallTasks as tasks } from "../../../scripts/eval/small-tasks.js";
import { makeProject, putFiles } from "../../support/target.js";
import { contract, proposal, useRig } from "../../support/task-rig.js";

describe("the evaluation", () => {
  const rig = useRig();
  const [task] = tasks;
  const [[path, solved]] = Object.entries(task.solution);
  const projectWith = async (files, start = task) => {
    const present = Object.entries({ ...(await start.files()), ...files }).filter(([, text]) => text !== null);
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

  it("has checks that fail at the start and pass on the solution", async () => {
    for (const each of [...tasks, ...smallHeldOutTasks]) {
      const results = [await projectWith({}, each), await projectWith(each.solution, each)].map(each.passes);
      assert.deepEqual(results, [false, true], each.name);
    }
  });

  it("passes no code that exits early, and lets none write", async () => {
    assert.equal(task.passes(await projectWith({ [path]: "process.exit(0);" })), false);
    const root = await projectWith({ [path]: `${solved}process.getBuiltinModule("fs").writeFileSync("made", "");` });
    assert.deepEqual([task.passes(root), existsSync(join(root, "made"))], [false, false]);
  });

  it("follows a usable contract to the task's own check, and runs none of the model's", async () => {
    const checks = ["`git init ../ran`"];
    const plan = contract({ modify: [path, "README.md"], checks });
    const attempts = await run(plan, proposal(solved), "It needs no change.", "1. MET — it is");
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

  it("turns a plan in prose into a contract once, and counts that click", async () => {
    const plan = JSON.stringify({ goal: "Raise it", files: [{ path, action: "edit", change: "Raise it" }] });
    const table = report(await run("I would raise it.", plan, proposal(solved), "1. MET — it is"));
    assert.match(table, /one more click \| 1 of 1[\s\S]*passed \| 1 of 1 \| –/);
  });

  it("counts a write from the reference contract apart", async () => {
    const table = report(
      await run("I cannot say.", "I still cannot.", proposal("export const maxItems = 25;\n"), "1. MET — it is"),
    );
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
