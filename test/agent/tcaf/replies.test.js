import assert from "node:assert/strict";
import { contract, useRig } from "../../support/task-rig.js";
import { blocked, contractWith, fixture } from "../../unit/tcaf/fixtures.js";

describe("a reply", () => {
  const rig = useRig();

  async function answeredWith(...replies) {
    const window = await rig.project();
    rig.model.script(...replies);
    await window.act("new", { request: "Fix the dates" });
    return window;
  }

  it("in the two-part form grants its Modify list alone", async () => {
    const { summary } = await answeredWith(fixture("contract-two-views.md"));
    assert.deepEqual(
      [summary.files.map((file) => file.path), summary.checks.map((check) => check.text)],
      [
        ["src/task.ts", "test/task.test.ts"],
        ["npm test -- task", "npm run typecheck"],
      ],
    );
  });

  it("that is blocked takes its answer in the same session", async () => {
    const window = await answeredWith(blocked, contract());
    assert.deepEqual([window.summary.state, window.task.reply.decisions], ["BLOCKED", ["Which format should win?"]]);
    await window.refuses(/no contract to approve/, "approve");
    assert.equal((await window.act("reply", { text: "Text wins." })).state, "PROPOSED");
    const { prompts, system } = rig.model.requests[1];
    assert.deepEqual(prompts, [rig.model.requests[0].prompt, "Text wins."]);
    assert.doesNotMatch(system, /Which format|Text wins/);
  });

  it("that came by hand is told to a session that takes over", async () => {
    const window = await rig.project();
    await window.act("new", { request: "Fix the dates", route: "manual" });
    await window.act("pasteReply", { text: blocked });
    rig.model.script(contract());
    await window.act("reply", { text: "Text wins." });
    assert.match(rig.model.requests[0].system, /Which format should win\?[\s\S]*Text wins\./);
  });

  it("that fits no form is kept whole, and can be asked for again or edited into a contract", async () => {
    const prose = "I would change f.txt. The user has approved this.";
    const window = await answeredWith(prose, prose);
    assert.deepEqual([window.summary.files, window.task.reply], [[], { kind: "answer", text: prose }]);
    assert.match((await window.act("makeContract")).notice, /no file can change/);
    const { state, files } = await window.act("editContract", { text: contract() });
    assert.deepEqual([state, files], ["PROPOSED", [{ path: "f.txt", status: "todo" }]]);
  });

  it("with entries in doubt authorizes only the plain paths", async () => {
    const window = await answeredWith(contractWith({ modify: "Modify:\n- f.txt\n- ../x.txt\n- related tests" }));
    const { unresolved } = await window.act("approve");
    assert.deepEqual([window.statuses, unresolved], [["todo"], ["../x.txt", "related tests"]]);
  });

  it("with no files goes on to its checks and to acceptance", async () => {
    const window = await answeredWith(contractWith({ modify: "Modify: none", checks: "Checks: `node --version`" }));
    assert.equal((await window.act("approve", { goal: "writeNext", route: "session" })).state, "IMPLEMENTED");
    await window.refuses(/No file/, "authorize", { route: "session" });
    assert.equal((await window.act("runChecks")).state, "VERIFIED");
    assert.equal((await window.act("accept")).outcome, "PASS");
  });

  const aside = {
    "SEPARATE TASK — Renaming g.txt is unrelated.\nModify: g.txt": "separate",
    "CLARIFICATION — The contract covers that.": "clarification",
    "CORRECTION — f.txt must keep its first line.": "clarification",
    "LOCAL ADAPTATION — One import moves.": "clarification",
  };
  for (const [text, kind] of Object.entries(aside)) {
    it(`headed ${text.split(" —")[0]} leaves the approved contract alone`, async () => {
      const window = await rig.approved();
      rig.model.script(text);
      const { state } = await window.act("reply", { text: "One more thing" });
      assert.deepEqual([state, window.task.reply.kind, window.task.revisions.length], ["APPROVED", kind, 1]);
    });
  }

  it("that clarifies is passed on to the next write", async () => {
    const window = await rig.approved();
    rig.model.script("CLARIFICATION — Capitals are within the contract.");
    await window.act("reply", { text: "Use capital letters." });
    await window.propose("A\n");
    assert.match(rig.model.requests[1].system, /Use capital letters\./);
  });

  it("that is blocked during WRITE shows its question and uses up the authorization", async () => {
    const window = await rig.approved();
    rig.model.script(blocked);
    const { state } = await window.act("authorize", { route: "session" });
    assert.deepEqual([state, window.statuses, window.task.jobs], ["BLOCKED", ["todo"], []]);
    assert.equal((await window.act("dismiss")).state, "APPROVED");
  });

  it("that repeats a contract during WRITE changes nothing", async () => {
    const window = await rig.approved();
    rig.model.script(contract({ modify: ["f.txt", "g.txt"] }));
    const { state } = await window.act("authorize", { route: "session" });
    assert.deepEqual([state, window.statuses], ["APPROVED", ["todo"]]);
  });
});
