import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { listedPaths, namedChecks } from "../../../src/contract/revision.ts";
import { readJournal } from "../../../src/store/journal.ts";
import { fromFormat1 } from "../../../src/store/old-formats/format-1.ts";
import { pastTasks, setCurrent, storeFor, taskDirectory } from "../../../src/store/tasks.ts";
import { waitingDrafts } from "../../../src/task/drafts.ts";
import { recordOf } from "../../../src/task/record.ts";
import { openThreads, readState } from "../../../src/task/threads.ts";
import { printedFields } from "../../../src/tcaf/print.ts";
import { startController } from "../../support/headless.js";
import { makeProject } from "../../support/target.js";
import { tree } from "../../support/task-rig.js";

// Users hold tasks like these. Never regenerate one: a new format gets a fixture beside them.
const fixtureOf = (format) => fileURLToPath(new URL(`../../fixtures/stored/format-${format}`, import.meta.url));
const linesOf = (format) => readFileSync(join(fixtureOf(format), "journal.jsonl"), "utf8").split(/(?<=\n)/);
const eventsOf = (format) => linesOf(format).flatMap((line) => JSON.parse(line).events ?? []);

/** The fixture as the current task of a project that holds `files`, up to its line `last`. */
async function stored(format, files, last) {
  const [root, storage] = [files, {}].map((each) => makeProject(each, { git: false }));
  const store = storeFor(storage, root);
  const [header, ...lines] = linesOf(format);
  const { id, ...rest } = JSON.parse(header);
  const file = join(taskDirectory(store, id), "journal.jsonl");
  cpSync(fixtureOf(format), dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify({ id, ...rest, root })}\n${lines.slice(0, last).join("")}`);
  await setCurrent(store, id);
  return { root, storage, store, file };
}

const valuesIn = (value) => (value && typeof value === "object" ? Object.values(value).flatMap(valuesIn) : [value]);

/** Every value of the old events is in the new ones, apart from the few words that have changed. */
async function assertWhole(format) {
  const { converted } = await readJournal(join(fixtureOf(format), "journal.jsonl"));
  const kept = new Set(valuesIn(converted));
  const old = eventsOf(format).map(({ type, pace, isDraft, end, why, ...rest }) => rest);
  assert.deepEqual(
    valuesIn(format === 1 ? old.filter(({ revision }) => !revision) : old).filter((value) => !kept.has(value)),
    [],
  );
}

describe("store: a task with rehearsed drafts", () => {
  for (const format of ["4-rehearsed", 5]) {
    it(`opens whole in format ${format}, with its repair and its hand edit`, async () => {
      const { root, storage } = await stored(format, { "f.txt": "f\n", "g.txt": "g\n" });
      const { controller, act } = await startController({ roots: [root], storage });
      const { task } = controller.open;
      assert.deepEqual(controller.summary().rehearsal, { status: "passed", rounds: 1 });
      assert.deepEqual(
        waitingDrafts(task).map(({ by, parent }) => [by, task.drafts.find(({ id }) => id === parent).status]),
        [
          ["repair", "replaced"],
          ["hand", "replaced"],
        ],
      );
      await act("applyAll");
      await controller.dispose();
      assert.deepEqual(tree(root), { "f.txt": "right\n", "g.txt": "G by hand\n" });
    });
  }
});

describe("store: a task of format 5 that is under review", () => {
  it("opens whole, with its threads, its tick and its dropped hunk", async () => {
    const rest = "\n1\n2\n3\n4\nbottom\n";
    const { root, storage } = await stored("5-reviewed", { "f.txt": `top${rest}`, "g.txt": "g\n" });
    const { controller, act } = await startController({ roots: [root], storage });
    const { task } = controller.open;
    assert.deepEqual(
      openThreads(task).map(({ path, comments }) => [path, ...comments.map(({ by, text }) => `${by}: ${text}`)]),
      [
        ["g.txt", "developer: Twice", "model: Done."],
        ["f.txt", "review: Too short"],
        ["f.txt", "developer: Why?"],
      ],
    );
    assert.equal(readState(task, waitingDrafts(task)[1]), "changed");
    await act("applyAll");
    await controller.dispose();
    assert.deepEqual(tree(root), { "f.txt": `first${rest}`, "g.txt": "GG\n" });
  });
});

describe("store: a task of format 4", () => {
  it("is read with no field dropped", () => assertWhole(4));

  it("opens whole: its edited draft can be applied, and its moves undone", async () => {
    const { root, storage } = await stored(4, { a: "shim\n", "core/a": "A\n", c: "B\n" });
    const { controller, act } = await startController({ roots: [root], storage });
    assert.equal(
      controller
        .summary()
        .files.map(({ status }) => status)
        .join(),
      "kept,proposed,kept,kept",
    );
    await act("applyAll");
    assert.equal(tree(root).a, "by hand\nagain\n");
    await act("undoTask");
    await controller.dispose();
    assert.deepEqual(tree(root), { a: "A\n", b: "B\n", c: "C\n" });
  });
});

describe("store: a task of format 3", () => {
  it("is read with no field dropped", () => assertWhole(3));

  const [before, written] = [
    { "f.txt": "f\n", "old.txt": "old\n" },
    { "f.txt": "F\n", "lib/old.txt": "old\n" },
  ];
  for (const [what, last, files, statuses] of [
    ["drafts that wait", 18, before, "proposed,proposed,proposed,proposed"],
    ["a batch that was announced", 19, before, "proposed,proposed,proposed,proposed"],
    [
      "a batch that a crash ended halfway, which is finished",
      19,
      { ...before, "f.txt": "F\n" },
      "kept,kept,kept,proposed",
    ],
    ["a batch of which one file was recorded", 20, { ...before, "f.txt": "F\n" }, "kept,proposed,proposed,proposed"],
    ["a move of which one half was recorded", 21, { ...before, ...written }, "kept,kept,proposed,proposed"],
  ]) {
    it(`opens whole with ${what}`, async () => {
      const { root, storage } = await stored(3, files, last);
      const { controller, act } = await startController({ roots: [root], storage });
      assert.equal(
        controller
          .summary()
          .files.map(({ status }) => status)
          .join(),
        statuses,
      );
      await act("skip", { path: "lock.txt" });
      if (waitingDrafts(controller.open.task).length) await act("applyAll");
      assert.deepEqual(tree(root), { ...written, lib: null });
      await act("undoTask");
      await controller.dispose();
      assert.deepEqual(tree(root), before);
    });
  }

  it("opens whole: its draft can be applied, and its move and generated file undone", async () => {
    const { root, storage } = await stored(3, { "f.txt": "F\n", "lib/old.txt": "old\n", "lock.txt": "1\n" });
    const { controller, act } = await startController({ roots: [root], storage });
    assert.equal(
      controller
        .summary()
        .files.map(({ status }) => status)
        .join(),
      "proposed,kept,kept,kept",
    );
    assert.deepEqual(
      controller.open.task.attachments.map(({ name }) => name),
      ["f.txt", "log"],
    );
    await act("applyAll");
    assert.equal(readFileSync(join(root, "f.txt"), "utf8"), "Fixed\n");
    await act("undoTask");
    await controller.dispose();
    assert.deepEqual(readdirSync(root), ["f.txt", "old.txt"]);
  });
});

describe("store: a task of format 2", () => {
  it("is read with no field dropped", () => assertWhole(2));

  it("opens whole", async () => {
    const { root, storage } = await stored(2, { "f.txt": "A\n", "g.txt": "g\n" });
    const { controller } = await startController({ roots: [root], storage });
    const { state, files } = controller.summary();
    const { contract } = controller.open.task.revisions.at(-1);
    await controller.dispose();
    assert.deepEqual(
      [state, files.map(({ path, status }) => `${path} ${status}`)],
      ["APPROVED", ["f.txt todo", "g.txt todo"]],
    );
    assert.deepEqual(
      [contract.findings, contract.files.map(({ action }) => action)],
      ["Both are text.", ["edit", "edit", "delete"]],
    );
  });
});

describe("store: a task of format 1", () => {
  it("is read with no field dropped", async () => {
    await assertWhole(1);
    for (const event of eventsOf(1).filter(({ type }) => type === "drafted"))
      assert.deepEqual(factsOf(fromFormat1(event).revision), event.revision);
    assert.equal(new Set(eventsOf(1).map((event) => event.type)).size, 29);
  });

  function factsOf(revision) {
    const { contract, ...same } = revision;
    const fields = printedFields(revision);
    return {
      ...same,
      fields,
      listed: listedPaths(revision),
      checks: namedChecks(contract),
      criteria: contract.criteria,
    };
  }

  it("grants the paths that were stored, whatever its text now reads as", () => {
    const event = eventsOf(1).find(({ type }) => type === "drafted");
    const text = "Modify: other.txt, f.txt (in capitals)\nDelete: old.txt";
    const { files, contract } = fromFormat1({ ...event, revision: { ...event.revision, text } }).revision;
    assert.deepEqual(
      [files, contract.files[0].change, contract.files[2].action],
      [event.revision.files, "in capitals", "delete"],
    );
  });

  it("that is half done is left as it is until it goes on, and is then of format 5", async () => {
    const { root, storage, file } = await stored(1, { "f.txt": "\ufeffA\r\nB\r\n" }, 41);
    const before = readFileSync(file, "utf8");
    const { controller, act } = await startController({ roots: [root], storage });
    assert.deepEqual([controller.summary().files[1].status, readFileSync(file, "utf8")], ["proposed", before]);
    await act("apply");
    const { task, disk } = controller.open;
    await controller.dispose();
    assert.equal(readFileSync(join(root, "new/g.txt"), "utf8"), "g\n");
    assert.match(readFileSync(file, "utf8"), /^\{"format":5,/);
    assert.deepEqual(recordOf((await readJournal(file)).task, disk), recordOf(task, disk));
  });

  it("opens whole, and can still be undone", async () => {
    const { root, storage, store } = await stored(1, {
      "f.txt": "\ufeffA\r\nB\r\n",
      "new/g.txt": "g\n",
      "manual.txt": "M\n",
    });
    const { controller, act } = await startController({ roots: [root], storage });
    const { state, outcome, files, checks } = controller.summary();
    assert.deepEqual([state, outcome], ["COMMITTED", "FAIL"]);
    assert.equal(files.map((file) => file.status).join(), "kept,kept,kept,kept,skipped");
    assert.equal(checks.map((check) => check.status).join(), "passed,passed,failed");
    const [{ title, status }] = await pastTasks(store);
    assert.deepEqual([title, status], ["Change some files.", "committed"]);

    const { open } = controller;
    const { revisions, writes, acceptance, review } = recordOf(open.task, open.disk);
    assert.deepEqual([revisions.length, acceptance.reason, review.verdict], [2, "Lint is broken", "PASS"]);
    assert.equal(writes.map(({ by }) => by).join(), "proposal,undo,edited proposal,proposal,proposal,manual route");
    for (const step of open.task.steps)
      assert.match(await open.contents.text(step.prompt, "utf8"), /Change some files|All of them/);

    await act("undoTask");
    await controller.dispose();
    const found = readdirSync(root).map((name) => [name, readFileSync(join(root, name), "utf8")]);
    assert.deepEqual(Object.fromEntries(found), {
      "f.txt": "\ufeffa\r\nb\r\n",
      "manual.txt": "m\n",
      "old.txt": "old\n",
    });
  });
});
