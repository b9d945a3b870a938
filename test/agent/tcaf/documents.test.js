import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { screenOf } from "../../support/screen.js";
import { call, contract, useRig } from "../../support/task-rig.js";

describe("TCAF's documents and the manual route, on screen", () => {
  const rig = useRig();
  const session = { route: "session" };
  const split = (...steps) =>
    `DECOMPOSITION REQUIRED — too broad\n\nProposed steps:\n${steps.map((step) => `- ${step}`).join("\n")}`;
  const text = (w, title) =>
    w.screen
      .section(title)
      .paragraphs.map((paragraph) => paragraph.text)
      .join("\n");

  it("shows a blocker's options, and carries the answer into every step, however deeply split", async () => {
    const w = await rig.project();
    const blocked = "BLOCKED — which store?\n\nNeeded decision:\n- Choose a store\n\nOptions:\n- A: files\n- B: SQLite";
    rig.model.script(blocked, split("Store", "Screen"), split("Schema", "Queries"));
    rig.model.respond(contract());
    await w.act("new", { request: "Add accounts" });
    assert.match(text(w, "Reply"), /A: files\n- B: SQLite/);
    await w.click("Answer", "B");
    await w.click("Start step 1");
    await w.click("Start step 1");
    assert.deepEqual(w.task.backlog.steps, ["Queries", "Screen"]);
    await w.act("pickStep", { index: 1, ...session });
    assert.match(w.task.request, /^Screen\n\n[^\n]*: Add accounts\n/);
    for (const { prompt } of rig.model.requests.slice(2))
      assert.equal(prompt.match(/B: SQLite\nThe developer said: B$/gm).length, 1);
  });

  it("tells the model that its amendment was rejected, and why", async () => {
    const w = await rig.approved();
    rig.model.script(
      call("request_changes", { reason: "It belongs elsewhere", files: [{ path: "g.txt", change: "Add it" }] }),
    );
    await w.act("authorize", session);
    await w.click("Reject", "Keep it in one file");
    await w.propose("b\n");
    assert.match(rig.model.requests[1].system, /rejected this amendment.*added g\.txt.*Keep it in one file/s);
  });

  for (const form of [
    "Requested change: In `f.txt`, also add a footer.",
    "Requested change: Also add a footer.\nContract fields changed:\n- Modify: `f.txt` — add a footer",
    "Requested change: Also add a footer to f.txt.\nModify: `f.txt`",
  ]) {
    it(`writes a kept file again for an amendment that asks for more in it: ${JSON.stringify(form)}`, async () => {
      const w = await rig.approved({ checks: ["`exit 0`"] });
      await w.writeAndKeep("b\n");
      await w.act("runChecks");
      rig.model.script(`AMENDMENT REQUIRED — a footer\n\n${form}`);
      await w.act("reply", { text: "Add a footer too" });
      assert.deepEqual([(await w.act("approve")).outcome, w.statuses], [undefined, ["todo"]]);
    });
  }

  it("shows the text of an amendment or a review that has no form", async () => {
    const w = await rig.approved();
    rig.model.script("AMENDMENT REQUIRED — the parser has to change as well, somehow.");
    await w.act("authorize", session);
    assert.match(text(w, "Amendment"), /parser has to change/);
    await w.click("Reject");
    await w.writeAndKeep("b\n");
    rig.model.script("It looks fine to me.");
    await w.act("validate", session);
    assert.equal(text(w, "Second opinion"), "It looks fine to me.");
  });

  it("uses the chosen envelope for a pasted contract", async () => {
    const w = await rig.project({ runner: ["tcaf"] });
    for (const [choice, expected] of [
      [{ builtIn: true }, "built-in task"],
      [{ builtIn: false, operation: "adopt" }, "runner adopt"],
    ]) {
      await w.act("importContract", { text: contract(), ...choice });
      assert.equal(`${w.task.source} ${w.task.operation}`, expected);
    }
  });

  it("says why run_commands is not offered, and which folder the task is in", async () => {
    const screen = screenOf(await rig.approved({ checks: ["`exit 0`"] }), { mayRunCommands: true, folder: "api" });
    assert.match(screen.section("Checks").note, /not offered run_commands.*AGENT_RUN/);
    assert.equal(screen.asides[0], "in api");
  });

  const files = { "f.txt": "a\n", "g.txt": "g\n", ".gitignore": ".env\n", ".env": "A=1\n" };
  async function copied(modify) {
    const w = await rig.approved({ files, git: true, modify });
    await w.act("copyNextStep");
    return w;
  }

  it("reviews a later file that Cline changed early against its earlier content", async () => {
    const w = await copied(["f.txt", "g.txt"]);
    await w.save({ "f.txt": "b\n", "g.txt": "early\n" });
    await w.act("copyNextStep");
    assert.deepEqual(w.statuses, ["kept", "changed"]);
    await w.refuses(/Nothing is undone yet/, "undo");
    await w.click("Undo anyway");
    assert.equal(w.read("g.txt"), "g\n");
  });

  it("flags an ignored file, and a kept one, until they are dismissed or change again", async () => {
    const w = await copied(["f.txt", "g.txt"]);
    const flagged = () => w.screen.section("Changed outside the contract")?.rows.map(({ label }) => label);
    await w.save({ "f.txt": "b\n", ".env": "A=2\n" });
    await w.act("copyNextStep");
    await w.save({ "f.txt": "b\nagain\n" });
    assert.deepEqual(flagged(), [".env", "f.txt"]);
    await w.click("Dismiss");
    assert.equal(flagged(), undefined);
    await w.save({ ".env": "A=3\n" });
    assert.deepEqual(flagged(), [".env"]);
  });

  it("does not take the empty file that Cline makes before it asks for the write", async () => {
    const w = await copied(["new.txt"]);
    await w.save({ "new.txt": "" });
    assert.deepEqual([w.statuses, w.screen.next.title], [["running"], "`new.txt` is empty so far"]);
    rmSync(w.at("new.txt"));
    await w.save({ "new.txt": "text\n" });
    await w.click("Undo");
    assert.equal(w.read("new.txt"), null);
    await w.act("copyNextStep");
    await w.save({ "new.txt": "" });
    assert.deepEqual((await w.click("Review it as it is")).files[0].status, "changed");
  });
});
