import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { currentFile, pastTasks, storeFor } from "../../../src/store/tasks.ts";
import { until } from "../../support/agent.js";
import { makeProject } from "../../support/target.js";
import { call, contract, useRig } from "../../support/task-rig.js";

describe("task: faults stay small", () => {
  const rig = useRig();

  async function running(options) {
    const w = await rig.approved(options);
    rig.model.script({ hang: true });
    await w.begin("authorize", { route: "session" });
    await until(() => w.task.steps[0].prompt && w.task.survey);
    return w;
  }
  async function leave(w) {
    const { journal, task } = w.controller.open;
    const directory = dirname(journal.file);
    assert.equal((await w.act("abandon")).state, "ABANDONED");
    await w.act("delete", { root: w.root, id: task.id });
    assert.ok(!existsSync(directory));
  }

  /** Runs `job` while this process can make no file any longer, as on a full disk. */
  async function withoutRoom(context, job) {
    if (process.platform !== "linux") context.skip();
    const limit = (size) => execFileSync("prlimit", [`--pid=${process.pid}`, `--fsize=${size}:`]);
    const ignore = () => {};
    process.on("SIGXFSZ", ignore);
    limit(0);
    await job().finally(() => {
      limit("unlimited");
      process.off("SIGXFSZ", ignore);
    });
  }

  it("stops, abandons and deletes with full storage, and names the cause", async function () {
    const w = await running();
    await withoutRoom(this, async () => {
      const { busy, notice } = await w.act("stop");
      assert.deepEqual([busy, w.statuses], [false, ["todo"]]);
      assert.match(notice, /^Stopped.*journal could not be written/s);
      await w.refuses(/could not be written/, "authorize", { route: "session" });
      await leave(w);
    });
  });

  it("stores what happened meanwhile once there is room again", async function () {
    const w = await running();
    await withoutRoom(this, () => w.act("stop"));
    await w.controller.look();
    assert.doesNotMatch(w.summary.notice, /could not be written/);
    assert.equal((await w.restart()).task.steps[0].end, "stopped");
  });

  it("settles a step, and can be left, when its stored content is missing", async () => {
    const w = await running();
    rmSync(w.controller.open.contents.folder, { recursive: true });
    await w.save({ "f.txt": "mine\n" });
    assert.deepEqual([w.summary.busy, w.statuses], [false, ["changed"]]);
    await leave(w);
    assert.equal(w.read(), "mine\n");
  });

  for (const damage of ["\0\0../?", "no-such-task"]) {
    it(`says in plain words that the current task cannot be found: ${JSON.stringify(damage)}`, async () => {
      const first = await rig.approved();
      const store = storeFor(first.storage, first.root);
      writeFileSync(currentFile(store), damage);
      const w = await first.restart();
      assert.match(w.controller.notice.text, /^[\w ,.:]+[Ss]tart a new one\.$/);
      await w.act("reopen", { root: w.root, id: (await pastTasks(store))[0].id });
      assert.equal(w.summary.state, "APPROVED");
    });
  }

  it("refuses any text that is past its limit, and stores none of it", async () => {
    const w = await rig.approved();
    const { length } = w.controller.open.journal;
    const text = "x".repeat(1_900_000);
    for (const [type, fields] of Object.entries({
      reply: { text },
      reject: { reason: text },
      accept: { reason: text },
      commit: { message: text },
      editCheck: { index: 0, command: text },
    }))
      await w.refuses(/A typed text can be at most 128 KB/, type, fields);
    for (const type of ["importContract", "editContract", "pasteReply"])
      await w.refuses(/at most 512 KB/, type, { text });
    assert.equal(w.controller.open.journal.length, length);
    rig.model.script(contract() + text);
    assert.match((await w.act("new", { request: "Go" })).notice, /A contract can be at most 512 KB/);
  });

  it("ends a call whose arguments stream without end", async () => {
    const w = await rig.approved();
    rig.model.script(call("propose_write", ['{"content":"', ...Array(200).fill("x".repeat(100_000)), '"}']));
    assert.match((await w.act("authorize", { route: "session" })).notice, /reply passed the limit/);
    assert.equal(rig.model.requests.length, 1);
  });

  it("stores no more for a late file of a long contract than for an early one", async () => {
    const modify = Array.from({ length: 40 }, (_, at) => `file-${at + 10}.txt`);
    const w = await rig.open({ roots: [makeProject(Object.fromEntries(modify.map((path) => [path, "a\n"])))] });
    await w.approve({ modify });
    const blobs = w.controller.open.contents.folder;
    const stored = () => readdirSync(blobs).reduce((sum, name) => sum + statSync(join(blobs, name)).size, 0);
    const sizes = [];
    for (const _ of modify.slice(0, 30)) {
      const before = stored();
      await w.writeAndKeep("b\n");
      sizes.push(stored() - before);
    }
    assert.equal(sizes[29], sizes[14]);
  });
});
