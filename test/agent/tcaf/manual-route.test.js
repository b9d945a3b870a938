import assert from "node:assert/strict";
import { until } from "../../support/agent.js";
import { putFiles } from "../../support/target.js";
import { contract, useRig } from "../../support/task-rig.js";
import { amendmentAdding, blocked, envelopeFor, runnerWith } from "../../unit/tcaf/fixtures.js";

describe("the manual route", () => {
  const rig = useRig();
  const files = { "f.txt": "a\n", "g.txt": "b\n" };
  afterEach(() => assert.equal(rig.model.requests.length, 0));

  async function copiedWrite(options) {
    const window = await rig.approved({ files, ...options });
    await window.act("copyNextStep");
    return window;
  }

  it("goes from a request to acceptance through the clipboard", async () => {
    const window = await rig.project({ files, runner: runnerWith() });
    const envelope = envelopeFor(window.root);
    const setApart = (step) => {
      const ending = `\n\n${envelope}\nTCAF CLINE STEP: ${step}`;
      assert.equal(window.editor.clipboard.slice(-ending.length), ending);
      return window.editor.clipboard.slice(0, -ending.length);
    };

    await window.act("new", { request: "Fix it", route: "manual" });
    assert.equal(window.editor.clipboard, `${envelope}\nTCAF CLINE STEP: INSPECT`);
    await window.act("pasteReply", { text: contract({ modify: ["f.txt", "g.txt"], checks: ["It looks right"] }) });
    await window.refuses(/Approve a contract first/, "copyNextStep");

    await window.act("approve", { goal: "writeNext", route: "manual" });
    assert.match(setApart("WRITE f.txt"), /Approved contract\nTask ID: T-1[\s\S]*implements the contract in f\.txt/);
    assert.doesNotMatch(setApart("WRITE f.txt"), /propose_write|TCAF CLINE STEP/);
    await window.save({ "f.txt": "A\n" });
    assert.deepEqual(window.statuses, ["changed", "todo"]);
    assert.match(window.summary.notice, /do not approve it again/);

    await window.act("copyNextStep");
    assert.match(setApart("WRITE g.txt"), /^\+A$/m);
    await window.save({ "g.txt": "B\n" });
    await window.act("copyNextStep");
    assert.match(setApart("VALIDATE"), /1\. The files are changed/);
    const { outcome } = await window.act("pasteReply", { text: "1. MET — both differ\nVerdict: PASS" });
    assert.deepEqual([window.task.review.criteria[0].opinion, outcome], ["met", "READY FOR CHECK"]);

    await window.act("reportCheck", { index: 0, passed: true, note: "I looked" });
    assert.equal((await window.act("accept")).outcome, "PASS");
  });

  it("copies the same step again while the file is unchanged, whatever Cline says", async () => {
    const window = await copiedWrite({ modify: ["f.txt", "g.txt"] });
    const first = window.editor.clipboard;
    const { notice } = await window.act("pasteReply", { text: "PASS — file updated" });
    assert.deepEqual([notice, window.statuses], ["No change was made. f.txt is as it was.", ["todo", "todo"]]);
    for (let again = 0; again < 2; again++) {
      window.editor.clipboard = "";
      await window.act("copyNextStep");
      assert.equal(window.editor.clipboard, first);
    }
  });

  it("settles a write that was made while the editor was closed", async () => {
    const window = await copiedWrite();
    await window.controller.dispose();
    putFiles(window.root, { "f.txt": "A\n" });
    const next = await window.another();
    assert.deepEqual(next.statuses, ["changed"]);
    await next.act("undo");
    assert.equal(next.read(), "a\n");
  });

  for (const git of [true, false]) {
    it(`flags files that changed beside the step, ${git ? "in" : "without"} a repository`, async () => {
      const window = await copiedWrite({ git, modify: ["f.txt", "g.txt"] });
      putFiles(window.root, { "f.txt": "A\n", "g.txt": "too early\n", "new.txt": "" });
      await window.controller.look(true);
      await until(() => window.live.outside.length === 2);
      const found = window.live.outside.map(({ path, change }) => `${path} ${change}`);
      assert.deepEqual(found.sort(), ["g.txt modified", "new.txt added"]);
    });
  }

  it("keeps the approval when Cline's report of a settled write is pasted", async () => {
    const window = await copiedWrite();
    putFiles(window.root, { "f.txt": "A\n" });
    const text = "READY FOR REVIEW — One write was made.\n\nFiles:\n- `f.txt`\n- `g.txt`";
    await window.refuses(/Review f\.txt/, "pasteReply", { text });
    assert.deepEqual([window.summary.state, window.statuses], ["APPROVED", ["changed"]]);

    const { state } = await window.act("pasteReply", { text: amendmentAdding("g.txt") });
    assert.deepEqual([state, window.statuses], ["PROPOSED", ["changed", "todo"]]);
  });

  it("tells a fresh Cline task what was asked and answered before", async () => {
    const window = await rig.project();
    await window.act("new", { request: "Fix it", route: "manual" });
    await window.act("pasteReply", { text: blocked });
    await window.act("reply", { text: "Text wins.", route: "manual" });
    assert.match(window.editor.clipboard, /Which format should win\?[\s\S]*Text wins\./);

    await window.act("pasteReply", { text: contract() });
    await window.act("reply", { text: "Add a test.", route: "manual" });
    for (const part of ["Text wins.", "Task ID: T-1", "Add a test."]) assert.ok(window.editor.clipboard.includes(part));
  });

  it("refuses a copied step as a reply, also once that step is over", async () => {
    const window = await rig.project();
    await window.act("new", { request: "Fix it", route: "manual" });
    const inspect = window.editor.clipboard;
    await window.refuses(/Copy Cline's reply/, "pasteReply", { text: inspect.replaceAll("\n", "\r\n") });
    await window.act("pasteReply", { text: contract() });
    await window.act("approve", { goal: "writeNext", route: "manual" });
    await window.act("stop");
    for (const text of [inspect, window.editor.clipboard]) {
      await window.refuses(/Copy Cline's reply/, "pasteReply", { text });
    }
    assert.equal(window.summary.state, "APPROVED");
  });
});
