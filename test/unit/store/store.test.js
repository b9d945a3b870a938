import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { acquireLock } from "../../../src/lock.ts";
import { contentsIn } from "../../../src/store/contents.ts";
import { append, readJournal } from "../../../src/store/journal.ts";
import { createTask, deleteTask, pastTasks, storeFor } from "../../../src/store/tasks.ts";
import { makeProject } from "../../support/target.js";

const scratch = () => makeProject({}, { git: false });
const started = { type: "started", request: "Add 文档", operation: "task", source: "built-in" };
const skipped = (path) => ({ type: "skipped", path });

describe("store", () => {
  let store, journal;
  beforeEach(async () => {
    store = storeFor(scratch(), "/project");
    journal = await createTask(store, [started]);
  });

  it("records all of a decision or none, wherever its line is cut, and appends cleanly after it", async () => {
    await append(journal, [skipped("文"), skipped("b")]);
    const whole = readFileSync(journal.file);
    for (let size = journal.length; size <= whole.length; size++) {
      writeFileSync(journal.file, whole.subarray(0, size));
      await append(await readJournal(journal.file), [skipped("c")]);
      const { task } = await readJournal(journal.file);
      assert.deepEqual([...task.files.keys()], size === whole.length ? ["文", "b", "c"] : ["c"]);
    }
  });

  it("never appends over lines that it has not read", async () => {
    await append(journal, [skipped("theirs")]);
    await assert.rejects(append(journal, [skipped("mine")]), /Another window/);
    assert.deepEqual([...(await readJournal(journal.file)).task.files.keys()], ["theirs"]);
  });

  it("lists a task as its journal has it now, whatever its card says", async () => {
    const statuses = async () => (await pastTasks(store)).map(({ title, status }) => `${title}: ${status}`);
    assert.deepEqual(await statuses(), ["Add 文档: unfinished"]);
    await append(journal, [{ type: "abandoned" }]);
    assert.deepEqual(await statuses(), ["Add 文档: abandoned"]);
    writeFileSync(join(dirname(journal.file), "card.json"), "{");
    assert.deepEqual(await statuses(), ["Add 文档: abandoned"]);
  });

  it("hides a key in the title of an earlier release's task, and in its card", async () => {
    const request = "Connect to postgres://app:Tr0ub4dor@db/app";
    const { file } = await createTask(store, [{ type: "started", request, operation: "task", source: "built-in" }]);
    const cardFile = join(dirname(file), "card.json");
    const old = { length: readFileSync(file).length, title: request, createdAt: "", status: "unfinished" };
    writeFileSync(cardFile, JSON.stringify(old));
    assert.ok((await pastTasks(store)).some(({ title }) => title === "Connect to postgres://app:[hidden]@db/app"));
    assert.doesNotMatch(readFileSync(cardFile, "utf8"), /Tr0ub/);
  });

  it("deletes nothing for an id that is a path", async () => {
    for (const id of ["", "..", "../tasks"]) await assert.rejects(async () => deleteTask(store, id));
    assert.equal((await pastTasks(store)).length, 1);
  });

  it("hands out no damaged or missing content, and mends it when it is stored again", async () => {
    const [directory, bytes] = [dirname(journal.file), Buffer.from("a\n")];
    const contents = contentsIn(directory);
    const hash = await contents.put(bytes);
    writeFileSync(join(directory, "blobs", hash), "b\n");
    await assert.rejects(contents.bytes(hash), /damaged/);
    await contents.put(bytes);
    assert.deepEqual(await contents.bytes(hash), bytes);
    rmSync(join(directory, "blobs", hash));
    await assert.rejects(contents.bytes(hash), /missing/);
    await assert.rejects(contents.bytes("../journal.jsonl"), /No content is stored/);
  });
});

describe("store: the lock", () => {
  it("goes to at most one of those who ask at once, and is free afterwards", async () => {
    const directory = scratch();
    for (let round = 0; round < 20; round++) {
      const won = (await Promise.all([1, 2, 3].map(() => acquireLock(directory)))).filter(Boolean);
      assert.ok(won.length <= 1);
      await won[0]?.release();
      assert.deepEqual(readdirSync(directory), []);
    }
  });

  it("is refused while it is held, and lost to a take-over", async () => {
    const directory = scratch();
    const first = await acquireLock(directory);
    assert.equal(await acquireLock(directory), undefined);
    const second = await acquireLock(directory, true);
    assert.equal(first.isHeld(), false);
    await first.release();
    assert.equal(second.isHeld(), true);
    await second.release();
  });

  it("clears the claim of a dead process, and a silent one whose process id is in use again", async () => {
    const directory = scratch();
    writeFileSync(join(directory, `${spawnSync(process.execPath, ["--version"]).pid}-dead`), "");
    writeFileSync(join(directory, `${process.pid}-silent`), "");
    utimesSync(join(directory, `${process.pid}-silent`), 0, Date.now() / 1000 - 61);
    await (await acquireLock(directory)).release();
    assert.deepEqual(readdirSync(directory), []);
  });
});
