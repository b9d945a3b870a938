import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { waitingDrafts } from "../../../src/task/drafts.ts";
import { writtenPaths } from "../../../src/task/state.ts";
import { withHeldModel } from "../../support/held-model.js";
import { makeProject } from "../../support/target.js";
import { tree } from "../../support/task-rig.js";

const start = { a: "a\n", b: "b\n", c: "c\n", d: "d\n", other: "o\n" };
/** Both tasks have `b` and `c`. */
const contracts = [
  ["a", "b", { path: "c", needs: ["a"] }],
  ["b", "c", { path: "d" }],
];
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const click = (weight, ...types) => [weight, fc.record({ type: fc.constantFrom(...types), task: fc.nat(1) })];
const action = weighted(
  [14, fc.record({ answer: fc.constantFrom("write", "write", "write", "write", "fail", "blame"), which: fc.nat(7) })],
  click(7, "draftAll"),
  click(5, "applyAll"),
  click(5, "stop", "authorize", "apply", "keep", "undo", "reopen", "reuse"),
  click(6, "comment", "comment", "sendComments", "sendComments", "dropHunk", "restoreHunk"),
  [1, fc.record({ kill: fc.nat(2) })],
);

describe("controller: jobs that overlap, two tasks on one file, and kills", function () {
  const { SEED = 1, RUNS = 12 } = process.env;
  this.timeout(RUNS * 10_000);

  it("ends every job, writes only what was applied, and can undo it all, at random", async () => {
    const reached = new Set();
    const property = fc.asyncProperty(fc.array(action, { minLength: 45, maxLength: 45 }), (all) => play(all, reached));
    await fc.assert(property, { seed: Number(SEED), numRuns: Number(RUNS), endOnFailure: true });
    for (const what of ["overlap", "both tasks", "applied", "out of date", "interrupted", "comments"])
      assert.ok(reached.has(what), `The runs never reached ${what}.`);
  });
});

async function play(actions, reached) {
  const root = makeProject(start, { git: false });
  let w = await withHeldModel({ root });
  const ids = [await w.approve(contracts[0]), await w.approve(contracts[1])];
  const openOf = (id) => w.controller.all.find(({ task }) => task.id === id);
  const applied = new Set(Object.entries(start).map(String));
  let count = 0;

  /** As if the window had died in the middle of a line, or before its last one. Only jobs' lines are ever lost. */
  async function kill(how) {
    const files = ids.map((id) => openOf(id).journal.file);
    const storage = makeProject({}, { git: false });
    cpSync(w.storage, storage, { recursive: true });
    await w.controller.dispose();
    for (const file of files.map((each) => each.replace(w.storage, storage))) {
      const text = readFileSync(file, "utf8");
      const last = text.trimEnd().split("\n").at(-1);
      if (how && /"job(Started|Ended)"/.test(last) && !/"(kept|landed)"/.test(last))
        writeFileSync(file, text.slice(0, how === 1 ? -10 : -last.length - 1));
      rmSync(file.replace(/tasks.[\w-]+.journal.jsonl$/, "claims"), { recursive: true, force: true });
    }
    w = await withHeldModel({ root, storage });
    for (const { task } of w.controller.all) {
      assert.deepEqual(task.jobs, []);
      if (task.steps.some(({ end }) => end === "interrupted")) reached.add("interrupted");
    }
  }

  async function click(type, id) {
    const open = openOf(id);
    const before = tree(root);
    if (type.startsWith("apply"))
      for (const { path, proposal } of waitingDrafts(open.task))
        applied.add(`${path},${await open.contents.text(proposal.after)}`);
    const place = { path: waitingDrafts(open.task)[0]?.path ?? "a", line: 2, text: "A remark" };
    const refusal = await w.controller.dispatch(
      type === "reopen" ? { type, id } : { type, task: id, route: "session", ...(/comment|Hunk/.test(type) && place) },
    );
    if (type === "sendComments" && !refusal) reached.add("comments");
    if (/has changed since/.test(refusal?.text)) reached.add("out of date");
    if (type.startsWith("apply") && !refusal) reached.add("applied");
    else if (type !== "undo") assert.deepEqual(tree(root), before, `${type} changed the project.`);
  }

  try {
    for (const { answer, which, type, task, kill: how } of actions) {
      const step = w.asked.toSorted((x, y) => `${x.task}${x.path}`.localeCompare(`${y.task}${y.path}`))[
        which % w.asked.length
      ];
      if (type) await click(type, ids[task]);
      else if (how !== undefined) await kill(how);
      else if (answer === "fail") step?.fail("It broke.");
      else {
        const changes =
          answer === "blame" ? { reason: "So.", files: [{ path: "c", action: "edit", change: "More" }] } : undefined;
        await step?.write(`${step.before}model ${++count}\n`, changes);
      }
      await w.atRest();
      if (w.asked.some((one) => w.asked.some((other) => other !== one && other.task === one.task)))
        reached.add("overlap");
      if (new Set(w.asked.map((each) => each.task)).size > 1) reached.add("both tasks");
      assert.equal(
        new Set(w.asked.map((each) => each.task + each.path)).size,
        w.asked.length,
        "A file has two sessions.",
      );
      for (const file of Object.entries(tree(root))) assert.ok(applied.has(`${file}`), `Nobody applied ${file}.`);
    }
    while ((await w.atRest()).length) await w.asked[0].write(`${w.asked[0].before}last\n`);
    for (const id of ids) assert.deepEqual([openOf(id).task.jobs, openOf(id).live.goal], [[], undefined]);
    await undoAll(w, ids.map(openOf));
    assert.deepEqual(tree(root), start);
  } finally {
    await w.controller.dispose();
  }
}

/** A file that both tasks wrote gets back its start from the task that found it so. That one goes last. */
async function undoAll({ controller }, tasks) {
  for (const path of Object.keys(start)) {
    const foundStart = async ({ task, contents }) =>
      (await contents.text(task.files.get(path).writes[0].before)) === start[path];
    const writers = tasks.filter(({ task }) => writtenPaths(task).includes(path));
    if (writers.length > 1 && (await foundStart(writers[0]))) writers.reverse();
    for (const open of writers) {
      // One task's Undo is a write from outside for the other, and undoing that too would bring the change back.
      if (tree(open.task.root)[path] === start[path]) break;
      await controller.dispatch({ type: "undo", task: open.task.id, path });
      if (open.live.undo) await controller.dispatch({ type: "answerUndo", task: open.task.id, confirmed: true });
    }
  }
}
