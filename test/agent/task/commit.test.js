import assert from "node:assert/strict";
import { workLeftOut } from "../../../src/controller/jobs/commit.ts";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { git, hook } from "../../support/target.js";
import { edit, useRig } from "../../support/task-rig.js";

describe("task: a commit and the developer's own work", () => {
  const rig = useRig();
  const start = "one\ntwo\nthree\nfour\nfive\n";
  const changed = start.replace("three", "task");
  const files = { "f.txt": start, "g.txt": "g\n" };
  const committed = (w, path = "f.txt") => git(w.root, "show", `HEAD:${path}`);
  const warnings = (w) => w.screen.next.warnings.join("\n");

  async function accepted(mine, options) {
    const w = await rig.approved({ files, git: true, checks: ["`exit 0`"], ...options });
    await w.save(mine);
    await w.writeAndKeep(edit("three", "task"));
    for (const type of ["runChecks", "accept"]) await w.act(type);
    await w.controller.look(true);
    return w;
  }

  it("leaves out an earlier line, and says that the checks passed with it", async () => {
    const w = await accepted({ "f.txt": `${start}mine\n`, "g.txt": "mine\n" });
    const passedWith = /checks passed with work that the commit leaves out, in:? `f.txt`, `g.txt`/;
    assert.deepEqual(await workLeftOut(w.controller.open), [{ path: "f.txt" }]);
    assert.match(warnings(w), /Your own changes in `f.txt` stay uncommitted/);
    assert.match(warnings(w), passedWith);
    await w.click("Commit", "Change");
    assert.deepEqual([committed(w), w.read()], [changed, `${changed}mine\n`]);
    assert.match(warnings(w), passedWith);
    assert.match(recordMarkdown(w.task, w.controller.open.disk), passedWith);
  });

  it("takes a hand edit to the draft, and no line that came after the checks", async () => {
    const w = await rig.approved({ files, git: true, checks: ["`exit 0`"] });
    await w.propose(changed);
    w.editor.proposal = `by hand\n${changed}`;
    for (const type of ["apply", "keep", "runChecks", "accept"]) await w.act(type);
    await w.save({ "f.txt": `${w.read()}later\n` });
    await w.act("commit");
    assert.deepEqual([committed(w), warnings(w)], [`by hand\n${changed}`, ""]);
  });

  it("leaves out a line that was merged into the draft", async () => {
    const w = await rig.approved({ files, git: true });
    await w.draft(changed);
    await w.save({ "f.txt": `${start}mine\n` });
    await w.click("Update the draft");
    await w.act("applyAll");
    await w.act("accept", { message: "Change" });
    assert.deepEqual([committed(w), w.read()], [changed, `${changed}mine\n`]);
  });

  it("leaves out another task's line", async () => {
    const w = await accepted({});
    await w.approve();
    await w.writeAndKeep(edit("five", "second"));
    await w.act("accept", { message: "Second" });
    assert.equal(committed(w), start.replace("five", "second"));
  });

  it("leaves staged and unstaged lines so in a moved file", async () => {
    const w = await rig.project({ files, git: true });
    await w.save({ "f.txt": `staged\n${start}` });
    await w.git("add", "f.txt");
    await w.save({ "f.txt": `staged\n${start}mine\n` });
    await w.agree([{ path: "moved.txt", action: "move", from: "f.txt", change: "Edit it" }]);
    await w.draft(edit("three", "task"));
    await w.act("applyAll");
    await w.act("accept", { message: "Move" });
    assert.deepEqual(
      [committed(w, "moved.txt"), git(w.root, "show", ":moved.txt"), git(w.root, "status", "-s")],
      [changed, `staged\n${changed}`, "MM moved.txt\n"],
    );
  });

  it("takes everything in the task's files when told to, and no other file", async () => {
    const w = await accepted({ "f.txt": `${start}mine\n`, "g.txt": "mine\n" });
    await w.act("commit", { everything: true });
    assert.deepEqual([committed(w), git(w.root, "status", "-s")], [`${changed}mine\n`, " M g.txt\n"]);
  });

  it("takes the developer's changes in one file that they include", async () => {
    const w = await accepted({ "f.txt": `${start}mine\n` });
    await w.click("Include my changes in `f.txt`");
    await w.act("commit");
    assert.equal(committed(w), `${changed}mine\n`);
  });

  it("asks about lines that cannot be separated, also after a restart", async () => {
    let w = await accepted({ "f.txt": start.replace("three", "three mine") });
    const { state, busy } = await w.click("Commit", "My words");
    assert.deepEqual([state, busy, committed(w)], ["ACCEPTED", false, start]);
    w = await w.restart();
    assert.equal(w.screen.next.title, "Commit your own changes too?");
    assert.match(warnings(w), /cannot be separated in `f.txt`/);
    await w.click("Commit everything");
    assert.deepEqual([committed(w), git(w.root, "log", "-1", "--format=%s")], [w.read(), "My words\n"]);
  });

  it("asks after a hook has added another file of the developer's", async () => {
    const w = await accepted({ "g.txt": "mine\n" });
    hook(w.root, "pre-commit", "git add -u");
    await w.act("commit");
    assert.match(warnings(w), /A hook added your own changes in `g.txt`, so the commit was taken back/);
    assert.equal(git(w.root, "status", "-s"), " M f.txt\n M g.txt\n");
    assert.equal((await w.click("Commit everything")).state, "COMMITTED");
  });

  it("names the flag on a skip-worktree file", async () => {
    const w = await accepted({});
    await w.git("update-index", "--skip-worktree", "f.txt");
    assert.match(warnings(w), /`f.txt` is marked skip-worktree/);
    assert.match((await w.act("commit")).notice, /f.txt is marked skip-worktree/);
  });
});
