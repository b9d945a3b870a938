import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { until, withEnvironment } from "../../support/agent.js";
import { call, tree, useRig } from "../../support/task-rig.js";

const files = {
  "f.txt": "a\n",
  "test.cjs": `const text = require("fs").readFileSync("f.txt", "utf8");
if (text !== "good\\n") throw new Error("Expected good, found " + text);`,
  "slow.cjs": `require("fs").writeFileSync("pid", String(process.pid)); setTimeout(() => {}, 20_000);`,
  "mark.cjs": `require("fs").appendFileSync(process.argv[2], "x");`,
};

describe("task: checks and evidence", () => {
  const rig = useRig();
  const session = { route: "session" };
  const standing = ({ summary }) => [summary.state, summary.outcome];
  const record = (w) => recordMarkdown(w.task, w.controller.open.disk);

  async function implemented(checks, options) {
    const w = await rig.approved({ files, checks, ...options });
    await w.writeAndKeep("good\n");
    return w;
  }

  it("goes from a failing check through a correction to PASS", async () => {
    const w = await rig.approved({ files, checks: ["`node test.cjs`", "`exit 0`"] });
    await w.write("bad\n");
    await w.refuses(/Keep or undo f\.txt first/, "runChecks");
    await w.act("keep", { goal: "check" });
    assert.deepEqual(
      [w.checks, standing(w)],
      [
        ["failed", "passed"],
        ["VERIFICATION_PENDING", "FAIL"],
      ],
    );
    const [{ exitCode, hashes, durationMs }] = w.task.evidence;
    assert.deepEqual([exitCode, hashes, durationMs > 0], [1, { "f.txt": w.task.changes[0].after }, true]);

    await w.writeAndKeep("good\n", { path: "f.txt" });
    assert.match(rig.model.requests[1].system, /Expected good, found bad/);
    assert.deepEqual([w.checks, w.summary.outcome], [["stale", "stale"], "READY FOR CHECK"]);
    await w.act("runChecks", { index: 0 });
    assert.deepEqual([w.checks, w.summary.outcome], [["passed", "stale"], "READY FOR CHECK"]);
    await w.act("runChecks", { index: 1 });
    assert.deepEqual(standing(w), ["VERIFIED", "PASS"]);
  });

  it("holds evidence only while the bytes are those that it is about", async () => {
    const w = await implemented(["`exit 0`"]);
    assert.deepEqual(standing(w), ["IMPLEMENTED", "READY FOR CHECK"]);
    await w.act("runChecks");
    await w.save({ "f.txt": "other\n" });
    assert.deepEqual([w.checks, standing(w)], [["stale"], ["VERIFICATION_PENDING", "READY FOR CHECK"]]);
    await w.save({ "f.txt": "good\n" });
    assert.deepEqual(standing(w), ["VERIFIED", "PASS"]);
    await w.act("editCheck", { index: 0, command: "node mark.cjs f.txt" });
    assert.deepEqual(w.summary.checks, [{ text: "node mark.cjs f.txt", status: "stale" }]);
    await w.act("runChecks");
    assert.deepEqual([w.checks, w.task.evidence[1].exitCode], [["stale"], 0]);
    await w.save({ "f.txt": "good\n" });
    assert.deepEqual(w.checks, ["stale"]);
  });

  it("stops a check with its process and those after it, even from a stale view", async () => {
    const w = await implemented(["`exit 0`", "`node slow.cjs`", "`node mark.cjs ran`"]);
    await w.save({ ".gitignore": "pid\n" });
    await w.begin("runChecks");
    const { seen } = w.controller;
    await until(() => w.read("pid"));
    await w.refuses(/still running/, "accept", { reason: "Hurry" });
    await w.refuses(/still running/, "undo", { path: "f.txt" });
    assert.equal(await w.controller.dispatch({ type: "stop" }, seen), undefined);
    await until(() => !isAlive(Number(w.read("pid"))));
    await w.controller.look();
    assert.deepEqual([w.checks, w.summary.busy, w.read("ran")], [["passed", "pending", "pending"], false, null]);
  });

  it("is busy from the first check to the last", async () => {
    const w = await implemented(["`exit 0`", "`exit 1`", "`exit 2`"]);
    await w.begin("runChecks");
    while (w.summary.busy) await setImmediate();
    assert.deepEqual(w.checks, ["passed", "failed", "failed"]);
  });

  it("never runs prose, and records who vouched for each result", async () => {
    const w = await implemented(["mark the file by hand", "`exit 1`", "typecheck"]);
    await w.refuses(/no command to run/, "runChecks", { index: 0 });
    await w.act("runChecks");
    assert.deepEqual(w.checks, ["pending", "failed", "pending"]);
    await w.refuses(/Add a note/, "reportCheck", { index: 0, passed: true, note: " " });
    await w.refuses(/no such check/, "reportCheck", { index: 3, passed: true, note: "Seen" });
    await w.act("reportCheck", { index: 0, passed: true, note: "Seen" });
    await w.act("reportCheck", { index: 1, passed: true, note: "CI run 7" });
    await w.act("editCheck", { index: 2, command: "exit 0" });
    assert.equal((await w.act("runChecks", { index: 2 })).outcome, "PASS");
    assert.match(
      record(w),
      /checked by the developer: `Seen`.*reported from elsewhere: `CI run 7`.*edited from `typecheck`/s,
    );
  });

  it("runs no command of a contract that is not approved", async () => {
    const w = await implemented(["`exit 0`"]);
    await w.act("editContract", { text: w.task.revisions[0].text.replace("exit 0", "node mark.cjs ran") });
    await w.refuses(/amendment first/, "runChecks");
    assert.equal(w.read("ran"), null);
  });

  it("keeps the end of a long output", async () => {
    const w = await rig.approved({ modify: [], checks: ["`node loud.cjs`"] });
    await w.save({ "loud.cjs": `console.log("x\\n".repeat(200_000) + "The end");` });
    await w.act("runChecks");
    const { output } = w.task.evidence[0];
    assert.ok(output.length < 17_000 && output.endsWith("The end\n"));
  });

  it("keeps the API key out of the store, the record and the prompt when a check prints it", async () => {
    const apiKey = "sk-not-a-real-key-1234";
    const w = await implemented(["`node -p process.env.MODEL_KEY`"], { model: { ...rig.modelSettings, apiKey } });
    await withEnvironment({ MODEL_KEY: apiKey }, () => w.act("runChecks"));
    rig.model.script("1. MET — yes");
    await w.act("validate", session);
    assert.match(record(w), /\[hidden-key:/);
    assert.ok(!JSON.stringify([tree(w.storage), w.log, rig.model.requests.at(-1).body]).includes(apiKey));
  });

  it("gives VALIDATE the files and the evidence, and keeps its opinion apart from the outcome", async () => {
    const w = await rig.approved({ files, checks: ["`node test.cjs`"] });
    await w.refuses(/Apply or skip f\.txt first/, "validate", session);
    await w.writeAndKeep("bad\n");
    await w.act("runChecks");
    rig.model.script("1. MET — all is well\n\nVerdict: PASS");
    await w.act("validate", session);
    const { system, prompts } = rig.model.requests[1];
    assert.match(system, /Approved contract.*-a\n\+bad.*node test\.cjs: failed.*Expected good/s);
    assert.deepEqual([prompts.length, w.summary.outcome, w.task.review.verdict], [1, "FAIL", "PASS"]);
    assert.deepEqual(w.task.review.criteria, [{ text: "The files are changed.", opinion: "met", note: "all is well" }]);
  });

  describe("run_commands", () => {
    const policy = { enabled: ["read_files", "propose_write", "run_commands"], blocked: [] };
    const ask = (...commands) => call("run_commands", { commands });

    for (const [name, options] of [
      ["the contract says DEVELOPER_RUN", { settings: { policy } }],
      ["the settings do not enable it", { mode: "AGENT_RUN" }],
    ]) {
      it(`is not offered when ${name}`, async () => {
        const w = await implemented(["`node mark.cjs ran`"], options);
        rig.model.script(ask("node mark.cjs ran"), "Done.");
        await w.act("validate", session);
        assert.ok(rig.model.requests.every(({ tools }) => !tools.includes("run_commands")));
        assert.equal(w.read("ran"), null);
      });
    }

    it("runs two calls of one reply in turn", async () => {
      const commands = ["node mark.cjs one", "node mark.cjs two"];
      const w = await implemented(
        commands.map((command) => `\`${command}\``),
        { mode: "AGENT_RUN", settings: { policy } },
      );
      rig.model.script({ calls: commands.flatMap((command) => ask(command).calls) }, "Done.");
      await w.begin("validate", session);
      for (const command of commands) {
        await w.when(() => w.live.questions[0]?.input === command);
        await w.begin("answerCall", { allowed: true });
      }
      await w.idle();
      assert.deepEqual(w.checks, ["passed", "passed"]);
    });

    it("runs exactly the approved commands, each time on a click", async () => {
      const command = "node mark.cjs ran";
      const w = await implemented([`\`${command}\``], { mode: "AGENT_RUN", settings: { policy } });
      rig.model.script(ask(`${command} && node mark.cjs more`), ask(command), ask(command), "Done.");
      await w.begin("validate", session);
      for (const allowed of [false, true]) {
        await w.when(() => w.live.questions[0]);
        assert.deepEqual([w.live.questions[0].input, w.read("ran")], [command, null]);
        await w.begin("answerCall", { allowed });
      }
      assert.equal((await w.idle()).outcome, "PASS");
      assert.match(rig.model.requests.at(-1).toolResults.join(), /Only these commands.*declined.*exit code 0/s);
      assert.deepEqual([w.read("ran"), w.read("more"), w.task.evidence[0].how], ["x", null, "agent"]);
    });
  });
});

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
