import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { until } from "../../support/agent.js";
import { makeProject, nodeCodec, putFiles } from "../../support/target.js";
import { blame, editOf, proposal, submission, tree, useRig } from "../../support/task-rig.js";

describe("task: where a repair meets the developer", () => {
  const rig = useRig();
  const checks = [{ command: `node -e "process.exit(+fs.readFileSync('f.txt').includes('bad'))"` }];
  const lastSent = () => rig.model.requests.at(-1).system;

  async function drafted(text = "bad\n", options) {
    const w = await rig.project({ rehearsal: { mode: "copy" }, ...options });
    await w.agree([editOf("f.txt")], { checks });
    await w.draft(text);
    rig.model.reset();
    return w;
  }

  it("ends every job and keeps the repair, when a draft is given a character that its file cannot hold", async () => {
    const w = await drafted("bad é\n", {
      files: { "f.txt": Buffer.from("é\n", "latin1") },
      target: { codec: nodeCodec("windows1252") },
    });
    rig.model.script(blame("f.txt"), () => {
      w.editor.proposal = { [w.drafts[0].step]: "→\n" };
      return proposal("good é\n");
    });
    assert.equal((await w.act("rehearse")).rehearsal.status, "passed");
    assert.deepEqual(w.task.jobs, []);
  });

  for (const [how, ask] of [
    ["on the file", (w) => w.act("authorize", { route: "session", path: "f.txt", feedback: "Use capitals" })],
    [
      "in a message",
      async (w) => {
        rig.model.script(submission([editOf("f.txt", "Use capitals")], { checks }));
        await w.act("reply", { text: "Capitals, please", plan: true });
        await w.act("approve", { goal: "draftAll" });
      },
    ],
  ]) {
    it(`tells a session the developer's words ${how}, and not a stopped repair`, async () => {
      const w = await drafted();
      rig.model.script(blame("f.txt"), { hang: true });
      await w.begin("rehearse");
      await until(() => rig.model.requests.length === 2);
      await w.act("stop");
      rig.model.respond(proposal("GOOD\n"));
      await ask(w);
      assert.match(lastSent(), /Use capitals/);
      assert.doesNotMatch(lastSent(), /Mend f\.txt|off by one/);
      assert.equal(w.drafts[0].by, "model");
    });
  }

  it("tells the model a check's command as the developer changed it", async () => {
    const w = await drafted();
    await w.act("editCheck", { index: 0, command: "node other.js" });
    rig.model.script("CLARIFICATION — Yes.");
    await w.act("reply", { text: "Is that all?", plan: true });
    assert.match(lastSent(), /node other\.js/);
    assert.doesNotMatch(lastSent(), /process\.exit/);
  });

  for (const [what, text, edited, warnings] of [
    ["drops", "good\n", false, ["It drops or changes a line that you typed: mine"]],
    ["keeps", "good\nmine\n", true, []],
  ]) {
    it(`says so when a repair ${what} a hand edit`, async () => {
      const w = await drafted();
      await w.act("editProposal", { step: w.drafts[0].step, text: "bad\nmine\n" });
      rig.model.script(blame("f.txt"), proposal(text));
      await w.act("rehearse");
      const [{ proposal: made }] = w.drafts;
      assert.deepEqual([made.edited, made.warnings.filter((each) => each.includes("you typed"))], [edited, warnings]);
    });
  }

  it("undoes a file to its start, when its second write only mended a failed command", async () => {
    const files = { "f.txt": "a\n" };
    const w = await rig.project({ files });
    await w.agree([editOf("f.txt"), { path: "lock", action: "generate", change: "", ...checks[0] }]);
    await w.propose("bad\n");
    await w.act("apply", { goal: "writeNext" });
    await w.act("apply");
    rig.model.script(blame("f.txt"), proposal("good\n"));
    await w.act("fix");
    await w.act("apply", { goal: "keep" });
    assert.equal(w.read(), "good\n");
    await w.act("undo");
    assert.deepEqual(tree(w.root), files);
  });

  (process.platform === "win32" ? it.skip : it)(
    "goes on with a commit when an event arrives during its hook",
    async () => {
      const w = await rig.approved({ git: true });
      await w.writeAndKeep("b\n");
      await w.act("accept");
      const gate = makeProject({}, { git: false });
      putFiles(w.root, {
        ".git/hooks/pre-commit": `#!/bin/sh\ntouch ${gate}/in\nuntil [ -e ${gate}/go ]; do sleep 0.05; done\n`,
      });
      chmodSync(w.at(".git/hooks/pre-commit"), 0o755);
      await w.begin("commit");
      await until(() => "in" in tree(gate));
      await w.begin("dismissOutside", { marks: {} });
      assert.equal(w.summary.busy, true);
      putFiles(gate, { go: "" });
      assert.equal((await w.idle()).state, "COMMITTED");
    },
  );

  it("shows a writer only the drafts that it needs, with several sessions in one worker", async () => {
    const w = await rig.project({ files: { a: "", b: "", c: "" }, settings: { sessionsAtOnce: 4 } });
    await w.agree([
      { ...editOf("a"), needs: [] },
      { ...editOf("b"), needs: [] },
      { ...editOf("c"), needs: ["b"] },
    ]);
    rig.model.respond(async ({ marker }) => {
      await until(() => rig.model.requests.length > 1);
      return proposal(`Text of ${marker}\n`);
    });
    await w.act("draftAll");
    assert.deepEqual(lastSent().match(/Changed so far: \w+/g), ["Changed so far: b"]);
    assert.deepEqual(w.statuses, ["proposed", "proposed", "proposed"]);
  });
});
