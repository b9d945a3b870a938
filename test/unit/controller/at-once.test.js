import assert from "node:assert/strict";
import { waitingDrafts } from "../../../src/task/drafts.ts";
import { until } from "../../support/agent.js";
import { withHeldModel } from "../../support/held-model.js";
import { screenOf } from "../../support/screen.js";
import { makeProject, putFiles } from "../../support/target.js";
import { tree } from "../../support/task-rig.js";

const paths = ["a", "b", "c", "d", "e", "f"].map((name) => `${name}.txt`);
const [a, b, c, d, e] = paths;
const files = Object.fromEntries(paths.map((path) => [path, "old\n"]));
const windows = [];

async function open(options) {
  const w = await withHeldModel({ root: makeProject(files, { git: false }), ...options });
  windows.push(w);
  return w;
}
async function drafting(entries, options, type = "draftAll") {
  const w = await open(options);
  await w.approve(entries, options?.terms);
  assert.equal(await w.controller.dispatch({ type }), undefined);
  await w.atRest();
  return w;
}
const statusesOf = ({ files }) => files.map(({ status }) => status).join();

describe("controller: files at once", () => {
  afterEach(() => Promise.all(windows.splice(0).map((w) => w.controller.dispose())));

  it("runs as many sessions as the setting allows, and keeps the drafts in the contract's order", async () => {
    const w = await drafting(paths);
    assert.deepEqual(await w.atRest(), [a, b, c, d]);
    assert.equal(screenOf(w).next.title, "Drafting 4 files");
    await w.step(c).write("new\n");
    assert.deepEqual(await w.atRest(), [a, b, d, e]);
    while ((await w.atRest()).length) await w.asked.at(-1).write("new\n");
    assert.deepEqual(
      waitingDrafts(w.controller.open.task).map(({ path }) => path),
      paths,
    );
    assert.deepEqual([w.controller.summary().busy, tree(w.root)], [false, files]);
  });

  for (const [what, entries, first] of [
    ["all earlier files, if it names none", paths.map((path) => ({ path })), [a]],
    ["the files that it needs", [a, { path: b, needs: [`./${a}`] }, c], [a, c]],
    ["all earlier files, if it needs one that is not in the contract", [a, { path: b, needs: ["typo"] }], [a]],
    ["no later file", [{ path: a, needs: [b] }, b], [a, b]],
  ]) {
    it(`lets a file wait for ${what}`, async () => assert.deepEqual(await (await drafting(entries)).atRest(), first));
  }

  for (const [where, model, count] of [
    ["on this machine", { provider: "ollama", id: "small" }, 1],
    ["elsewhere", { provider: "anthropic", id: "large" }, 4],
  ]) {
    it(`runs ${count} by default for a model ${where}`, async () => {
      assert.equal((await (await drafting(paths, { sessionsAtOnce: 0, model })).atRest()).length, count);
    });
  }

  it("goes one at a time file by file", async () => {
    const w = await open();
    await w.approve(paths);
    await w.controller.dispatch({ type: "authorize", route: "session" });
    assert.deepEqual(await w.atRest(), [a]);
  });

  it("keeps the others' drafts after one session's fault, starts no more, and still shows the fault", async () => {
    const w = await drafting(paths);
    w.step(b).fail("The server broke.");
    while ((await w.atRest()).length) await w.asked[0].write("new\n");
    assert.equal(statusesOf(w.controller.summary()), "proposed,todo,proposed,proposed,todo,todo");
    assert.equal(w.controller.summary().notice, "The server broke. b.txt is as it was.");
  });

  it("ends all on Stop, even if the click is from before another session ended", async () => {
    const w = await drafting(paths);
    const { seen } = w.controller;
    await w.step(a).write("new\n");
    await w.atRest();
    const signals = w.asked.map(({ signal }) => signal);
    assert.equal(await w.controller.dispatch({ type: "stop" }, seen), undefined);
    assert.deepEqual([await w.atRest(), signals.map(({ aborted }) => aborted)], [[], [true, true, true, true]]);
    assert.equal(statusesOf(w.controller.summary()), "proposed,todo,todo,todo,todo,todo");
  });

  it("lets the others finish when one asks for an amendment", async () => {
    const w = await drafting([a, b]);
    await w
      .step(a)
      .write("new\n", { reason: "It is used there.", files: [{ path: c, action: "edit", change: "Mend" }] });
    assert.deepEqual(await w.atRest(), [b]);
    await w.step(b).write("new\n");
    await w.atRest();
    assert.deepEqual(
      [w.controller.summary().state, statusesOf(w.controller.summary())],
      ["PROPOSED", "proposed,proposed,todo"],
    );
  });

  it("starts a session again when another finds more for its file", async () => {
    const w = await drafting([a, b]);
    const first = w.step(b);
    await w
      .step(a)
      .write("new\n", { reason: "It is used there.", files: [{ path: b, action: "edit", change: "Mend" }] });
    await until(() => first.signal.aborted);
    assert.deepEqual(await w.atRest(), [b]);
  });

  it("shows the sessions' questions one at a time, and each gets its own answer", async () => {
    const w = await drafting([a, b]);
    const answers = [a, b].map((input) => w.step(input).help.mayCall({ server: "s", tool: "t", input }));
    for (const [input, allowed] of [
      [a, false],
      [b, true],
    ]) {
      assert.equal(screenOf(w).next.code, input);
      await w.controller.dispatch({ type: "answerCall", allowed }, w.controller.seen);
    }
    assert.deepEqual(await Promise.all(answers), [false, true]);
  });

  it("repairs at once", async () => {
    const terms = { checks: [{ command: `node -e "process.exit(+fs.readFileSync('a.txt').includes('bad'))"` }] };
    const w = await drafting([a, b], { rehearsal: { mode: "copy" }, terms }, "rehearse");
    while ((await w.atRest()).some((path) => paths.includes(path))) await w.asked[0].write("bad\n");
    await until(() => w.step("DIAGNOSE"));
    w.step("DIAGNOSE").say({
      changes: { reason: "Bad.", files: [a, b].map((path) => ({ path, action: "edit", change: "Mend" })) },
    });
    assert.deepEqual(await w.atRest(), [a, b]);
    for (const path of [b, a]) await w.step(path).write("good\n");
    assert.deepEqual((await w.idle()).rehearsal, { status: "passed", rounds: 1 });
    const { drafts } = w.controller.open.task;
    assert.deepEqual(
      drafts.map(({ by, status }) => `${by} ${status}`),
      ["model replaced", "model replaced", "repair waiting", "repair waiting"],
    );
    for (const { parent, path } of drafts.slice(2)) assert.equal(drafts.find(({ id }) => id === parent).path, path);
  });
});

describe("controller: tasks at once", () => {
  afterEach(() => Promise.all(windows.splice(0).map((w) => w.controller.dispose())));

  it("answers a question while a task drafts, and that task goes on off screen", async () => {
    const w = await drafting([a, b], { sessionsAtOnce: 1 });
    const { id } = w.controller.summary();
    assert.equal(await w.controller.dispatch({ type: "new", request: "Why?" }), undefined);
    assert.deepEqual(await w.atRest(), ["INSPECT", a]);
    w.step("INSPECT").say({ said: "Because." });
    for (const path of [a, b]) await w.atRest().then(() => w.step(path).write("new\n"));
    await w.atRest();
    assert.deepEqual(w.controller.summaries().map(statusesOf), ["proposed,proposed", ""]);
    await w.act("reopen", { id });
    assert.equal((await w.act("applyAll")).state, "IMPLEMENTED");
  });

  it("makes the second task's draft of a file out of date, at once and after a reload", async () => {
    const w = await open();
    for (const text of ["one\n", "two\n"]) {
      await w.approve([a]);
      await w.controller.dispatch({ type: "draftAll" });
      await w.atRest().then(() => w.step(a).write(text));
      await w.idle();
    }
    await w.act("applyAll");
    assert.deepEqual(w.controller.summaries().map(statusesOf), ["changed", "kept"]);
    await w.controller.dispose();
    const again = await open({ root: w.root, storage: w.storage });
    const [first] = again.controller.summaries();
    assert.match((await again.controller.dispatch({ type: "applyAll", task: first.id })).text, /has changed since/);
    assert.equal(tree(w.root)[a], "two\n");
  });

  it("stores an edit with its task, which is off screen", async () => {
    const w = await drafting([a]);
    await w.step(a).write("new\n");
    const { id: task } = await w.idle();
    const [{ step }] = waitingDrafts(w.controller.open.task);
    await w.approve([b]);
    await w.act("editProposal", { task, step, text: "mine\n" });
    await w.act("applyAll", { task });
    assert.deepEqual([tree(w.root)[a], w.controller.summary().files[0].path], ["mine\n", b]);
  });

  it("ends the jobs of every task after a reload", async () => {
    const w = await drafting([a]);
    await w.controller.dispatch({ type: "new", request: "Why?" });
    await w.atRest();
    await w.controller.dispose();
    const again = await open({ root: w.root, storage: w.storage });
    assert.deepEqual(
      again.controller.summaries().map(({ busy, notice }) => [busy, /editor closed/.test(notice)]),
      [
        [false, true],
        [false, true],
      ],
    );
  });

  it("runs a folder's real checks one at a time, and can stop one that waits", async () => {
    const w = await open();
    const gate = makeProject({}, { git: false });
    const script = `fs.appendFileSync('${gate}/log', 'x'); setInterval(() => fs.existsSync('${gate}/go') && process.exit(), 10)`;
    const ids = [];
    for (const _ of [1, 2, 3]) {
      ids.push(await w.approve([], { checks: [{ command: `node -e "${script.replaceAll("\\", "/")}"` }] }));
      await w.controller.dispatch({ type: "runChecks" });
    }
    await until(() => tree(gate).log);
    assert.equal(screenOf(w).next.title, "Waiting for another task's command");
    await w.act("stop");
    assert.equal(tree(gate).log, "x");
    putFiles(gate, { go: "" });
    await until(() => w.controller.summaries().every(({ busy }) => !busy));
    assert.deepEqual(
      [w.controller.summaries().map(({ checks }) => checks[0].status), tree(gate).log],
      [["passed", "passed", "pending"], "xx"],
    );
    putFiles(w.root, { [a]: "edited\n" });
    await w.controller.look(true);
    assert.equal(w.controller.summaries()[0].checks[0].status, "stale");
  });

  it("offers to rehearse again after a stopped rehearsal, also from History", async () => {
    const w = await drafting(
      [a, b, c],
      { rehearsal: { mode: "copy" }, terms: { checks: [{ command: "true" }] } },
      "rehearse",
    );
    await w.step(a).write("new\n");
    await w.atRest();
    const { id } = await w.act("stop");
    await w.approve([d]);
    await w.controller.dispose();
    const again = await open({ root: w.root, storage: w.storage, rehearsal: { mode: "copy" } });
    await again.act("reopen", { id });
    assert.equal(screenOf(again).next.primary.label, "Rehearse");
  });
});
