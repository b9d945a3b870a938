import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { git, putFiles } from "../../support/target.js";
import { tree, useRig } from "../../support/task-rig.js";

describe("task: undo", () => {
  const rig = useRig();
  const f = { path: "f.txt" };

  it("changes only its file after a later commit and a new untracked file", async () => {
    const w = await rig.approved({ git: true });
    await w.writeAndKeep("b\n");
    putFiles(w.root, { "later.txt": "later\n" });
    git(w.root, "add", "-A");
    git(w.root, "commit", "-m", "Later");
    putFiles(w.root, { "untracked.txt": "new\n" });
    await w.act("undo", f);
    assert.deepEqual(tree(w.root), { "f.txt": "a\n", "later.txt": "later\n", "untracked.txt": "new\n" });
    assert.equal(git(w.root, "log", "--format=%s"), "Later\nStart\n");
    assert.equal(git(w.root, "status", "--porcelain"), " M f.txt\n?? untracked.txt\n");
  });

  for (const [when, intents] of Object.entries({
    "under review": [],
    kept: ["keep"],
    accepted: ["keep", "accept"],
    abandoned: ["abandon"],
  })) {
    it(`asks before it removes a later edit to a file that is ${when}, and stores that edit`, async () => {
      const w = await rig.approved();
      await w.write("b\n");
      for (const type of intents) await w.act(type);
      await w.save({ "f.txt": "b\nmine\n" });
      for (const confirmed of [false, true]) {
        await w.refuses(/Nothing is undone yet/, "undo", f);
        await w.controller.look();
        assert.deepEqual([w.read(), await w.stored(w.live.undo[0].from)], ["b\nmine\n", "b\nmine\n"]);
        await w.act("answerUndo", { confirmed });
      }
      assert.deepEqual([w.read(), await w.stored(w.task.changes.at(-1).before)], ["a\n", "b\nmine\n"]);
    });
  }

  it("takes a confirmation only for the bytes that were shown", async () => {
    const w = await rig.approved();
    await w.writeAndKeep("b\n");
    await w.save({ "f.txt": "mine\n" });
    await w.refuses(/Nothing is undone yet/, "undo", f);
    await w.save({ "f.txt": "mine, and more\n" });
    await w.refuses(/changed again/, "answerUndo", { confirmed: true });
    assert.equal(w.read(), "mine, and more\n");
  });

  it("asks about an edit that lies between two writes", async () => {
    const w = await rig.approved();
    await w.writeAndKeep("b\n");
    await w.save({ "f.txt": "b\nmine\n" });
    await w.writeAndKeep("c\nmine\n", f);
    await w.refuses(/Nothing is undone yet/, "undoTask");
    assert.equal(w.read(), "c\nmine\n");
  });

  it("puts a whole task back, folders included, and voids its waiting proposal", async () => {
    const files = { "f.txt": "a\n", "gone.txt": "g\n" };
    const w = await rig.approved({ files, modify: ["new/a.txt", "new/deep/b.txt", "new/c.txt", "gone.txt", "f.txt"] });
    for (const input of ["a\n", "b\n", "c\n", { delete: true }, "b\n"]) await w.write(input);
    await w.propose("c\n", f);
    await w.act("undoTask");
    assert.deepEqual([tree(w.root), new Set(w.statuses)], [files, new Set(["todo"])]);
    await w.refuses(/No draft/, "apply");
    await w.refuses(/nothing to undo/, "undoTask");
  });

  it("undoes no file of a task unless it can undo all", async () => {
    const w = await rig.approved({ modify: ["f.txt", "g.txt"] });
    for (const text of ["b\n", "g\n"]) await w.write(text);
    chmodSync(w.at("g.txt"), 0o444);
    await w.refuses(/g\.txt is read-only/, "undoTask");
    assert.deepEqual(tree(w.root), { "f.txt": "b\n", "g.txt": "g\n" });
  });

  it("leaves a new folder that has gained the developer's own file", async () => {
    const w = await rig.approved({ files: {}, modify: ["new/f.txt"] });
    await w.write("b\n");
    await w.save({ "new/mine.txt": "mine\n" });
    await w.act("undo");
    assert.deepEqual(tree(w.root), { new: null, "new/mine.txt": "mine\n" });
  });
});
