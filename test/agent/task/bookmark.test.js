import assert from "node:assert/strict";
import { appendFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { readBookmark } from "../../../src/store/bookmark.ts";
import { append } from "../../../src/store/journal.ts";
import { bookmarkFile, storeFor } from "../../../src/store/places.ts";
import { setCurrent } from "../../../src/store/tasks.ts";
import { until } from "../../support/agent.js";
import { putFiles } from "../../support/target.js";
import { useRig } from "../../support/task-rig.js";

describe("task: the bookmark that a closing window leaves", () => {
  const rig = useRig();
  const shelfOf = (w) => storeFor(w.storage, w.root);

  async function leftBy(w) {
    await w.controller.dispose();
    return readBookmark(shelfOf(w));
  }

  it("says what restoring gives, at each stage", async () => {
    let w = await rig.approved({ checks: ["`exit 0`"] });
    const stages = [
      () => w.propose("b\n"),
      ...["apply", "keep", "runChecks", "accept"].map((type) => () => w.act(type)),
    ];
    for (const stage of stages) {
      await stage();
      const { id, summary, finished } = (await leftBy(w)) ?? {};
      w = await w.another();
      if (w.summary.state === "VERIFIED") assert.equal(id, undefined, "any file may change under a result");
      else assert.deepEqual([id, summary, finished], [w.task.id, w.summary, w.summary.state === "ACCEPTED"]);
    }
  });

  it("takes in an edit that the window had not seen", async () => {
    const w = await rig.approved();
    await w.write("b\n");
    putFiles(w.root, { "f.txt": "mine\n" });
    assert.equal((await leftBy(w)).summary.files[0].status, "changed");
  });

  for (const [name, change] of [
    ["a file changes", (w) => appendFileSync(w.at(), "mine")],
    ["a file is deleted", (w) => rmSync(w.at())],
    ["a new file appears", (w) => putFiles(w.root, { "new/g.txt": "" })],
    ["the journal grows", (_, journal) => append(journal, [{ type: "skipped", path: "f.txt" }])],
    ["another task becomes current", (w) => setCurrent(shelfOf(w), "other")],
    ["another window takes the folder", (w) => w.another()],
    ["it is damaged", (w) => writeFileSync(bookmarkFile(shelfOf(w)), "{")],
  ]) {
    it(`is void once ${name}`, async () => {
      const w = await rig.approved({ modify: ["f.txt", "new/g.txt"] });
      const { journal } = w.controller.open;
      assert.ok(await leftBy(w));
      await change(w, journal);
      assert.equal(readBookmark(shelfOf(w)), undefined);
    });
  }

  async function hanging(w) {
    rig.model.script({ hang: true });
    await w.begin("authorize", { route: "session" });
    await until(() => w.task.steps.at(-1).prompt && w.task.survey);
  }
  for (const [name, prepare] of [
    ["during a session", hanging],
    ["with a change to settle", (w) => w.propose("b\n").then(() => putFiles(w.root, { "f.txt": "mine\n" }))],
    ["while another window has the folder", async (w) => (await w.another()).act("takeOver")],
    [
      "with a journal that has moved on",
      (w) => append(w.controller.open.journal, [{ type: "skipped", path: "f.txt" }]),
    ],
    ["for a task that is no longer current", (w) => setCurrent(shelfOf(w), "other")],
  ]) {
    it(`is not left ${name}`, async () => {
      const w = await rig.approved();
      await prepare(w);
      assert.equal(await leftBy(w), undefined);
    });
  }

  it("is deleted with the task, since it names its files", async () => {
    const w = await (await rig.approved()).restart();
    assert.ok(existsSync(bookmarkFile(shelfOf(w))));
    await w.act("delete", { root: w.root, id: w.task.id });
    assert.equal(existsSync(bookmarkFile(shelfOf(w))), false);
  });
});
