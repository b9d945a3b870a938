import assert from "node:assert/strict";
import { rmSync, utimesSync } from "node:fs";
import fc from "fast-check";
import { git, putFiles } from "../../support/target.js";
import { blame, proposal, tree, useRig } from "../../support/task-rig.js";

const contracted = ["f.txt", "g.txt"];
const path = fc.constantFrom(...contracted, "other.txt", "other.txt", "out/built.txt");
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const gitCommands = [
  ["stash"],
  ["stash", "pop"],
  ["stash", "pop"],
  ["checkout", "--", "f.txt"],
  ["checkout", "-q", "side"],
  ["checkout", "-q", "main"],
  ["add", "-A"],
];

const outsideAction = weighted(
  [7, fc.record({ path, how: fc.constantFrom("save", "save", "save unnoticed", "delete", "touch") })],
  [6, fc.record({ git: fc.constantFrom(...gitCommands) })],
);

const action = weighted(
  // The primary button soon accepts a PASS, which would leave chance little time to outdate one.
  [30, fc.record({ primary: fc.constant(true), onPass: fc.option(outsideAction, { freq: 3 }) })],
  [5, fc.record({ secondary: fc.nat(9) })],
  [
    9,
    fc.record({
      intent: fc.constantFrom(
        { type: "undoTask" },
        { type: "draftAll" },
        { type: "applyAll" },
        { type: "runChecks" },
        { type: "accept" },
        { type: "undo", path: "f.txt" },
      ),
    }),
  ],
  [2, fc.constant({ handEdit: true })],
  [13, outsideAction],
  [2, fc.constant({ restart: true })],
);

describe("task: promises 3, 4 and 7, among outside edits, stashes, checkouts and restarts", function () {
  const { SEED = 1, RUNS = 5 } = process.env;
  this.timeout(RUNS * 30_000);
  const rig = useRig();

  it("writes what was reviewed, loses nothing, and passes only what was checked, at random", async () => {
    const reached = new Set();
    const property = fc.asyncProperty(fc.array(action, { minLength: 30, maxLength: 30 }), async (actions) => {
      const files = { "f.txt": "f\n", "g.txt": "g\n", "other.txt": "o\n", ".gitignore": "out/\n" };
      const w = await rig.approved({ files, git: true, modify: contracted, checks: ["`! grep -q bad other.txt`"] });
      git(w.root, "checkout", "-qb", "side");
      putFiles(w.root, { "other.txt": "bad\n" });
      git(w.root, "commit", "-qam", "Side");
      git(w.root, "checkout", "-q", "main");
      await play(rig, w, actions, reached).finally(rig.closeWindows);
    });
    await fc.assert(property, { seed: Number(SEED), numRuns: Number(RUNS), endOnFailure: true });
    for (const what of ["PASS", "stale", "apply", "applyAll", "asked"])
      assert.ok(reached.has(what), `The runs never reached ${what}.`);
  });
});

/** The model of the test is what a person could see: the files, and which of them the last check ran on. */
async function play(rig, first, actions, reached) {
  let w = first;
  let count = 0;
  let lastRun;
  const visible = () => Object.fromEntries(Object.entries(tree(w.root)).filter(([name]) => !name.startsWith("out")));
  rig.model.respond(({ marker, system }) => {
    if (marker.startsWith("WRITE")) return proposal(`${w.read(marker.slice(6)) ?? ""}model ${++count}\n`);
    return system.includes("This step: DIAGNOSE") ? blame("f.txt") : "Verdict: PASS";
  });

  for (const action of actions) {
    const { primary, secondary, actions: menu } = w.screen.next;
    const others = [secondary, ...menu].filter((each) => each && each.send.type !== "abandon");
    const intent = action.intent ?? (action.primary ? primary : others[action.secondary % others.length])?.send;
    if (action.onPass && w.summary.outcome === "PASS") await outside(action.onPass);
    else if (intent) await click(intent);
    else if (action.restart) w = await w.restart();
    else if (action.handEdit) await handEdit();
    else if (action.git || action.path) await outside(action);
  }

  async function handEdit() {
    const { step, proposal } = w.drafts.at(-1) ?? {};
    if (proposal?.after)
      await w.act("editProposal", { step, text: `${await w.stored(proposal.after)}by hand ${++count}\n` });
  }

  async function outside({ git: command, path, how }) {
    try {
      if (command) git(w.root, ...command);
      else if (how === "delete") rmSync(w.at(path));
      else if (how === "touch") utimesSync(w.at(path), ++count, count);
      else putFiles(w.root, { [path]: `${w.read(path) ?? ""}mine ${++count}\n` });
    } catch {
      // Git refuses a checkout over changes, and a file may be gone already.
    }
    const left = visible();
    if (how === "save unnoticed") return;
    await w.controller.look(true);
    assert.deepEqual(visible(), left, "Promise 4: a look changed the project.");
    assertTruePass();
  }

  async function click(intent) {
    if (/^(show|command|commit|abandon|reply|editRequest)/.test(intent.type)) return;
    const before = visible();
    const chosen = w.drafts.filter(({ step }) => step === (intent.step ?? step));
    const reviewed = await Promise.all(
      chosen.map(async ({ path, proposal }) => [path, await w.stored(proposal.after)]),
    );
    // On the manual route, whatever is saved during a step is reviewed as that step's write.
    const isByHand = (name) => w.task.changes.some(({ path, by }) => path === name && by === "manual route");
    const wasAccepted = w.task.acceptance;
    const { length } = w.task.evidence;
    const refusal = await w.controller.dispatch(intent);
    await w.idle();
    const after = visible();
    if (w.task.evidence.length > length) lastRun = after;
    const changed = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);

    // What follows an Apply can be refused, and then the write stands.
    if (/^apply/.test(intent.type) && (!refusal || changed.length)) {
      reached.add(intent.type);
      const written = Object.fromEntries(changed.map((name) => [name, after[name]]));
      assert.deepEqual(written, Object.fromEntries(reviewed), "Promise 3: not the reviewed bytes.");
    } else if (!/undo/i.test(intent.type)) assert.deepEqual(changed, [], `${intent.type} changed the project.`);
    if (w.live.undo) reached.add("asked");
    for (const name of changed) {
      const lost = (before[name]?.match(/^mine \d+$/gm) ?? []).filter((line) => !after[name]?.includes(`${line}\n`));
      if (intent.type !== "answerUndo" && !isByHand(name))
        assert.deepEqual(lost, [], `Promise 4: ${intent.type} removed work unasked.`);
      else
        assert.equal(
          (await w.stored(w.task.files.get(name).undone.from)) || undefined,
          before[name],
          "Promise 4: not stored.",
        );
    }
    if (w.task.acceptance && !wasAccepted) assertTruePass(true);
    await w.controller.look(true);
    assertTruePass();
  }

  /** An accepted task keeps the outcome of that moment. */
  function assertTruePass(isAccepting) {
    if (w.checks[0] === "stale") reached.add("stale");
    if (w.summary.outcome !== "PASS" || (w.task.acceptance && !isAccepting)) return;
    reached.add("PASS");
    assert.deepEqual(visible(), lastRun, "Promise 7: PASS for files that no check has seen.");
    assert.doesNotMatch(w.read("other.txt") ?? "", /bad/, "Promise 7: PASS though the check fails.");
    for (const name of contracted) {
      // On the manual route, whatever lands during the step is reviewed as its write, a checkout too.
      const isWritten = w.task.files.get(name).writes.some(({ by }) => by.endsWith("proposal"));
      if (isWritten) assert.notEqual(w.read(name), `${name[0]}\n`, `Promise 7: PASS without the change to ${name}.`);
    }
  }
}
