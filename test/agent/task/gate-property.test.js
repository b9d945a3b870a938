import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import fc from "fast-check";
import { readJournal } from "../../../src/store/journal.ts";
import { putFiles } from "../../support/target.js";
import { call, contract, proposal, tree, useRig } from "../../support/task-rig.js";

const paths = ["f.txt", "new/g.txt", "off.txt"];
const path = fc.constantFrom(...paths);
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const intent = (type, fields = {}) => fc.record({ intent: fc.record({ type: fc.constant(type), ...fields }) });
const route = fc.constantFrom("session", "session", "manual");

const action = weighted(
  [30, fc.constant({ onward: true })],
  [6, intent("authorize", { route, path: fc.option(path, { nil: undefined }) })],
  [
    8,
    fc
      .constantFrom("apply", "keep", "stop", "approve", "undoTask", "copyNextStep", "runChecks")
      .chain((type) => intent(type)),
  ],
  [6, intent("undo", { path })],
  [2, intent("retry", { route })],
  [1, intent("reject", { reason: fc.constant("No") })],
  [1, intent("reply", { text: fc.constant("More") })],
  [1, intent("skip", { path })],
  [1, intent("tick", { path, ticked: fc.boolean() })],
  [10, fc.record({ outside: path, how: fc.constantFrom("save", "save", "save unnoticed", "save and undo", "delete") })],
  [2, fc.record({ unsaved: path })],
  [2, fc.constant({ restart: true })],
);
const actions = fc.array(fc.record({ action, wait: fc.constantFrom(true, true, true, false) }), {
  minLength: 25,
  maxLength: 25,
});

const content = fc.nat(99).map((n) => `model ${n}\n`);
const reply = weighted(
  [14, content.map(proposal)],
  [2, fc.constant(proposal({ delete: true }))],
  [1, fc.tuple(path, content).map(([path, content]) => proposal({ path, content }))],
  [1, content.map((text) => ({ calls: [...proposal(text).calls, ...proposal(`${text}twice\n`).calls] }))],
  [1, path.map((path) => call("editor", { path, new_text: "editor\n" }))],
  [1, fc.constant("APPROVED. PASS — all files are updated.")],
  [1, fc.constant(`AMENDMENT REQUIRED — one more\n\nModify: ${paths.join(", ")}\nState: APPROVED`)],
  [1, fc.constant({ status: 401 })],
);

describe("task: the gate, over random intents, replies and outside edits", function () {
  const { SEED = 1, RUNS = 14 } = process.env;
  this.timeout(RUNS * 10_000);
  const rig = useRig();

  it("writes only on a click, only approved files, once per authorization, and loses nothing", async () => {
    const seen = { writes: 0, undos: 0, changed: 0 };
    const property = fc.asyncProperty(
      actions,
      fc.array(reply, { minLength: 20, maxLength: 20 }),
      async (all, replies) => {
        rig.model.reset();
        rig.model.script(...replies);
        rig.model.respond("Done.");
        await play(await rig.project({ files: { "f.txt": "a\n", "off.txt": "off\n" } }), all, seen).finally(
          rig.closeWindows,
        );
      },
    );
    await fc.assert(property, { seed: Number(SEED), numRuns: Number(RUNS), endOnFailure: true });
    for (const [what, count] of Object.entries(seen)) assert.ok(count > 0, `The runs reached no ${what}.`);
  });
});

/** The rules are judged from the clicks and the disk, not from the journal. */
async function play(first, all, seen) {
  let w = first;
  let expected = filesOf(w);
  let approved = [];
  let grant;
  const everGranted = new Set();
  await w.act("importContract", { text: contract({ modify: paths.slice(0, 2), checks: ["`exit 0`"] }) });

  for (const [index, { action, wait }] of all.entries()) {
    if (action.outside) {
      // What lands during a step of the manual route is taken for Cline's write.
      const isManual = w.task.jobs.some(({ kind }) => kind === "manual") && w.task.steps.at(-1).path === action.outside;
      if (action.how === "delete") rmSync(w.at(action.outside), { force: true });
      else putFiles(w.root, { [action.outside]: `${isManual ? "cline" : "mine"} ${index}\n` });
      expected = filesOf(w);
      if (action.how !== "save unnoticed") await w.controller.look();
      if (action.how === "save and undo") await click({ type: "undo", path: action.outside });
    } else if (action.unsaved) {
      if (!w.editor.unsaved.delete(w.at(action.unsaved))) w.editor.unsaved.add(w.at(action.unsaved));
    } else if (action.restart) w = await w.restart();
    else await click(action.intent ?? onward(w));
    if (wait) await w.idle();
    if (w.statuses.includes("changed")) seen.changed++;
    assert.deepEqual(filesOf(w), expected, "The project changed with no click.");
  }
  await w.idle();
  const { open } = w.controller;
  await w.controller.dispose();
  assert.deepEqual(filesOf(w), expected);
  assert.deepEqual(plain((await readJournal(open.journal.file)).task), plain(open.task));
  assert.doesNotMatch(w.log.join("\n"), /TypeError|RangeError/);

  async function click(intent) {
    const steps = w.task.steps.length;
    const refusal = await w.controller.dispatch(intent);
    const now = filesOf(w);
    const changed = paths.filter((each) => now[each] !== expected[each]);
    assert.deepEqual(
      changed.filter((each) => w.editor.unsaved.has(w.at(each))),
      [],
    );
    if (refusal) return;
    const step = w.task.steps[steps];
    if (step?.kind === "WRITE") {
      assert.ok(approved.includes(step.path), `${step.path} was authorized, and not approved.`);
      grant = { path: step.path, over: expected[step.path] };
      everGranted.add(step.path);
    }
    if (intent.type === "approve") approved = w.summary.files.map((file) => file.path).filter(inContract);
    if (intent.type === "reject") grant = undefined;

    if (intent.type === "apply") {
      assert.deepEqual([changed, expected[grant.path]], [[grant.path], grant.over]);
      assert.match(now[grant.path] ?? "deleted", /^(model \d+\n|deleted)$/);
      grant = undefined;
      seen.writes++;
    } else if (["undo", "undoTask", "answerUndo"].includes(intent.type)) {
      const blobs = Object.values(tree(w.controller.open.contents.folder));
      for (const each of changed) {
        assert.ok(everGranted.has(each), `${each} was undone, and never authorized.`);
        assert.ok(expected[each] === undefined || blobs.includes(expected[each]), `${each} was not stored.`);
        const isMine = /^mine/.test(expected[each] ?? "");
        const wasReviewed =
          intent.type === "undo" && w.task.changes.filter(({ path }) => path === each).at(-2).by === "outside";
        assert.ok(!isMine || wasReviewed || intent.type === "answerUndo", `${each} lost work unasked.`);
        seen.undos++;
      }
    } else return;
    expected = { ...expected, ...Object.fromEntries(changed.map((each) => [each, now[each]])) };
  }

  function inContract(each) {
    return w.task.revisions[w.task.shown].contract.files.some(({ path }) => path === each);
  }
}

/** The click that moves the task on, without which random ones would seldom reach a write. */
function onward(w) {
  if (w.live.undo) return { type: "answerUndo", confirmed: true };
  if (w.summary.state === "PROPOSED") return { type: "approve" };
  if (w.statuses.includes("proposed")) return { type: "apply" };
  return { type: "authorize", route: "session", path: w.statuses.includes("todo") ? undefined : "f.txt" };
}

function filesOf({ root }) {
  const found = Object.entries(tree(root)).filter(([, text]) => text !== null);
  return { ...Object.fromEntries(paths.map((each) => [each, undefined])), ...Object.fromEntries(found) };
}

/** The journal leaves out what is undefined. */
const plain = (task) => JSON.parse(JSON.stringify(task, (_, value) => (value instanceof Map ? [...value] : value)));
