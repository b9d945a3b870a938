import assert from "node:assert/strict";
import { contractText } from "../../../src/tcaf/print.ts";
import { blame, editOf, proposal, submission, useRig } from "../../support/task-rig.js";

const node = (script) => `node -e "${script}"`;
const passing = { checks: [{ command: node("") }] };
const generated = (command) => ({ path: "lock.txt", action: "generate", change: "", command });
const copying = generated(node("fs.copyFileSync('f.txt','lock.txt')"));

describe("task: PASS means that all of the contract happened", () => {
  const rig = useRig();

  it("is PARTIAL while an entry is unresolved, and PASS once that is dropped", async () => {
    const w = await rig.project();
    const contract = submission(
      [editOf("f.txt"), { path: "b.txt", action: "move", from: "no.txt", change: "" }],
      passing,
    );
    rig.model.script(contract, contract, contract);
    await w.act("new", { request: "Go" });
    await w.act("approve");
    await w.draft("b\n");
    const { outcome, state } = await w.act("applyAll", { goal: "check" });
    assert.deepEqual([outcome, state], ["PARTIAL", "VERIFICATION_PENDING"]);
    await w.refuses(/"b.txt" is unresolved/, "accept");
    await w.click("Drop it");
    assert.equal((await w.act("approve")).outcome, "PASS");
  });

  const needsCc = { checks: [{ command: node("process.exit(+!/cc/.test(fs.readFileSync('f.txt')))") }] };
  for (const files of [
    [editOf("f.txt"), copying],
    [copying, editOf("f.txt")],
  ]) {
    it(`offers a generator again with Fix's draft of a file that it ran on, when ${files[0].path} is listed first`, async () => {
      const w = await rig.project();
      await w.agree(files, needsCc);
      await w.draft("b\n");
      await w.act("applyAll", { goal: "check" });
      rig.model.script(blame("f.txt"), proposal("cc\n"));
      await w.act("fix");
      await w.act("applyAll", { goal: "check" });
      assert.deepEqual([w.summary.outcome, w.read("lock.txt")], ["PASS", "cc\n"]);
    });
  }

  it("keeps a generated file when a file planned after it is written, but not when one is added", async () => {
    const w = await rig.project({ files: { "f.txt": "a\n", "g.txt": "a\n" } });
    await w.agree([copying, editOf("g.txt")], passing);
    await w.act("authorize", { route: "session" });
    await w.act("apply", { goal: "keep" });
    await w.writeAndKeep("b\n");
    assert.deepEqual(w.statuses, ["kept", "kept"]);
    await w.act("addFiles", { paths: ["f.txt"] });
    await w.act("approve");
    await w.writeAndKeep("b\n");
    assert.deepEqual(w.statuses, ["todo", "kept", "kept"]);
    await w.act("skip", { path: "lock.txt" });
    assert.equal((await w.act("runChecks")).outcome, "PARTIAL");
  });

  it("reopens a deleted file that an amendment wants after all", async () => {
    const w = await rig.project();
    await w.agree([{ path: "f.txt", action: "delete", change: "" }], passing);
    await w.act("draftAll");
    await w.act("applyAll");
    rig.model.script(submission([{ path: "f.txt", action: "create", change: "" }], passing));
    await w.act("reply", { text: "Keep it" });
    await w.act("approve");
    assert.deepEqual(w.statuses, ["todo"]);
  });

  it("drafts a file that needed no change once its instruction is amended", async () => {
    const w = await rig.project();
    await w.agree([editOf("f.txt")]);
    rig.model.script(blame());
    await w.act("draftAll");
    await w.act("editContract", { text: contractText(w.task.revisions[0]).replace("Change it", "Change more") });
    await w.act("approve");
    await w.draft("b\n");
    assert.deepEqual(w.statuses, ["proposed"]);
  });

  it("fails a generator that removes its own file, and Undo brings that back", async () => {
    const w = await rig.project({ files: { "lock.txt": "old\n" } });
    await w.agree([generated(node("fs.rmSync('lock.txt')"))], passing);
    await w.act("draftAll");
    const { notice } = await w.act("applyAll", { goal: "check" });
    assert.deepEqual([notice, w.statuses], ["The command did not make lock.txt.", ["written"]]);
    assert.equal((await w.act("keep", { goal: "check" })).outcome, "PARTIAL");
    await w.act("undo", { path: "lock.txt" });
    assert.equal(w.read("lock.txt"), "old\n");
  });

  it("shows and runs the amended command of a kept generated file", async () => {
    const w = await rig.project();
    await w.agree([copying]);
    await w.act("draftAll");
    await w.act("applyAll");
    rig.model.script(submission([generated(node("fs.writeFileSync('lock.txt','new')"))]));
    await w.act("reply", { text: "Use another command" });
    assert.match(JSON.stringify(w.screen.sections.find(({ title }) => title === "Amendment")), /writeFileSync/);
    await w.act("approve", { goal: "draftAll" });
    await w.act("applyAll");
    assert.equal(w.read("lock.txt"), "new");
  });

  for (const path of ["dist/index.js", "main.js"]) {
    it(`sends back the deletion of ${path}, which is not there, and deletes no file like it`, async () => {
      const w = await rig.project({ files: { "index.js": "", "src/main.js": "" } });
      rig.model.respond(submission([{ path, action: "delete", change: "" }]));
      const { files } = await w.act("new", { request: "Go" });
      assert.match(rig.model.requests[1].toolResults[0], /does not exist|no such file/);
      assert.ok(files.every((file) => file.path === path));
    });
  }

  it("says which paths it has corrected", async () => {
    const w = await rig.project({ files: { "index.js": "", "src/main.js": "", "a.js": "" } });
    rig.model.script(submission(["path/to/index.js", "main.js", "/a.js"].map((path) => editOf(path))));
    await w.act("new", { request: "Go" });
    assert.deepEqual(w.screen.next.warnings, [
      "The path `path/to/index.js` was corrected to `index.js`.",
      "The path `main.js` was corrected to `src/main.js`.",
    ]);
  });

  it("keeps a failure when Fix blames a file outside the contract, until that file changes", async () => {
    const w = await rig.project({ files: { "f.txt": "a\n", "g.txt": "a\n" }, git: true });
    await w.agree([editOf("f.txt")], { checks: [{ command: node("console.log('wrong'+'-sum');process.exit(1)") }] });
    await w.draft("b\n");
    await w.act("applyAll", { goal: "check" });
    rig.model.script(blame("g.txt"));
    await w.act("fix");
    await w.save({});
    assert.deepEqual([w.summary.state, w.checks], ["PROPOSED", ["failed"]]);
    await w.save({ "g.txt": "mine\n" });
    assert.deepEqual(w.checks, ["stale"]);
    await w.save({ "g.txt": "a\n" });
    await w.act("approve");
    await w.draft("b\n");
    assert.match(rig.model.requests.at(-1).system, /wrong-sum/);
    assert.equal((await w.act("applyAll")).checks[0].status, "stale");
  });

  for (const [ending, fields] of [["accept", { message: "Change it" }], ["accept"], ["abandon"]]) {
    it(`shows a task as it ended after later work on its lines: ${ending} ${fields ? "and commit" : ""}`, async () => {
      const w = await rig.project({ git: true });
      await w.agree([editOf("f.txt")], passing);
      await w.draft("b\n");
      await w.act("applyAll", { goal: "check" });
      const ended = await w.act(ending, fields);
      await w.save({ "f.txt": "later\n", "other.txt": "x" });
      await w.git("commit", "-qam", "Later work");
      const later = await w.restart();
      assert.deepEqual([later.summary.checks, later.summary.outcome], [ended.checks, ended.outcome]);
      assert.doesNotMatch(JSON.stringify(later.screen.sections), /is gone|stale|edited since/);
    });
  }
});
