import assert from "node:assert/strict";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { hook, putFiles } from "../../support/target.js";
import { useRig } from "../../support/task-rig.js";

describe("task: the commit and the record say what happened", () => {
  const rig = useRig();
  const record = (w) => recordMarkdown(w.task, w.controller.open.disk);
  const files = { "f.txt": "a\n", "g.txt": "g\n" };

  async function accepted(options) {
    const w = await rig.approved({ files, git: true, ...options });
    await w.writeAndKeep("b\n");
    if (options?.modify) await w.act("skip", { path: "g.txt" });
    await w.act("accept");
    return w;
  }

  it("keeps the message of a refused commit, also through a restart", async () => {
    const w = await accepted();
    hook(w.root, "pre-commit", "exit 1");
    await w.click("Commit", "My words");
    assert.equal((await w.restart()).screen.next.primary.ask.value, "My words");
  });

  it("names what hooks did to the commit", async () => {
    const w = await accepted();
    hook(w.root, "pre-commit", "echo tidy > f.txt; echo tidy > g.txt; git add -u");
    await w.act("commit");
    const rows = w.screen.section("The commit differs from the task").rows.map(({ label, status }) => [label, status]);
    assert.deepEqual(rows, [
      ["f.txt", "changed by a hook"],
      ["g.txt", "not the task's"],
    ]);
    assert.match(record(w), /changed by a hook: `f.txt`.*not the task's: `g.txt`/s);
    assert.equal(await w.git("status", "--porcelain"), "");
  });

  it("reports the commit as right when a hook reformats without adding, and names what is left", async () => {
    const w = await accepted();
    hook(w.root, "pre-commit", "echo tidy > f.txt; echo tidy > g.txt");
    await w.act("commit");
    assert.equal(await w.git("show", "HEAD:f.txt"), "b\n");
    assert.deepEqual(w.screen.next.warnings, ["A hook changed `f.txt`, `g.txt`, and that change is uncommitted."]);
    assert.equal(w.screen.section("Changes that are not in the commit").badge, "2");
    assert.match(record(w), /Changed by a hook and left uncommitted: `f.txt`, `g.txt`/);
    assert.doesNotMatch(record(w), /between acceptance and commit|In the commit/);
  });

  for (const [path, differs] of [
    ["f.txt", true],
    ["g.txt", false],
  ]) {
    it(`finds ${differs ? "a" : "no"} difference in the commit after an edit to a file that it ${differs ? "takes" : "leaves"}`, async () => {
      const w = await rig.approved({ files, git: true, checks: ["`exit 0`"] });
      await w.writeAndKeep("b\n");
      for (const type of ["runChecks", "accept"]) await w.act(type);
      putFiles(w.root, { [path]: "b\nlater\n" });
      await w.act("commit", { everything: true });
      assert.deepEqual(w.task.commit.changed, [path]);
      assert.equal(/The commit differs/.test(w.screen.next.warnings.join()), differs);
    });
  }

  it("takes none of many files that changed before Accept for a change since", async () => {
    const w = await rig.approved({ files, git: true, checks: ["`exit 0`"] });
    await w.writeAndKeep("b\n");
    await w.act("runChecks");
    await w.save(Object.fromEntries(Array.from({ length: 150 }, (_, i) => [`other-${i}.txt`, ""])));
    await w.act("accept", { reason: "They are unrelated" });
    assert.deepEqual(w.screen.next.warnings, []);
    await w.act("commit");
    assert.deepEqual(w.task.commit.changed, []);
  });

  for (const included of [true, false]) {
    it(`offers a skipped file that was written by hand, and ${included ? "commits it" : "says that it is left out"}`, async () => {
      const w = await accepted({ modify: ["f.txt", "g.txt"] });
      await w.save({ "g.txt": "by hand\n" });
      assert.match(w.screen.next.warnings.join(), /left out unless you include it: `g.txt`/);
      if (included) await w.click("Include `g.txt`");
      await w.act("commit");
      assert.equal(await w.git("status", "--porcelain"), included ? "" : " M g.txt\n");
      assert.equal(/left out: `g.txt`/.test(record(w)), !included);
    });
  }

  it("notices a commit that was made in a terminal, and takes no stash for one", async () => {
    const w = await accepted();
    await w.git("stash");
    await w.git("commit", "--allow-empty", "-m", "Something else");
    await w.git("stash", "pop");
    assert.equal(w.summary.state, "ACCEPTED");
    await w.git("commit", "-am", "By hand");
    assert.deepEqual([w.summary.state, w.task.commit.sha], ["COMMITTED", (await w.git("rev-parse", "HEAD")).trim()]);
  });

  it("gives a reviewer hand edits, final hashes, failed runs, a stale review and changes since Accept", async () => {
    const w = await rig.approved({ files, git: true, checks: ["`grep mended f.txt || { echo broken; exit 1; }`"] });
    await w.propose("b\n");
    w.editor.proposal = "by hand\n";
    await w.act("apply");
    await w.act("keep", { goal: "check" });
    rig.model.script("1. NOT MET — no\nVerdict: FAIL");
    await w.act("validate", { route: "session" });
    await w.save({ "f.txt": "mended\n" });
    for (const type of ["runChecks", "accept"]) await w.act(type);
    await w.save({ "g.txt": "later\n" });
    for (const part of [
      /Hand edits to the draft of `f.txt`:.*\n-b\n\+by hand\n/s,
      new RegExp(`kept, edited after the write, \`${w.task.acceptance.hashes["f.txt"]}\``),
      /### Earlier runs.*failed.*exit code 1.*\nbroken\n/s,
      /review \(an opinion, not evidence; stale/,
      /Changed since acceptance, so not covered: `g.txt`/,
    ])
      assert.match(record(w), part);
  });
});
