import assert from "node:assert/strict";
import { until } from "../../support/agent.js";
import { contract, useRig } from "../../support/task-rig.js";
import { amendmentAdding } from "../../unit/tcaf/fixtures.js";

describe("an amendment", () => {
  const rig = useRig();
  const files = { "f.txt": "a\n", "g.txt": "b\n", "h.txt": "c\n" };
  const listed = (window) => window.summary.files.map(({ path, status }) => `${path} ${status}`);

  async function halfDone() {
    const window = await rig.approved({ files, modify: ["f.txt", "g.txt"] });
    await window.writeAndKeep("A\n");
    return window;
  }

  async function askedForByModel() {
    const window = await halfDone();
    rig.model.script(amendmentAdding("h.txt"));
    await window.act("authorize", { route: "session" });
    return window;
  }

  it("from the model holds everything up until it is approved", async () => {
    const window = await askedForByModel();
    assert.deepEqual([window.summary.state, listed(window)], ["PROPOSED", ["f.txt kept", "g.txt todo", "h.txt todo"]]);
    for (const [type, fields] of [["authorize", { route: "session" }], ["copyNextStep"], ["runChecks"], ["accept"]]) {
      await window.refuses(/Approve or reject the amendment/, type, fields);
    }
    await window.act("approve");
    await window.writeAndKeep("C\n", { path: "h.txt" });
    assert.match(rig.model.requests.at(-1).system, /Approved contract[\s\S]*keep the two files in step/);
    assert.deepEqual([window.read("f.txt"), window.read("h.txt")], ["A\n", "C\n"]);
  });

  it("that deletes a kept file shows that, and opens the file again", async () => {
    const window = await halfDone();
    rig.model.script("AMENDMENT REQUIRED — It can go.\nContract fields changed:\n- Delete: `f.txt`");
    await window.act("reply", { text: "Drop it" });
    const { next, section } = window.screen;
    assert.deepEqual([next.warnings, section("Files").rows[0].status], [["It now deletes `f.txt`."], "to delete"]);
    await window.act("approve");
    await window.act("authorize", { route: "session" });
    await window.act("apply");
    assert.equal(window.read("f.txt"), null);
  });

  it("that is rejected leaves the earlier contract in force", async () => {
    const window = await askedForByModel();
    const { state } = await window.act("rejectContract");
    assert.deepEqual([state, listed(window)], ["APPROVED", ["f.txt kept", "g.txt todo"]]);
    await window.refuses(/not in the approved contract/, "authorize", { route: "session", path: "h.txt" });
  });

  it("does not bring back a file that the developer unticked", async () => {
    const window = await rig.project({ files });
    await window.act("importContract", { text: contract({ modify: ["f.txt", "g.txt"] }) });
    await window.act("tick", { path: "g.txt", ticked: false });
    await window.act("approve");
    rig.model.script(amendmentAdding("h.txt"));
    await window.act("reply", { text: "h.txt too" });
    assert.deepEqual(listed(window), ["f.txt todo", "h.txt todo"]);
  });

  it("cannot reach a secret or a path outside", async () => {
    const window = await rig.approved();
    rig.model.script(amendmentAdding(".env`, `../x.txt"));
    const { unresolved } = await window.act("reply", { text: "More" });
    assert.deepEqual([listed(window), unresolved.length], [["f.txt todo"], 2]);
  });

  const byDeveloper = {
    "adding a file": ["addFiles", { paths: ["h.txt"] }],
    "unticking a file": ["tick", { path: "f.txt", ticked: false }],
    "editing a word": ["editContract", { text: contract({ modify: ["f.txt", "g.txt"] }).replace("T-1", "T-2") }],
  };
  for (const [how, intent] of Object.entries(byDeveloper)) {
    it(`by ${how} cancels the approval, and kept work and the waiting proposal stay`, async () => {
      const window = await halfDone();
      await window.propose("B\n");
      assert.equal((await window.act(...intent)).state, "PROPOSED");
      await window.refuses(/Approve or reject the amendment first/, "apply");
      await window.act("approve");
      assert.ok(listed(window).includes("g.txt proposed"));
      assert.deepEqual([window.read("f.txt"), window.read("g.txt")], ["A\n", "b\n"]);
      assert.ok(listed(window).includes("f.txt kept"));
    });
  }

  it("ends a session that is still writing", async () => {
    const window = await rig.approved({ files });
    rig.model.script({ hang: true });
    await window.begin("authorize", { route: "session" });
    await until(() => rig.model.requests.length === 1);
    const { state } = await window.act("addFiles", { paths: ["h.txt"] });
    await rig.model.requests[0].closed;
    assert.deepEqual([state, listed(window)], ["PROPOSED", ["f.txt todo", "h.txt todo"]]);
  });

  it("that the developer asks the model for suspends the waiting proposal", async () => {
    const window = await halfDone();
    await window.propose("B\n");
    rig.model.script(amendmentAdding("h.txt"));
    await window.act("reply", { text: "h.txt too" });
    assert.deepEqual(listed(window), ["f.txt kept", "g.txt proposed", "h.txt todo"]);
    await window.refuses(/Approve or reject the amendment first/, "apply");
  });

  it("with no contract to amend grants nothing", async () => {
    const window = await rig.project({ files });
    rig.model.script(amendmentAdding("h.txt"));
    const { state } = await window.act("new", { request: "Fix it" });
    assert.deepEqual([state, listed(window), window.task.reply.kind], ["DRAFTING", [], "answer"]);
  });
});
