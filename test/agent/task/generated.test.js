import assert from "node:assert/strict";
import { contractText } from "../../../src/tcaf/print.ts";
import { until } from "../../support/agent.js";
import { git } from "../../support/target.js";
import { editOf, submission, useRig } from "../../support/task-rig.js";

describe("task: generated files", () => {
  const rig = useRig();
  const session = { route: "session" };
  const generate = (path, command = "node make.cjs") => ({ path, action: "generate", change: "", command });
  const writes = (path, text) => `require("fs").writeFileSync(${JSON.stringify(path)}, ${JSON.stringify(text)});`;

  async function proposed(script, entries = [generate("lock.txt")]) {
    const w = await rig.project({ files: { "lock.txt": "old\n", "other.txt": "", "make.cjs": script }, git: true });
    await w.agree(entries);
    await w.act("authorize", session);
    return w;
  }

  it("proposes the command, runs it on Apply, lists what else it changed, and undoes the file", async () => {
    const w = await proposed(writes("lock.txt", "new\n") + writes("other.txt", "too"));
    assert.deepEqual(
      [w.screen.next.code, w.read("lock.txt"), rig.model.requests.length],
      ["$ node make.cjs", "old\n", 0],
    );
    await w.click("Run the command");
    assert.deepEqual([w.statuses, w.read("lock.txt")], [["written"], "new\n"]);
    assert.ok(w.screen.next.warnings.includes("The command also changed `other.txt`."));
    await w.act("undo");
    assert.equal(w.read("lock.txt"), "old\n");
  });

  it("updates a lock file with a real npm install after the drafts, and commits it", async function () {
    this.timeout(120_000);
    const manifest = (rest) => JSON.stringify({ name: "app", version: "1.0.0", ...rest });
    const files = {
      "package.json": manifest(),
      "pad/package.json": manifest({ name: "pad" }),
      ".gitignore": "node_modules\n",
    };
    const w = await rig.project({ files, git: true });
    const checks = [{ command: "npm ls pad" }];
    await w.agree([generate("package-lock.json", "npm install --offline --no-audit"), editOf("package.json")], {
      checks,
    });
    await w.draft(manifest({ dependencies: { pad: "file:pad" } }));
    assert.deepEqual([w.statuses, w.read("package-lock.json")], [["proposed", "proposed"], null]);
    assert.equal((await w.click("Apply and run the command and the checks")).outcome, "PASS");
    await w.act("accept", { message: "Add pad" });
    assert.match(git(w.root, "show", "HEAD:package-lock.json"), /node_modules\/pad/);
    assert.equal(git(w.root, "status", "--porcelain"), "");
  });

  it("runs a command once for all its files, each of which can be undone", async () => {
    const script = `require("fs").appendFileSync("lock.txt", "run\\n");${writes("b.snap", "b")}`;
    const w = await proposed(script, [generate("lock.txt"), generate("b.snap")]);
    await w.act("apply", { goal: "writeNext" });
    assert.deepEqual([w.statuses, w.read("lock.txt")], [["kept", "kept"], "old\nrun\n"]);
    await w.act("undo");
    assert.deepEqual([w.read("lock.txt"), w.read("b.snap")], ["old\n", null]);
  });

  it("runs no command over a file that an earlier command has changed", async () => {
    const w = await rig.project({ files: { "make.cjs": writes("a.txt", "a") + writes("b.txt", "early") } });
    await w.agree([generate("a.txt"), generate("b.txt", "node -p 1 > b.txt")]);
    await w.act("draftAll");
    assert.match((await w.act("applyAll")).notice, /b\.txt has changed since it was drafted/);
    assert.equal(w.read("b.txt"), "early");
  });

  it("sets CI for a check, and not for a generator", async () => {
    const { CI } = process.env;
    delete process.env.CI;
    try {
      const w = await rig.project({ files: {} });
      const noting = (path) => `node -p process.env.CI > ${path}`;
      await w.agree([generate("made.txt", noting("made.txt"))], { checks: [{ command: noting("checked.txt") }] });
      await w.act("draftAll");
      await w.act("applyAll", { goal: "check" });
      assert.deepEqual([w.read("made.txt").trim(), w.read("checked.txt").trim()], ["undefined", "true"]);
    } finally {
      Object.assign(process.env, CI && { CI });
    }
  });

  it("takes a file that the command leaves alone for up to date", async () => {
    const w = await proposed("");
    assert.deepEqual([(await w.act("apply")).state, w.statuses], ["IMPLEMENTED", ["kept"]]);
  });

  for (const [what, script, status] of [
    ["before it writes", "", "proposed"],
    ["after it writes", writes("lock.txt", "half"), "written"],
  ]) {
    it(`keeps nothing of a command that fails ${what}`, async () => {
      const w = await proposed(`${script}process.exit(1)`);
      assert.match((await w.act("apply", { goal: "writeNext" })).notice, /command failed/);
      assert.deepEqual(w.statuses, [status]);
    });
  }

  for (const how of ["stop", "restart"]) {
    it(`can undo what a command wrote before a ${how}`, async () => {
      let w = await proposed(`${writes("lock.txt", "half")}setTimeout(() => {}, 20_000)`);
      await w.begin("apply", { goal: "writeNext" });
      await until(() => w.read("lock.txt") === "half");
      await w.controller.look();
      assert.deepEqual(w.statuses, ["running"]);
      await w.refuses(/still running/, "abandon");
      if (how === "stop") await w.act("stop");
      else w = await w.restart();
      assert.deepEqual([w.statuses, w.summary.busy], [["written"], false]);
      await w.act("undo");
      assert.equal(w.read("lock.txt"), "old\n");
    });
  }

  it("keeps its command in the contract's text", async () => {
    const entry = { ...generate("lock.txt", "node make.cjs `a`, b && echo x.txt"), change: "Add pad" };
    const w = await proposed("", [entry]);
    await w.act("importContract", { text: contractText(w.task.revisions[0]) });
    assert.deepEqual(w.task.revisions[0].contract.files, [entry]);
  });

  for (const command of [undefined, "npm install\nrm -rf x", "npm \u202einstall"]) {
    it(`authorizes nothing for the command ${JSON.stringify(command)}`, async () => {
      const w = await rig.project();
      rig.model.respond(submission([{ ...generate("lock.txt"), command }]));
      const { files, unresolved } = await w.act("new", { request: "Go" });
      assert.deepEqual([files, unresolved], [[], ["lock.txt"]]);
    });
  }
});
