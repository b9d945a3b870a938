import assert from "node:assert/strict";
import { chmodSync, statSync, symlinkSync } from "node:fs";
import { contractText } from "../../../src/tcaf/print.ts";
import { git, putFiles } from "../../support/target.js";
import { blame, call, edit, editOf, proposal, submission, tree, useRig } from "../../support/task-rig.js";

const posix = process.platform === "win32" ? it.skip : it;

describe("task: moves and deletions", () => {
  const rig = useRig();
  const session = { route: "session" };
  const text = "\ufeffone\r\ntwo\nthree";
  const binary = Buffer.from([0, 1, 255, 0, 13, 10]);
  const move = (from, path, change = "") => ({ path, action: "move", from, change });

  async function agreed(entries, files = { "a.txt": text }, options = {}) {
    const w = await rig.project({ files, ...options });
    await w.agree(entries);
    return w;
  }

  for (const [kind, content] of Object.entries({ text, binary })) {
    posix(`moves a ${kind} file with its bytes and mode and no model, and moves it back`, async () => {
      const w = await agreed([move("a.txt", "lib/b.txt")], { "a.txt": content });
      chmodSync(w.at("a.txt"), 0o751);
      const before = tree(w.root);
      await w.act("authorize", session);
      assert.deepEqual([w.statuses, tree(w.root)], [["proposed", "proposed"], before]);
      await w.act("apply");
      assert.deepEqual(tree(w.root), { lib: null, "lib/b.txt": before["a.txt"] });
      assert.equal(statSync(w.at("lib/b.txt")).mode & 0o777, 0o751);
      await w.act("keep");
      assert.deepEqual([w.statuses, rig.model.requests.length], [["kept", "kept"], 0]);
      await w.act("undo", { path: "lib/b.txt" });
      assert.deepEqual([tree(w.root), statSync(w.at("a.txt")).mode & 0o777], [before, 0o751]);
    });
  }

  it("deletes a binary file with no model, and restores it", async () => {
    const w = await agreed([{ path: "a.png", action: "delete", change: "" }], { "a.png": binary });
    await w.act("draftAll");
    await w.act("applyAll");
    assert.deepEqual([tree(w.root), rig.model.requests.length], [{}, 0]);
    await w.act("undo");
    assert.deepEqual(w.read("a.png", null), binary);
  });

  it("makes a move's edit in the old text, counts only that, and commits a rename", async () => {
    const long = `${text}\n${"more\n".repeat(20)}`;
    const w = await agreed([move("a.txt", "b.txt", "Shout two")], { "a.txt": long }, { git: true });
    await w.draft(edit("two", "TWO"));
    const { added, removed } = w.drafts[0].proposal;
    assert.deepEqual([added, removed, rig.model.requests.length], [1, 1, 1]);
    await w.act("applyAll");
    await w.act("accept", { message: "Move" });
    assert.equal(w.read("b.txt"), long.replace("two", "TWO"));
    assert.match(git(w.root, "show", "--name-status", "--format="), /^R\d+\ta\.txt\tb\.txt\n$/);
  });

  it("reopens the new path when a diagnosis blames the old one", async () => {
    const w = await rig.project({ files: { "a.txt": text } });
    await w.agree([move("a.txt", "b.txt")], { checks: [{ command: "exit 1" }] });
    await w.act("draftAll");
    await w.act("applyAll", { goal: "check" });
    rig.model.script(blame("a.txt"), proposal(edit("two", "2")));
    await w.act("fix");
    assert.deepEqual(w.statuses, ["proposed", "kept"]);
  });

  it("still moves a file in which the model finds nothing to change", async () => {
    const w = await agreed([move("a.txt", "b.txt", "Move it")]);
    rig.model.script(call("request_changes", { reason: "Fine", files: [] }));
    await w.act("draftAll");
    await w.act("applyAll");
    assert.deepEqual([w.read("a.txt"), w.read("b.txt")], [null, text]);
  });

  it("takes a move once, though the old path is listed too, and from the contract's text", async () => {
    const w = await agreed(
      [{ path: "a.txt", action: "delete", change: "" }, move("a.txt", "b.txt", "Tidy"), editOf("c.txt")],
      { "a.txt": text, "c.txt": "" },
    );
    const { contract } = w.task.revisions[0];
    assert.deepEqual(contract.files, [
      { path: "a.txt", action: "delete", change: "" },
      move("a.txt", "b.txt", "Tidy"),
      editOf("c.txt"),
    ]);
    assert.equal(w.screen.next.primary.label, "Draft `b.txt`");
    await w.act("importContract", { text: contractText(w.task.revisions[0]) });
    assert.deepEqual(w.task.revisions[0].contract.files, contract.files);
  });

  for (const intent of [{ type: "skip" }, { type: "tick", ticked: false }]) {
    it(`never deletes the old path alone, after ${intent.type} of the new one`, async () => {
      const w = await agreed([move("a.txt", "b.txt")]);
      await w.act(intent.type, { ...intent, path: "b.txt" });
      if (intent.type === "tick") await w.act("approve");
      await w.refuses(/No file of the contract is left/, "authorize", session);
    });
  }

  const hidden = { "a.txt": text, "b.txt": "b", ".env": "KEY", ".gitignore": "out.txt\n", "out.txt": "built" };
  for (const [what, entry, reason] of [
    ["over a file", move("a.txt", "b.txt"), /never overwrites/],
    ["of a secret", move(".env", "c.txt"), /may hold secrets/],
    ["of an ignored file", move("out.txt", "c.txt"), /ignored/],
    ["of a file outside", move("../x.txt", "c.txt"), /outside the target/],
    ["of no file", move("none.txt", "c.txt"), /no file of the project/],
  ]) {
    it(`authorizes nothing for a move ${what}`, async () => {
      const w = await rig.project({ files: hidden, git: true });
      rig.model.respond(submission([entry]));
      assert.deepEqual((await w.act("new", { request: "Go" })).files, []);
      assert.match(w.task.revisions[0].unresolved[0].reason, reason);
    });
  }

  posix("authorizes nothing for a move of a link to a secret", async () => {
    const w = await rig.project({ files: hidden });
    symlinkSync(".env", w.at("link.txt"));
    rig.model.respond(submission([move("link.txt", "c.txt")]));
    assert.deepEqual((await w.act("new", { request: "Go" })).files, []);
  });

  for (const [what, files, reason] of [
    ["the new path is taken", { "b.txt": "mine" }, /never overwrites/],
    ["the old one is hidden", { ".clineignore": "a.txt" }, /would show it to the model/],
  ]) {
    it(`refuses an approved move once ${what}`, async () => {
      const w = await agreed([move("a.txt", "b.txt")]);
      putFiles(w.root, files);
      await w.refuses(reason, "authorize", session);
    });
  }

  for (const path of ["a.txt", "b.txt"]) {
    it(`makes no half of a proposed move once ${path} has changed`, async () => {
      const w = await agreed([move("a.txt", "b.txt")]);
      await w.act("authorize", session);
      await w.save({ [path]: "mine" });
      await w.act("keep");
      await w.refuses(/No draft is waiting/, "apply");
      assert.deepEqual([w.read("a.txt"), w.read("b.txt")], path === "a.txt" ? ["mine", null] : [text, "mine"]);
    });
  }
});
