import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import fc from "fast-check";
import { isGesture } from "../../../src/sidebar/protocol.ts";
import { failingFrom } from "../../support/disk-faults.js";
import { makeProject } from "../../support/target.js";
import { blame, proposal, tree, useRig } from "../../support/task-rig.js";

const start = { a: "a\n", b: "b\n", "old/c": "c\n", "old/d": "d\n", lock: "lock\n" };
const olds = ["a", "b", "old/c", "old/d"];
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));

/** Moves among a few paths, which makes chains, swaps, reused paths and changes of case, and then some other files. */
const contract = fc
  .record({
    from: fc.shuffledSubarray(olds, { minLength: 1 }),
    to: fc.shuffledSubarray([...olds, "new/e", "A"], { minLength: 6 }),
    flags: fc.array(fc.boolean(), { minLength: 9, maxLength: 9 }),
  })
  .map(({ from, to, flags }) => {
    const moves = from
      .map((from, at) => ({ path: to[at], action: "move", from, change: flags[at] ? "Edit it" : "" }))
      .filter(({ path, from }) => path !== from && (path !== "A" || from === "a"));
    const [isOld, isNew] = ["from", "path"].map((field) => (path) => moves.some((move) => move[field] === path));
    const others = olds.flatMap((path, at) => {
      if (isNew(path)) return isOld(path) ? [] : { path, action: "delete", change: "" };
      return flags[4 + at] && path !== "a" ? { path, action: isOld(path) ? "create" : "edit", change: "Write it" } : [];
    });
    return [
      ...others,
      ...moves,
      ...(flags[8] ? [{ path: "lock", action: "generate", change: "", command: "node make.cjs" }] : []),
    ];
  });

const trouble = weighted(
  [5, fc.constant({})],
  [1, fc.record({ fullAfter: fc.nat(3) })],
  [2, fc.record({ killAfter: fc.nat(3) })],
);
const action = weighted(
  [14, fc.record({ primary: fc.constant(true), trouble })],
  [6, fc.record({ button: fc.nat(30), trouble })],
  [3, fc.record({ intent: fc.constantFrom("draftAll", "undo", "undoTask"), trouble })],
  [4, fc.record({ handEdit: fc.nat(9) })],
  [1, fc.record({ save: fc.constantFrom(...olds) })],
  [1, fc.constant({ restart: true })],
);

describe("task: batches, among moves, failing generators, hand edits, full disks and kills", function () {
  const { SEED = 1, RUNS = 12 } = process.env;
  this.timeout(RUNS * 30_000);
  const rig = useRig();

  it("writes all or nothing, loses no file and no typed text, and undoes to the start, at random", async () => {
    const reached = new Set();
    const property = fc.asyncProperty(contract, fc.array(action, { minLength: 20, maxLength: 20 }), (files, actions) =>
      play(rig, files, actions, reached).finally(rig.closeWindows),
    );
    await fc.assert(property, { seed: Number(SEED), numRuns: Number(RUNS), endOnFailure: true });
    for (const what of ["full", "killed", "edited", "command failed"])
      assert.ok(reached.has(what), `The runs never reached "${what}".`);
  });
});

async function play(rig, files, actions, reached) {
  // Every other run of the generator fails, after it has written half of its file.
  const make = `const fs = require("fs"), runs = ${JSON.stringify(`${makeProject({}, { git: false })}/runs`)};
    fs.appendFileSync(runs, "x"); const { size } = fs.statSync(runs);
    if (size % 4 !== 1) fs.appendFileSync("lock", "run " + size + "\\n"); process.exit(size % 2);`;
  let w = await rig.project({ files: { ...start, "make.cjs": make } });
  const first = tree(w.root);
  await w.agree(files);
  assert.deepEqual(w.summary.unresolved, []);
  const typed = [];
  let count = 0;
  rig.model.respond(({ marker, system }) => {
    if (!marker.startsWith("WRITE")) return blame();
    const shown = new RegExp(`^# ${marker.slice(6)}\\n\`+\\n([^\`]*)`, "m").exec(system)?.[1] ?? "";
    return proposal(`${shown}model ${++count}\n`);
  });

  for (const { primary, button, intent, trouble, handEdit, save, restart } of actions) {
    const { next, sections } = w.screen;
    const rows = sections.flatMap(({ rows = [] }) => rows.flatMap(({ tools = [] }) => tools));
    const buttons = [next.primary ?? [], next.secondary ?? [], next.actions, rows].flat().filter(isPlayable);
    const offered = (primary ? buttons[0] : buttons[button % buttons.length])?.send;
    if (offered || intent) await click({ type: intent, ...offered, text: "More" }, trouble, offered !== undefined);
    else if (restart) w = await w.restart();
    else if (save && w.read(save) !== null) await w.save({ [save]: `${w.read(save)}saved ${++count}\n` });
    else if (handEdit !== undefined) await editDraft(handEdit);
  }

  // What a person typed is in a file, or the sidebar can show it: as a step's proposal, or as what an Undo took away.
  const saved =
    Object.values(tree(w.root))
      .join()
      .match(/saved \d+\n/g) ?? [];
  if (w.task.changes.length) await w.controller.dispatch({ type: "undoTask" });
  if (w.live.undo) await w.act("answerUndo", { confirmed: true });
  const shown = [
    ...w.task.drafts.map(({ proposal }) => proposal.after),
    ...[...w.task.files.values()].map((file) => file.undone?.from),
  ];
  const inReach = [
    ...Object.values(tree(w.root)),
    ...(await Promise.all(shown.map((hash) => w.stored(hash ?? null)))),
  ].join();
  for (const line of [...typed, ...saved]) assert.ok(inReach.includes(line), `"${line}" is out of reach.`);
  const withoutSaves = Object.entries(tree(w.root)).map(([path, text]) => [
    path,
    text?.replace(/saved \d+\n/g, "") ?? null,
  ]);
  assert.deepEqual(Object.fromEntries(withoutSaves), first, "Undo all did not give back the starting tree.");

  async function editDraft(at) {
    const drafts = w.drafts.filter(({ proposal }) => proposal.after && !proposal.command);
    const { step, proposal } = drafts[at % drafts.length] ?? {};
    if (!step) return;
    typed.push(`typed ${++count}\n`);
    await w.act("editProposal", { step, text: `${await w.stored(proposal.after)}${typed.at(-1)}` });
    reached.add("edited");
  }

  async function click(intent, { fullAfter, killAfter }, isOffered) {
    const before = tree(w.root);
    const send = () => w.controller.dispatch(intent);
    const killed = killAfter !== undefined && (await stateAtKill(w, killAfter, send));
    const refusal = killed
      ? killed.refusal
      : await (fullAfter === undefined ? send() : failingFrom(w.root, ["writeFile"], fullAfter, true, send));
    await w.idle();
    if (/disk is full/.test(refusal?.text)) {
      reached.add("full");
      assert.deepEqual(tree(w.root), before, "A batch that failed has changed the project.");
    } else if (isOffered && refusal)
      assert.match(refusal.text, ONLY_AN_ATTEMPT_TELLS, `${intent.type} was offered, and refused.`);
    if (
      killed?.restore &&
      !w.task.drafts.findLast(({ owner }) => !owner)?.proposal.command &&
      !w.task.drafts.some(({ run }) => run)
    ) {
      const whole = tree(w.root);
      await w.controller.dispose();
      killed.restore();
      w = await w.another();
      reached.add("killed");
      assert.deepEqual(tree(w.root), killed.hasBegun ? whole : before, "After a kill, a batch is half made.");
    }
    if (w.task.drafts.some(({ run }) => run?.exitCode)) reached.add("command failed");
    // Each file starts with its name, and only a deletion that the contract asks for may take that away.
    const deleted = files.filter(({ action }) => action === "delete").map(({ path }) => start[path]);
    const texts = Object.values(tree(w.root));
    for (const text of olds.map((path) => start[path]).filter((text) => !deleted.includes(text)))
      assert.ok(
        texts.some((each) => each?.startsWith(text)),
        `${intent.type} has lost the file ${text}`,
      );
  }
}

const ONLY_AN_ATTEMPT_TELLS =
  /Confirm in the sidebar|same lines|holds that change already|since it was moved|changed again/;

const isPlayable = ({ send }) =>
  !isGesture(send) &&
  send.route !== "manual" &&
  send.goal !== "accept" &&
  !/^(?:accept|abandon|reply|validate|new)$/.test(send.type);

/**
 * Lets a click run, and notes the project and the journal as a kill would have left them just before one of its renames
 * or deletions. `kills.test.js` has real kills.
 */
async function stateAtKill(w, calls, send) {
  const real = { rename: fs.rename, link: fs.link, unlink: fs.unlink };
  const { file } = w.controller.open.journal;
  const state = {};
  let seen = 0;
  for (const [name, call] of Object.entries(real)) {
    fs[name] = (path, ...rest) => {
      if (path.startsWith(w.root) && seen++ === calls) {
        const [copy, journal] = [makeProject({}, { git: false }), readFileSync(file)];
        cpSync(w.root, copy, { recursive: true });
        state.hasBegun = calls > 0;
        state.restore = () => {
          rmSync(w.root, { recursive: true });
          cpSync(copy, w.root, { recursive: true });
          writeFileSync(file, journal);
        };
      }
      return call(path, ...rest);
    };
  }
  syncBuiltinESMExports();
  state.refusal = await send();
  Object.assign(fs, real);
  syncBuiltinESMExports();
  return state;
}
