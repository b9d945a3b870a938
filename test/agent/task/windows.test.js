import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { append } from "../../../src/store/journal.ts";
import { pastTasks, storeFor } from "../../../src/store/tasks.ts";
import { until } from "../../support/agent.js";
import { makeProject } from "../../support/target.js";
import { contract, useRig } from "../../support/task-rig.js";

describe("task: windows, folders and damaged journals", () => {
  const rig = useRig();
  const session = { route: "session" };

  it("has one writer at a time, while the other window says so and follows", async () => {
    const a = await rig.approved();
    await a.propose("b\n");
    const b = await a.another();
    assert.match(b.summary.notice, /Another window/);
    const { id } = a.task;
    for (const type of ["apply", "abandon", "importContract"]) {
      assert.equal((await b.refuses(/Another window/, type, { text: contract() })).remedy, "takeOver");
    }
    await b.refuses(/Another window/, "delete", { root: a.root, id });
    await a.act("apply");
    await b.controller.look();
    assert.deepEqual(b.statuses, ["written"]);
    await a.controller.dispose();
    assert.equal((await b.act("keep")).notice, undefined);
  });

  it("lets a window take over, which ends the other's session and its right to write", async () => {
    const a = await rig.approved();
    rig.model.script({ hang: true });
    await a.begin("authorize", session);
    await until(() => rig.model.requests.length);
    const b = await a.another();
    assert.equal(await b.controller.dispatch({ type: "takeOver" }, b.controller.seen), undefined);
    await b.propose("b\n");
    await a.refuses(/Another window/, "apply");
    await rig.model.requests[0].closed;
    await b.act("apply");
    assert.deepEqual([b.read(), b.task.changes.length], ["b\n", 1]);
  });

  it("keeps a line that the old writer finished after the take-over", async () => {
    const a = await rig.approved({ modify: ["f.txt", "g.txt"] });
    const b = await a.another();
    await b.act("takeOver");
    await append(a.controller.open.journal, [{ type: "skipped", path: "f.txt" }]);
    await b.act("skip", { path: "g.txt" });
    assert.deepEqual((await b.restart()).statuses, ["skipped", "skipped"]);
  });

  it("settles both an undo that was cut short and another file's change at one start", async () => {
    const first = await rig.approved({ modify: ["f.txt", "g.txt"] });
    await first.write("b\n");
    await first.propose("g\n");
    const { journal, task } = first.controller.open;
    await first.controller.dispose();
    const [{ before, after }] = task.changes;
    await append(journal, [{ type: "undoing", undos: [{ path: "f.txt", from: after, to: before, writes: 1 }] }]);
    for (const path of ["f.txt", "g.txt"]) writeFileSync(first.at(path), "a\n");
    assert.deepEqual((await first.another()).statuses, ["todo", "changed"]);
  });

  it("frees the folder once a task is finished, even after a refused click", async () => {
    const a = await rig.approved();
    const b = await a.another();
    await a.act("abandon");
    await a.refuses(/abandoned/, "approve");
    await b.approve();
    await a.controller.look();
    assert.equal(a.task.id, b.task.id);
  });

  it("changes only the chosen folder of two, and comes back to it", async () => {
    const roots = [1, 2].map(() => makeProject({ "f.txt": "a\n" }, { git: false }));
    let w = await rig.open({ roots });
    const text = contract();
    await w.refuses(/Several folders/, "importContract", { text });
    await w.refuses(/not open in this window/, "importContract", { text, folder: makeProject({}, { git: false }) });
    await w.act("importContract", { text, folder: roots[0] });
    await w.act("importContract", { text, folder: roots[1] });
    await w.act("approve");
    await w.propose("b\n");
    w = await w.restart();
    await w.act("apply");
    assert.deepEqual([w.read(), readFileSync(`${roots[1]}/f.txt`, "utf8")], ["a\n", "b\n"]);

    const alone = await w.another({ roots: [roots[0]] });
    await alone.act("approve");
    const { id } = w.task;
    await w.controller.dispose();
    await alone.refuses(/^Open .* to go back/, "reopen", { root: roots[1], id });
  });

  it("says so when no folder is open", async () => {
    const w = await rig.open({ roots: [] });
    assert.equal((await w.refuses(/No folder is open/, "new", { request: "Go" })).remedy, "openFolder");
  });

  for (const [name, tail] of [
    ["cut short", '{"at":"2030-01-01T00:00:00.000Z","events":[{"type":"aband'],
    ["zeroed by a power cut", `${"\0".repeat(600)}"}]}\n`],
  ]) {
    it(`loads the lines before a last one that is ${name}, and goes on`, async () => {
      const first = await rig.approved();
      await first.propose("b\n");
      const { file } = first.controller.open.journal;
      await first.controller.dispose();
      appendFileSync(file, tail);
      const w = await first.another();
      await w.act("apply");
      assert.deepEqual([(await w.restart()).statuses, w.read()], [["written"], "b\n"]);
    });
  }

  for (const [name, spoil, reason] of [
    ["corrupt in the middle", (text) => text.replace('"contractRevised"', '"contr'), /damaged at line 2/],
    ["of a newer version", (text) => text.replace(/"format":\d+/, '"format":99'), /needs a newer version/],
    ["empty", () => "", /damaged at line 1/],
  ]) {
    it(`leaves a journal that is ${name} untouched, explains it, and starts new tasks`, async () => {
      const first = await rig.approved();
      const { file, task } = first.controller.open.journal;
      await first.controller.dispose();
      const spoiled = spoil(readFileSync(file, "utf8"));
      writeFileSync(file, spoiled);
      const w = await first.another();
      await w.controller.look();
      assert.equal(w.summary, undefined);
      assert.match(w.controller.notice.text, reason);
      await w.approve();
      await w.refuses(reason, "reopen", { root: w.root, id: task.id });
      await w.write("b\n");
      const statuses = (await pastTasks(storeFor(w.storage, w.root))).map(({ status }) => status);
      assert.deepEqual([statuses, readFileSync(file, "utf8")], [["unfinished", "unreadable"], spoiled]);
    });
  }
});
