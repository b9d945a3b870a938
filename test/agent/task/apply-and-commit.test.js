import assert from "node:assert/strict";
import { git, hook, putFiles } from "../../support/target.js";
import { editOf, useRig } from "../../support/task-rig.js";

const rest = "1\n2\n3\n4\n5\n";
const files = {
  "f.txt": `a\n${rest}`,
  "other.txt": "other\n",
  "check.js": 'process.exit(/bad/.test(require("fs").readFileSync("f.txt", "utf8")) ? 1 : 0)',
  "make.js": 'require("fs").writeFileSync("made.txt", process.argv[2] ?? String(process.pid) + Math.random())',
};

describe("task: Apply and commit", function () {
  this.timeout(120_000);
  const rig = useRig();

  async function drafted({
    draft = `b\n${rest}`,
    own,
    generate,
    checks = [{ command: "node check.js" }],
    ...options
  } = {}) {
    const w = await rig.project({ files, git: true, rehearsal: { mode: "auto" }, ...options });
    if (own) putFiles(w.root, own);
    const made = generate ? [{ path: "made.txt", action: "generate", change: "", command: generate }] : [];
    await w.agree([editOf("f.txt"), ...made], { checks });
    await w.draft(draft);
    return w;
  }
  const commits = (w) =>
    String(git(w.root, "log", "--format=%s"))
      .trim()
      .split("\n")
      .slice(0, -1);
  async function assertStops(w, why) {
    const { notice, state } = await w.act("applyAndCommit", { message: "Mine" });
    assert.match(notice, why);
    assert.deepEqual([commits(w), state === "ACCEPTED", w.task.commitMessage], [[], false, "Mine"]);
  }

  it("writes, checks and commits, and is busy all the way", async () => {
    const w = await drafted({ generate: "node make.js same" });
    await w.act("rehearse");
    const { state, outcome } = await w.act("applyAndCommit", { message: "Change f" });
    assert.deepEqual(
      [state, outcome, commits(w), await w.git("status", "--porcelain")],
      ["COMMITTED", "PASS", ["Change f"], ""],
    );
  });

  it("has a message of its own", async () => {
    const w = await drafted();
    await w.act("applyAndCommit");
    assert.deepEqual(commits(w), ["Change some files"]);
  });

  it("stops at a check that fails", async () =>
    assertStops(await drafted({ draft: "bad\n" }), /"node check.js" failed/));

  it("stops at the developer's own work in a file of the task", async () =>
    assertStops(
      await drafted({ own: { "f.txt": `a\n${rest}mine\n` }, draft: `b\n${rest}mine\n` }),
      /work of yours in f\.txt/,
    ));

  it("stops at a file that changed outside the contract", async () => {
    const w = await drafted();
    putFiles(w.root, { "other.txt": "changed\n" });
    await assertStops(w, /other\.txt changed outside/);
  });

  it("stops at a generated file that differs from its diff, or had none", async () => {
    const w = await drafted({ generate: "node make.js" });
    await w.act("rehearse");
    await assertStops(w, /no diff showed made\.txt/);
    await assertStops(await drafted({ generate: "node make.js same" }), /no diff showed made\.txt/);
  });

  for (const [what, script, path] of [
    ["reformatted", "echo tidy > f.txt; git add f.txt", "f.txt"],
    ["added to", "echo tidy > built.txt; git add built.txt", "built.txt"],
  ])
    it(`takes back a commit that a hook has ${what}, until the developer agrees`, async () => {
      const w = await drafted();
      hook(w.root, "pre-commit", script);
      await w.act("applyAndCommit", { message: "Mine" });
      assert.deepEqual(
        [commits(w), w.screen.next.warnings],
        [[], [`A hook changed \`${path}\` after the checks, so the commit was taken back.`]],
      );
      await w.click("Commit everything");
      assert.deepEqual(
        [commits(w), git(w.root, "show", `HEAD:${path}`), git(w.root, "status", "-s")],
        [["Mine"], "tidy\n", ""],
      );
    });

  it("commits past a hook that changes nothing", async () => {
    const w = await drafted();
    hook(w.root, "pre-commit", "git add f.txt");
    assert.equal((await w.act("applyAndCommit")).state, "COMMITTED");
  });

  it("commits nothing after Stop", async () => {
    const w = await drafted({ checks: [{ command: 'node -e "setInterval(() => {}, 1000)"' }] });
    await w.begin("applyAndCommit");
    await w.when(({ checks }) => checks[0].status === "running");
    await w.act("stop");
    assert.deepEqual([commits(w), w.summary.outcome], [[], "READY FOR CHECK"]);
  });

  it("writes nothing where it cannot finish", async () => {
    for (const [options, why, message] of [
      [{ git: false }, /no git repository/],
      [{ checks: [] }, /all commands/],
      [{ checks: [{ command: "node check.js" }, { manual: "Look" }] }, /all commands/],
      [{}, /Type a commit message/, " "],
    ]) {
      const w = await drafted(options);
      await w.refuses(why, "applyAndCommit", { message });
      assert.equal(w.read(), files["f.txt"]);
    }
  });
});
