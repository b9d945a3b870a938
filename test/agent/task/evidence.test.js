import assert from "node:assert/strict";
import { existsSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../support/agent.js";
import { makeProject, putFiles } from "../../support/target.js";
import { useRig } from "../../support/task-rig.js";

describe("task: evidence is about the whole project", () => {
  const rig = useRig();
  const files = { "f.txt": "a\n", "other.txt": "o\n", ".gitignore": "out/\n" };

  async function checked(commands = ["exit 0"], options) {
    const w = await rig.approved({ files, git: true, checks: commands.map((command) => `\`${command}\``), ...options });
    await w.writeAndKeep("b\n");
    await w.act("runChecks");
    return w;
  }

  for (const git of [true, false]) {
    it(`goes stale with any other file, and is fresh again when that comes back, ${git ? "with" : "without"} git`, async () => {
      const w = await checked(undefined, { git });
      const outcomeAfter = (changes) => w.save(changes).then(() => w.summary.outcome);
      assert.equal(await outcomeAfter({ "other.txt": "O\n" }), "READY FOR CHECK");
      assert.equal(w.screen.next.body, "`other.txt` changed after this result.");
      rmSync(w.at("other.txt"));
      assert.equal(await outcomeAfter({}), "READY FOR CHECK");
      assert.equal(await outcomeAfter({ "other.txt": "o\n", "out/built.js": "x" }), "PASS");
      utimesSync(w.at("other.txt"), 1000, 1000);
      assert.equal(await outcomeAfter({}), "PASS");
      assert.equal(await outcomeAfter({ "new.txt": "" }), "READY FOR CHECK");
    });
  }

  async function checkedInMonorepo(commands) {
    const outer = makeProject({ "app/f.txt": "a\n", "lib/dep.txt": "sibling\n" });
    const w = await rig.open({ roots: [join(outer, "app")] });
    await w.approve({ checks: commands.map((command) => `\`${command}\``) });
    await w.writeAndKeep("b\n");
    assert.equal((await w.act("runChecks")).outcome, "PASS");
    return w;
  }

  it("goes stale with a file outside the open folder, of which the model learns nothing", async () => {
    const w = await checkedInMonorepo(["exit 0"]);
    await w.save({ "../lib/dep.txt": "sibling, changed\n" });
    assert.equal(w.screen.next.body, "`../lib/dep.txt` changed after this result.");
    assert.equal(w.screen.section("Changed outside the contract").rows[0].label, "../lib/dep.txt");
    rig.model.script("1. MET — yes\nVerdict: PASS");
    await w.act("validate", { route: "session" });
    assert.doesNotMatch(JSON.stringify(rig.model.requests), /dep\.txt|sibling/);
  });

  it("is not outdated by a later check's report outside the open folder", async () => {
    const w = await checkedInMonorepo(["exit 0", "echo run >> ../report.txt"]);
    assert.equal((await w.act("runChecks")).outcome, "PASS");
  });

  it("is not outdated by a later check that puts out very many files", async () => {
    const many = "node -e \"for (let i = 0; i < 1001; i++) fs.writeFileSync('report-' + i, '')\"";
    assert.deepEqual((await checked(["exit 0", many])).checks, ["passed", "passed"]);
  });

  it("survives staging and committing, and not a checkout or a stash", async () => {
    const w = await checked();
    await w.save({ "other.txt": "mine\n" });
    await w.act("runChecks");
    const outcomeAfter = (...args) => w.git(...args).then(() => w.summary.outcome);
    assert.equal(await outcomeAfter("stash", "push", "other.txt"), "READY FOR CHECK");
    assert.equal(await outcomeAfter("stash", "pop"), "PASS");
    assert.equal(await outcomeAfter("commit", "-m", "Mine", "other.txt"), "PASS");
    assert.equal(await outcomeAfter("checkout", "HEAD~"), "READY FOR CHECK");
    assert.equal(await outcomeAfter("checkout", "main"), "PASS");
  });

  it("is looked at again on Accept and after a restart, whatever the watcher missed", async () => {
    const w = await checked();
    putFiles(w.root, { "other.txt": "O\n" });
    await w.refuses(/needs a reason.*stale/, "accept");
    assert.deepEqual((await w.restart()).checks, ["stale"]);
  });

  it("is not outdated by a later check's report, until someone edits that", async () => {
    const w = await checked(["exit 0", "echo run >> report.txt"]);
    assert.equal(w.summary.outcome, "PASS");
    assert.equal((await w.act("runChecks")).outcome, "PASS");
    await w.save({ "report.txt": "mine" });
    assert.deepEqual(w.checks, ["stale", "stale"]);
  });

  it("is outdated by a later check that rewrites a tracked file", async () => {
    assert.deepEqual((await checked(["exit 0", "echo O > other.txt"])).checks, ["stale", "stale"]);
  });

  it("does not take the developer's save during a check for the check's own", async () => {
    const w = await rig.approved({ files, git: true, checks: ["`echo O > other.txt`"] });
    await w.writeAndKeep("b\n");
    w.editor.saved = ["other.txt"];
    assert.deepEqual((await w.act("runChecks")).checks[0].status, "stale");
  });

  it("covers a reported result and the model's review too", async () => {
    const w = await rig.approved({ files, git: true, checks: ["Look at it"] });
    await w.writeAndKeep("b\n");
    await w.act("reportCheck", { index: 0, passed: true, note: "Seen" });
    rig.model.script("1. MET — yes\nVerdict: PASS");
    await w.act("validate", { route: "session" });
    const shown = () => [w.checks[0], w.screen.section("Second opinion").badge];
    assert.deepEqual(shown(), ["passed", "says PASS"]);
    await w.save({ "other.txt": "O\n" });
    assert.deepEqual(shown(), ["stale", "stale"]);
  });

  it("gives no PASS for a change that is gone, and can propose it again", async () => {
    const w = await checked();
    await w.git("checkout", "f.txt");
    assert.equal((await w.act("runChecks")).outcome, "PARTIAL");
    assert.equal(w.screen.next.title, "The change to `f.txt` is gone");
    await w.refuses(/the change to f.txt is gone/, "accept");
    for (const label of ["Bring back the draft", "Apply only", "Keep and run the checks"]) await w.click(label);
    assert.deepEqual([w.read(), w.summary.outcome, rig.model.requests.length], ["b\n", "PASS", 1]);
  });

  it("knows that a change is gone from a file which held other uncommitted work", async () => {
    const w = await rig.approved({ files, git: true, checks: ["`exit 0`"] });
    await w.save({ "f.txt": "mine\n" });
    await w.writeAndKeep("mine\nb\n");
    await w.git("stash");
    assert.equal((await w.act("runChecks")).outcome, "PARTIAL");
    await w.git("stash", "pop");
    assert.equal((await w.act("runChecks")).outcome, "PASS");
  });

  async function stashedUnderReview() {
    const w = await rig.approved({ files, git: true, checks: ["`exit 0`"] });
    await w.save({ "f.txt": "mine\n" });
    await w.write("mine\nb\n");
    await w.git("stash");
    assert.equal(w.screen.next.title, "The change to `f.txt` is gone");
    return w;
  }

  it("gives no PASS for such a file that is stashed under review and then kept", async () => {
    const w = await stashedUnderReview();
    await w.act("keep");
    assert.equal((await w.act("runChecks")).outcome, "PARTIAL");
    await w.git("stash", "pop");
    assert.equal((await w.act("runChecks")).outcome, "PASS");
  });

  it("gives no PASS for one that is then left as it is", async () => {
    const w = await stashedUnderReview();
    await w.click("Leave as it is");
    assert.deepEqual([(await w.act("runChecks")).outcome, w.statuses], ["PARTIAL", ["skipped"]]);
  });

  it("lets a part of a change be taken back under review", async () => {
    const w = await rig.approved({ files: { "f.txt": "a\n1\n2\n3\nz\n" }, git: true, checks: ["`exit 0`"] });
    await w.write("A\n1\n2\n3\nZ\n");
    await w.save({ "f.txt": "A\n1\n2\n3\nz\n" });
    await w.click("Keep and run the checks");
    assert.equal(w.summary.outcome, "PASS");
  });

  it("counts a gone change that is let go as skipped", async () => {
    const w = await checked();
    await w.git("checkout", "f.txt");
    await w.click("Leave as it is");
    assert.deepEqual([(await w.act("runChecks")).outcome, w.statuses], ["PARTIAL", ["skipped"]]);
  });

  it("reopens an accepted task when a file is undone", async () => {
    const w = await checked();
    await w.act("accept");
    const { state, outcome } = await w.act("undo", { path: "f.txt" });
    assert.deepEqual([state, outcome, w.task.overturned.length], ["APPROVED", undefined, 1]);
  });

  it("lets a failure stand when its next run is stopped", async () => {
    const w = await checked(["test -e .git/again && touch .git/started && sleep 20"]);
    putFiles(w.root, { ".git/again": "" });
    await w.begin("runChecks");
    await until(() => existsSync(w.at(".git/started")));
    assert.equal((await w.act("stop")).outcome, "FAIL");
    assert.match(w.screen.section("Checks").rows[0].note, /^Stopped\. The earlier failure stands/);
  });

  it("hides a key from a provider's usual variable", async () => {
    process.env.MISTRAL_API_KEY = "not-a-real-key-5678";
    const w = await checked(["echo key $MISTRAL_API_KEY"]).finally(() => delete process.env.MISTRAL_API_KEY);
    assert.match(w.task.evidence[0].output, /^key \[hidden-key:\w+\]\n$/);
  });
});
