import assert from "node:assert/strict";
import { existsSync, readlinkSync, symlinkSync } from "node:fs";
import { contract, editOf, submission, useRig } from "../../support/task-rig.js";

describe("task: what a person typed or chose", () => {
  const rig = useRig();
  const files = { "f.txt": "a\nb\nc\n" };
  const changes = (w) => w.task.revisions.at(-1).contract.files.map(({ path, change }) => `${path}: ${change}`);

  it("keeps unsaved edits to a proposal when its file changes, to go on top of that", async () => {
    const w = await rig.approved({ files });
    await w.propose("a\nb\nC\n");
    w.editor.proposal = "a\nb\nC by hand\n";
    await w.save({ "f.txt": "mine\na\nb\nc\n" });
    w.editor.proposal = undefined;
    const again = await w.restart();
    assert.equal(again.screen.next.primary.label, "Review the change");
    await again.click("Reuse your edited draft");
    assert.equal(again.read(), "mine\na\nb\nc\n");
    await again.click("Apply only");
    assert.deepEqual([again.read(), rig.model.requests.length], ["mine\na\nb\nC by hand\n", 1]);
  });

  it("takes a save of the proposal that comes after its file's, and refuses to guess at an overlap", async () => {
    const w = await rig.approved({ files });
    await w.propose("a\nb\nC\n");
    const { step } = w.drafts[0];
    await w.save({ "f.txt": "a\nb\nmine\n" });
    await w.act("editProposal", { step, text: "by hand\n" });
    await w.refuses(/differ in the same lines/, "reuse", { path: "f.txt" });
    assert.deepEqual(
      [await w.stored(w.task.drafts.findLast(({ step }) => step === w.task.steps[0].id).proposal.after), w.read()],
      ["by hand\n", "a\nb\nmine\n"],
    );
  });

  it("does not reuse an insertion that the file holds but for its last line break", async () => {
    const w = await rig.approved({ files: { "f.txt": "f {\n}\n" } });
    await w.propose("f {\n}\n\ng {\n}\n");
    await w.save({ "f.txt": "f {\n}\n\ng {\n}" });
    await w.refuses(/holds that change already/, "reuse", { path: "f.txt" });
    assert.deepEqual([w.read(), w.drafts], ["f {\n}\n\ng {\n}", []]);
  });

  for (const [type, fields] of [
    ["reject", { reason: "" }],
    ["stop"],
    ["abandon"],
    ["addFiles", { paths: ["g.txt"] }],
  ]) {
    it(`stores unsaved edits to a proposal before ${type} ends it`, async () => {
      const w = await rig.approved();
      await w.propose("b\n");
      w.editor.proposal = "by hand\n";
      await w.act(type, fields);
      assert.equal(
        await w.stored(w.task.drafts.findLast(({ step }) => step === w.task.steps[0].id).proposal.after),
        "by hand\n",
      );
      const shows = w.screen.button("Show your edited draft") ?? w.screen.button("Show the draft, with your edits");
      assert.deepEqual(shows.send, { type: "showProposal", step: w.task.steps[0].id });
    });
  }

  it("asks before Undo removes a save that ended a step", async () => {
    const w = await rig.approved();
    await w.propose("b\n");
    await w.save({ "f.txt": "mine\n" });
    await w.refuses(/Nothing is undone yet/, "undo");
    assert.equal(w.read(), "mine\n");
    await w.click("Undo anyway");
    assert.equal(w.read(), "a\n");
  });

  it("reviews a write again when a stash gives it back", async () => {
    const w = await rig.approved({ git: true });
    await w.write("b\n");
    await w.git("stash");
    assert.deepEqual(w.statuses, ["todo"]);
    await w.git("stash", "pop");
    assert.deepEqual(w.statuses, ["written"]);
    await w.click("Undo");
    assert.equal(w.read(), "a\n");
  });

  for (const target of ["f.txt", "../outside", "nowhere"]) {
    it(`deletes only a link to ${target}, and puts it back`, async () => {
      const w = await rig.project();
      symlinkSync(target, w.at("link.txt"));
      await w.act("importContract", { text: "Goal: Tidy up\nDelete: `link.txt`" });
      await w.act("approve", { goal: "writeNext", route: "session" });
      assert.match(w.screen.next.warnings[0], /deletes the link/);
      await w.act("apply");
      assert.deepEqual([w.summary.files, w.read()], [[{ path: "link.txt", status: "written" }], "a\n"]);
      assert.throws(() => readlinkSync(w.at("link.txt")), /ENOENT/);
      await w.act("undo");
      assert.equal(readlinkSync(w.at("link.txt")), target);
    });
  }

  it("keeps ticks, added files and instructions through a correction", async () => {
    const w = await rig.project({ files: { "f.txt": "", "g.txt": "", "h.txt": "", "mine.txt": "" } });
    rig.model.script(
      submission([editOf("f.txt"), editOf("g.txt"), editOf("h.txt", "First wish")]),
      submission([editOf("f.txt"), editOf("g.txt")]),
    );
    await w.act("new", { request: "Go" });
    for (const path of ["g.txt", "h.txt"]) await w.act("tick", { path, ticked: false });
    await w.act("addFiles", { paths: ["mine.txt"] });
    const { files } = await w.click("Ask for a change", "Be brief");
    assert.deepEqual(
      files.map(({ path }) => path),
      ["f.txt", "mine.txt"],
    );
    await w.act("tick", { path: "h.txt", ticked: true });
    assert.ok(changes(w).includes("h.txt: First wish"));
  });

  it("gives an unresolved entry's instruction to the files picked for it, and takes no pattern as a name", async () => {
    const w = await rig.project({ files: { "src/a.js": "", "src/b.js": "" } });
    rig.model.respond(submission([editOf("src/a.js", "Own wish"), editOf("src/*.js", "Add a header")]));
    await w.act("new", { request: "Go" });
    await w.refuses(/is a pattern/, "addFiles", { paths: ["src/*.js"] });
    await w.act("addFiles", { paths: ["src/a.js", "src/b.js"], replacing: "src/*.js" });
    assert.deepEqual(changes(w), ["src/a.js: Own wish\nAdd a header", "src/b.js: Add a header"]);
    assert.ok(!existsSync(w.at("src/*.js")));
  });

  it("acts on each of several quick ticks, and says why it does not on an outdated Approve", async () => {
    const w = await rig.project();
    await w.act("importContract", { text: contract({ modify: ["a", "b", "c", "d"].map((name) => `${name}.txt`) }) });
    const { seen } = w.controller;
    await Promise.all(
      ["a.txt", "b.txt", "c.txt"].map((path) => w.controller.dispatch({ type: "tick", path, ticked: false }, seen)),
    );
    await w.controller.dispatch({ type: "approve" }, seen);
    assert.deepEqual([w.summary.state, w.summary.files.map(({ path }) => path)], ["PROPOSED", ["d.txt"]]);
    assert.match(w.summary.notice, /changed just before that click/);
  });
});
