import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readOptions } from "../../../scripts/eval/options.js";
import { totals } from "../../../scripts/eval/report.js";
import { openResults } from "../../../scripts/eval/results.js";
import { runAll } from "../../../scripts/eval/runs.js";
import { smallTasks } from "../../../scripts/eval/small-tasks.js";
import { makeProject } from "../../support/target.js";
import { blame, editOf, proposal, submission, useRig } from "../../support/task-rig.js";

const inSandbox = process.platform === "linux" ? it : it.skip;

describe("the evaluation's runs", function () {
  this.timeout(120_000);
  const rig = useRig();
  const [task, typo] = smallTasks;
  const [[path, solved]] = Object.entries(task.solution);
  let scratch;
  let out;
  beforeEach(() => {
    scratch = makeProject({}, { git: false });
    out = join(makeProject({}, { git: false }), "out.json");
  });

  function run({ tasks = [task], fault = () => undefined, ...options }, ...replies) {
    rig.model.script(...replies);
    const agent = { ...rig.runtime.agent, test: async () => fault() };
    const all = { agent, scratch, settings: { model: rig.modelSettings }, from: "request", ...options };
    return runAll(tasks, openResults(out, { model: "scripted" }), all, () => {});
  }

  inSandbox("reports with and without the rehearsal, and runs the checks only in the sandbox", async () => {
    const canary = join(scratch, "ran");
    const plan = submission([editOf(path)], { checks: [{ command: `touch ${canary}; grep -q 25 ${path}` }] });
    const wrong = proposal(solved.replace("25", "26"));
    const attempts = await run({ rehearsal: "both" }, plan, wrong, plan, wrong, blame(path), proposal(solved));
    const trials = attempts.map((attempt) => attempt.trials.map(({ passed }) => passed));
    assert.deepEqual([trials, attempts.flatMap(({ outside }) => outside)], [[[], [false, true]], []]);
    assert.match(totals(attempts), /rehearsal off \| 0 of 1 \| 2\.0 .*\n.*rehearsal on \| 1 of 1 \| 4\.0 /);
    assert.equal(existsSync(canary), false);
  });

  for (const rehearsal of [undefined, "off", "on"]) {
    inSandbox(
      `never runs a generated file's command for real, with --rehearsal ${rehearsal ?? "left out"}`,
      async () => {
        const canary = join(scratch, "ran");
        const generated = { path: "made.txt", action: "generate", change: "", command: `touch ${canary} made.txt` };
        const [attempt] = await run({ rehearsal }, submission([editOf(path), generated]), proposal(solved));
        const applied = attempt.writes.map((write) => write.applied);
        assert.deepEqual([attempt.passed, applied, existsSync(canary)], [true, [true, false], false]);
      },
    );
  }

  it("goes on past a file that gets no draft, and counts the files outside the fix", async () => {
    const plan = submission(["README.md", path, "src/greet.js", "test/price.test.js"].map((each) => editOf(each)));
    const refused = { status: 400, message: "No." };
    const other = "1;\n".repeat(200);
    const [attempt] = await run({ rehearsal: "off" }, plan, refused, ...[solved, other, other].map(proposal));
    const { passed, changedOthers, changedTests } = attempt;
    assert.deepEqual([passed, changedOthers, changedTests], [true, ["src/greet.js"], ["test/price.test.js"]]);
  });

  it("goes on from the last finished task after an outage", async () => {
    const fault = () => rig.model.requests.length > 2 && { message: "The server is down." };
    const tasks = [task, typo];
    const first = run({ tasks, fault }, submission([editOf(path)]), proposal(solved), { status: 401 });
    await assert.rejects(first, /The server is down/);
    assert.equal(JSON.parse(readFileSync(out, "utf8")).length, 1);

    rig.model.reset();
    const attempts = await run({ tasks }, submission([editOf("README.md")]), proposal(typo.solution["README.md"]));
    assert.deepEqual([attempts.map(({ passed }) => passed), rig.model.requests.length], [[true, true], 2]);
    assert.deepEqual(readdirSync(join(out, "..")), ["out.json"]);
  });

  it("refuses a file with other settings, or with anything else, and leaves it alone", () => {
    openResults(out, { model: "a", from: "request" }).add({ name: "Cline" }, [{ task: "typo" }]);
    assert.throws(() => openResults(out, { model: "b" }), /other settings \(model, from\)/);
    writeFileSync(out, "notes");
    assert.throws(() => openResults(out, { model: "a" }), /holds no results/);
    assert.equal(readFileSync(out, "utf8"), "notes");
  });

  it("refuses options that make no sense", () => {
    for (const [args, reason] of [
      ["--model m --rehearsal yes", /--rehearsal must/],
      ["--model m --baseline aider", /--baseline must/],
      ["--model m --baseline-requests 0", /--baseline-requests must/],
      ["--verify --only small", /--verify is for/],
    ])
      assert.throws(() => readOptions(args.split(" ")), reason);
  });
});
