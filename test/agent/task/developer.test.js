import assert from "node:assert/strict";
import fs from "node:fs";
import { until } from "../../support/agent.js";
import { putFiles } from "../../support/target.js";
import { contract, edit, proposal, tree, useRig } from "../../support/task-rig.js";

describe("task: the developer at the gate", () => {
  const rig = useRig();
  const session = { route: "session" };

  it("leaves bytes, times, folders and kept edits alone on Reject, and tells the next attempt why", async () => {
    const w = await rig.approved({ modify: ["f.txt", "new/g.txt"] });
    await w.writeAndKeep("b\n");
    const { mtimeMs } = fs.statSync(w.at());
    for (const path of ["new/g.txt", "f.txt"]) {
      await w.propose("unwanted\n", { path });
      await w.act("reject", { reason: "Too blunt" });
    }
    assert.deepEqual([tree(w.root), fs.statSync(w.at()).mtimeMs], [{ "f.txt": "b\n" }, mtimeMs]);
    await w.propose("c\n");
    assert.match(rig.model.requests.at(-1).system, /\+unwanted.*Too blunt/s);
    await w.act("skip", { path: "new/g.txt" });
    await w.act("reject", { reason: "" });
    await w.act("skip", { path: "f.txt" });
    assert.deepEqual([w.statuses, w.summary.outcome], [["kept", "skipped"], "PARTIAL"]);
  });

  for (const source of ["sidebar", "palette"]) {
    it(`makes one session and one write of double clicks from the ${source}`, async () => {
      const w = await rig.approved({ modify: ["f.txt", "g.txt"] });
      rig.model.respond(proposal("b\n"));
      for (const intent of [{ type: "authorize", ...session }, { type: "apply" }]) {
        const seen = source === "sidebar" ? w.controller.seen : undefined;
        const refusals = await Promise.all([1, 2].map(() => w.controller.dispatch(intent, seen)));
        assert.deepEqual(refusals.map(Boolean), [false, true]);
        await w.idle();
      }
      assert.deepEqual([rig.model.requests.length, w.task.changes.length, w.statuses], [1, 1, ["written", "todo"]]);
    });
  }

  it("approves, applies and keeps only what was on screen", async () => {
    const w = await rig.project();
    async function stale(type, meanwhile) {
      const { seen } = w.controller;
      await meanwhile();
      assert.match((await w.controller.dispatch({ type }, seen)).text, /changed just before/);
    }
    await w.act("importContract", { text: contract() });
    await stale("approve", () => w.act("addFiles", { paths: ["g.txt"] }));
    await w.act("approve");
    await w.propose("b\n");
    const { step } = w.drafts[0];
    await stale("apply", () => w.act("reject", { reason: "" }).then(() => w.propose("c\n")));
    await w.refuses(/no longer waiting/, "apply", { step });
    await w.act("apply");
    await stale("keep", () => putFiles(w.root, { "f.txt": "unseen\n" }));
    assert.deepEqual(w.statuses, ["changed", "todo"]);
  });

  it("asks to save first at Authorize, Apply and Undo", async () => {
    const w = await rig.approved();
    rig.model.respond(proposal("b\n"));
    for (const [type, onDisk] of Object.entries({ authorize: "a\n", apply: "a\n", undo: "b\n" })) {
      w.editor.unsaved.add(w.at());
      assert.equal((await w.refuses(/unsaved changes/, type, session)).remedy, "save");
      assert.equal(w.read(), onDisk);
      w.editor.unsaved.clear();
      await w.act(type, session);
    }
    assert.equal(rig.model.requests.length, 1);
  });

  it("writes nothing over a save that no watcher reported, and can write again from it", async () => {
    const w = await rig.approved();
    await w.propose("b\n");
    putFiles(w.root, { "f.txt": "a\nmine\n" });
    await w.refuses(/has changed and needs your review/, "apply");
    assert.deepEqual([w.statuses, w.read()], [["changed"], "a\nmine\n"]);
    await w.write(edit("a", "A"), { path: "f.txt" });
    assert.equal(w.read(), "A\nmine\n");
    await w.act("undo");
    assert.equal(w.read(), "a\nmine\n");
  });

  it("ends a running session when its file changes, and ignores a touch", async () => {
    const w = await rig.approved();
    rig.model.script({ hang: true });
    await w.begin("authorize", session);
    await until(() => rig.model.requests.length);
    await w.save({ "f.txt": "a\n" });
    assert.deepEqual(w.statuses, ["running"]);
    await w.save({ "f.txt": "mine\n" });
    assert.deepEqual([w.statuses, w.summary.busy], [["changed"], false]);
    assert.match(w.summary.notice, /changed from outside/);
    await rig.model.requests[0].closed;
    await w.save({ "f.txt": "a\n" });
    assert.deepEqual([w.statuses, rig.model.requests.length], [["todo"], 1]);
  });

  it("drops a proposal that comes after Stop", async () => {
    const w = await rig.approved();
    const late = Promise.withResolvers();
    rig.model.script(() => late.promise);
    await w.begin("authorize", session);
    await until(() => rig.model.requests.length);
    assert.equal((await w.act("stop")).notice, "Stopped. f.txt is as it was.");
    const again = w.write("second\n");
    late.resolve(proposal("late\n"));
    await again;
    assert.equal(w.read(), "second\n");
  });

  for (const how of ["saved", "unsaved"]) {
    it(`writes the developer's ${how} version of a proposal, and records it as edited`, async () => {
      const w = await rig.approved({ files: { "f.txt": "\ufeffa\r\nb\nc\r\n" } });
      await w.propose(edit("c", "C"));
      const text = "a\nb\nmine\n";
      if (how === "saved") await w.act("editProposal", { step: w.drafts[0].step, text });
      else w.editor.proposal = text;
      await w.act("apply");
      assert.deepEqual([w.read(), w.task.changes[0].by], ["\ufeffa\r\nb\nmine\r\n", "edited proposal"]);
    });
  }

  it("writes nothing when every hunk of the proposal is reverted", async () => {
    const w = await rig.approved();
    await w.propose("b\n");
    w.editor.proposal = "a\n";
    await w.refuses(/no longer changes f\.txt/, "apply");
    assert.deepEqual(w.task.changes, []);
  });

  it("drops a waiting proposal whose file an amendment takes out, and keeps kept work", async () => {
    const w = await rig.approved({ modify: ["f.txt", "g.txt"] });
    await w.writeAndKeep("b\n");
    await w.propose("g\n");
    await w.act("editContract", { text: contract({ modify: ["h.txt"] }) });
    await w.refuses(/amendment first/, "apply");
    await w.act("approve");
    await w.refuses(/No draft/, "apply");
    await w.refuses(/not in the approved contract/, "authorize", { ...session, path: "f.txt" });
    assert.deepEqual([w.statuses, tree(w.root)], [["todo", "kept"], { "f.txt": "b\n" }]);
  });

  it("approves the ticked files, in their order", async () => {
    const w = await rig.project();
    await w.act("importContract", { text: contract({ modify: ["f.txt", "g.txt", "h.txt"] }) });
    await w.act("tick", { path: "f.txt", ticked: false });
    await w.act("move", { path: "h.txt", by: -1 });
    const { files } = await w.act("approve");
    assert.equal(files.map((file) => file.path).join(), "h.txt,g.txt");
    await w.refuses(/not in the approved contract/, "authorize", { ...session, path: "f.txt" });
  });

  it("stores nothing of a file that it refuses to skip", async () => {
    const w = await rig.approved({ files: { "f.txt": "a\n", ".env": "HIDDEN" } });
    await w.refuses(/not waiting to be drafted/, "skip", { path: ".env" });
    assert.doesNotMatch(JSON.stringify(tree(w.storage)), /HIDDEN/);
  });

  it("shows the problems that a write caused, and gives them to the next attempt", async () => {
    const w = await rig.approved();
    const old = { path: "f.txt", line: 1, severity: "warning", message: "Old" };
    const fresh = { path: "g.txt", line: 3, severity: "error", message: "Broken import" };
    w.editor.diagnostics = [old];
    await w.write("b\n");
    w.editor.diagnostics = [{ ...old, line: 2 }, fresh];
    await w.controller.look();
    assert.deepEqual(w.live.problems, [fresh]);
    await w.act("undo");
    await w.propose("c\n");
    assert.match(rig.model.requests[1].system, /g\.txt:3: error: Broken import/);
  });

  it("settles a step of the manual route from the disk, across a restart, and flags other files", async () => {
    let w = await rig.approved({ files: { "f.txt": "a\n", "g.txt": "g\n" }, git: true });
    await w.act("copyNextStep");
    assert.match(w.editor.clipboard, /Approved contract.*\n\nTCAF CLINE STEP: WRITE f\.txt\s*$/s);
    w = await w.restart();
    assert.deepEqual(w.statuses, ["running"]);
    await w.save({ "g.txt": "stray\n", "f.txt": "b\n" });
    assert.match(w.summary.notice, /do not approve it again/);
    await w.when(() => w.live.outside.length);
    assert.deepEqual([w.statuses, w.live.outside.map(({ path }) => path)], [["changed"], ["g.txt"]]);
    await w.act("copyNextStep");
    assert.match(w.editor.clipboard, /TCAF CLINE STEP: VALIDATE\s*$/);
    await w.act("pasteReply", { text: "1. MET — yes\nVerdict: PASS" });
    await w.act("accept");
    assert.deepEqual([w.task.acceptance.outside, w.task.changes[0].by], [["g.txt"], "manual route"]);
    assert.deepEqual(rig.model.requests, []);
  });
});
