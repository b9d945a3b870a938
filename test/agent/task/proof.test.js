import assert from "node:assert/strict";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { until } from "../../support/agent.js";
import { places } from "../../support/stage.js";
import { blame, editOf, proposal, submission, tree, useRig } from "../../support/task-rig.js";

const gap = "\n".repeat(8);
const source = (one, two) => `exports.one = () => ${one};${gap}exports.two = () => ${two};\n`;
const tests = (...cases) =>
  `const test = require("node:test"), { ok } = require("node:assert"), { one, two } = require("./lib.js");\n${cases.join("\n")}\n`;
const is = (name, condition, how = "test") => `${how}("${name}", () => ok(${condition}));`;
const [hasOne, hasTwo] = [is("has one", "one() > 0"), is("has two", "two() > 0")];
const start = { "lib.js": source(1, 2), "lib.test.js": tests(hasOne, hasTwo), "unused.js": "" };

describe("task: what the tests show", function () {
  this.timeout(120_000);
  const rig = useRig();

  async function drafted(drafts, { files, command = "node --test", ...rehearsal } = {}) {
    const w = await rig.project({
      files: { ...start, ...files },
      git: true,
      rehearsal: { mode: "auto", ...rehearsal },
    });
    const entries = Object.keys(drafts).map((path) => ({ ...editOf(path), action: "create" }));
    rig.model.respond(submission(entries, { checks: [{ command }] }));
    await w.act("new", { request: "Go" });
    await w.act("approve");
    rig.model.reset();
    await w.draft(...Object.values(drafts));
    rig.model.reset();
    return w;
  }
  const proved = async (w) => (await w.when(({ proof }) => proof?.status === "done")).proof;
  const said = (w) => [w.screen.next.body, ...w.screen.next.warnings].join("\n");
  const record = ({ controller: { open } }) => recordMarkdown(open.task, open.disk);

  describe("in a real check", () => {
    for (const [what, text, command, status, outcome] of [
      ["passes with its counts", tests(hasOne), "node --test", "passed", "PASS"],
      [
        "is inconclusive when every test skips",
        tests(is("a", "1", "test.skip")),
        "node --test",
        "inconclusive",
        "READY FOR CHECK",
      ],
      ["fails when a pipe hides a failure", tests(is("a", "0")), "node --test 2>&1 | tail -20", "failed", "FAIL"],
      ["passes when a pipe leaves the summary", tests(hasOne), "node --test 2>&1 | tail -20", "passed", "PASS"],
      [
        "is inconclusive when a pipe cuts the summary off",
        tests(is("a", "0")),
        "node --test | tail -1",
        "inconclusive",
        "READY FOR CHECK",
      ],
      [
        "is inconclusive when nothing tells the result",
        tests(is("a", "0")),
        "node --test > /dev/null || true",
        "inconclusive",
        "READY FOR CHECK",
      ],
    ]) {
      it(what, async () => {
        const w = await drafted({ "lib.test.js": text }, { command });
        await w.act("applyAll", { goal: "check" });
        assert.deepEqual([w.checks, w.summary.outcome], [[status], outcome]);
        assert.equal(w.summary.checks[0].tests.passed, Number(status === "passed"));
      });
    }

    it("says that a result is hidden, and takes no test for lost", async () => {
      const w = await drafted({ "lib.js": source(0, 0) }, { command: "node --test | tail -1" });
      const { rehearsal } = await w.act("rehearse");
      assert.deepEqual([rehearsal.status, rehearsal.lostTests ?? [], rig.model.requests], ["inconclusive", [], []]);
      assert.match(said(w), /hides its exit code/);
      await w.act("applyAll", { goal: "check" });
      assert.equal(w.screen.next.title, "The tests' result is hidden");
      const { type, ...asked } = w.screen.next.actions.find(({ label }) => /another command/.test(label)).send;
      rig.model.respond(submission([editOf("lib.js")], { checks: [{ command: "node --test" }] }));
      await w.act(type, asked);
      assert.match(rig.model.requests[0].system, /inconclusive\. No pass, the tests' result is hidden/);
    });

    it("sends back a check that hides its exit code, and then warns of it", async () => {
      const w = await rig.project({ files: start });
      rig.model.respond(submission([editOf("lib.js")], { checks: [{ command: "node --test; echo done" }] }));
      await w.act("new", { request: "Go" });
      assert.match(rig.model.requests[1].toolResults[0], /exit code/);
      assert.match(rig.model.requests[1].toolResults[0], /before it fails\. Give the command alone/);
      assert.match(w.screen.next.warnings.join(), /exit code/);
    });
  });

  describe("against the project as it was", () => {
    const oldFailure = { files: { "lib.test.js": tests(hasOne, hasTwo, is("old", "0")) } };

    it("says that nothing new fails, after one diagnosis in all, and offers Apply", async () => {
      const w = await drafted({ "lib.js": source(3, 2) }, oldFailure);
      rig.model.respond(blame());
      await w.act("rehearse");
      const { rehearsal } = await w.act("rehearse");
      assert.deepEqual(
        [rehearsal.status, rehearsal.newFailures.length, rehearsal.oldFailures.length],
        ["failed", 0, 1],
      );
      assert.equal(rig.model.requests.length, 1);
      assert.match(rig.model.requests[0].system, /Old failures.*old/);
      assert.match(`${w.screen.next.primary.label} ${said(w)}`, /^Apply.*Nothing new fails.*old/s);
    });

    it("names a new failure beside an old one, and takes back a repair that only breaks more", async () => {
      const w = await drafted({ "lib.js": source(0, 2) }, { ...oldFailure, rounds: 1 });
      rig.model.script(blame("lib.js"), proposal(source(0, 0)));
      const { rehearsal } = await w.act("rehearse");
      assert.match(`${rehearsal.status} ${rehearsal.newFailures}`, /^failed [^,]*has one$/);
      assert.equal(await w.stored(w.drafts[0].proposal.after), source(0, 2));
      assert.match(said(w), /also broke .*has two.*taken back/);
    });

    it("names a test that no longer runs, up to Accept and in the record", async () => {
      const w = await drafted({ "lib.test.js": tests(hasOne, is("has two", "0", "test.skip")) });
      assert.match(`${(await w.act("rehearse")).rehearsal.lostTests}`, /has two$/);
      await w.act("applyAll", { goal: "check" });
      for (const text of [said(w), record(w)]) assert.match(text, /1 test no longer runs: .*has two/);
    });

    it("does not say that a check failed already, when it names a file that the task creates", async () => {
      const w = await drafted(
        { "new.test.js": tests(is("new", "0")) },
        { command: "node --test new.test.js", rounds: 0 },
      );
      await w.act("rehearse");
      assert.doesNotMatch(JSON.stringify(w.screen.section("Rehearsal")), /already/);
    });

    it("is inconclusive, with no request, when the only test file is gone", async () => {
      const w = await drafted({ "lib.test.js": { delete: true } });
      assert.deepEqual([(await w.act("rehearse")).rehearsal.status, rig.model.requests.length], ["inconclusive", 0]);
    });
  });

  describe("by experiments", () => {
    const fix = { "lib.js": source(5, 6), "lib.test.js": tests(hasOne, hasTwo, is("one is five", "one() === 5")) };

    for (const place of places) {
      it(`finds in the ${place} that the new test needs the fix, and which hunk and file no check notices`, async () => {
        const mode = place === "copy" ? "copy" : "auto";
        const w = await drafted({ ...fix, "unused.js": "1;\n" }, { proofSeconds: 100, mode });
        const before = tree(w.root);
        const { proof, busy } = await w.act("rehearse");
        assert.deepEqual([proof.status, busy], [place === "copy" ? "offered" : "running", false]);
        if (place === "copy") await w.click("Run experiments");
        assert.deepEqual(await proved(w), {
          ...{ status: "done", withoutChange: "fails", withOldTests: "passes", unloaded: ["unused.js"] },
          unnoticed: [
            { path: "lib.js", line: 9 },
            { path: "unused.js", line: 1 },
          ],
        });
        for (const text of [said(w), record(w)])
          assert.match(
            text,
            /The new test fails without the fix.*No check loads `unused.js`.*No check notices this hunk: `lib.js:9`/s,
          );
        assert.deepEqual([tree(w.root), rig.model.requests.length], [before, 0]);
        await w.save({ "other.txt": "" });
        assert.equal(w.summary.proof.status, "stale");
      });
    }

    it("says that a test passes without the change, and asks for a better one", async () => {
      const w = await drafted(
        { "lib.js": source(5, 2), "lib.test.js": tests(hasOne, hasTwo, is("weak", "one()")) },
        { proofSeconds: 100 },
      );
      await w.act("rehearse");
      await proved(w);
      assert.match(said(w), /The new test passes without this change/);
      rig.model.script(proposal(fix["lib.test.js"]));
      await w.click("Ask for a test");
      assert.match(rig.model.requests[0].system, /lib\.js, from line 1:\n```\nexports\.one = \(\) => 5/);
      assert.deepEqual((await proved(w)).unnoticed, []);
    });

    it("names the old tests whose expectation changes", async () => {
      const w = await drafted(
        { "lib.js": source(0, 2), "lib.test.js": tests(is("has one", "one() === 0"), hasTwo) },
        { proofSeconds: 100 },
      );
      await w.act("rehearse");
      assert.equal((await proved(w)).withOldTests, "fails");
      assert.match(said(w), /changes what the old tests expect: .*has one/);
    });

    it("asks for an amendment when the contract has no test file", async () => {
      const w = await drafted({ "lib.js": source(5, 2) }, { proofSeconds: 100 });
      await w.act("rehearse");
      await proved(w);
      rig.model.script(submission([editOf("lib.js"), editOf("lib.test.js")]));
      assert.equal((await w.click("Ask for a test")).state, "PROPOSED");
    });

    it("gives way to Apply", async () => {
      const hangs = { ...fix, "lib.test.js": tests(is("waits", "one() === 5 || setInterval(() => {}, 1000)")) };
      const w = await drafted(hangs, { proofSeconds: 100 });
      await w.act("rehearse");
      await until(() => [...w.live.streams.values()].some(({ command }) => command));
      await w.act("applyAll");
      assert.deepEqual([w.task.jobs, w.summary.proof.withoutChange], [[], undefined]);
    });
  });
});
