import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { putFiles } from "../../support/target.js";
import { contract, proposal, tree, useRig } from "../../support/task-rig.js";

const original = { "f.txt": "a\n", "new/g.txt": null };
const approved = { "f.txt": "b\n", "new/g.txt": "g\n" };

/** A file's status after a restart, by the last thing that the journal says of it and by what it holds. */
const settled = {
  nothing: { before: "todo", approved: "todo", other: "todo" },
  writing: { before: "todo", approved: "changed", other: "changed" },
  draftMade: { before: "proposed", approved: "written", other: "changed" },
  landed: { before: "todo", approved: "written", other: "changed" },
  kept: { before: "kept", approved: "kept", other: "kept" },
};

describe("task: a restart after every line of the journal", function () {
  this.timeout(600_000);
  const rig = useRig();
  const session = { route: "session" };
  const respond = ({ marker }) => {
    if (marker === "INSPECT") return contract({ modify: Object.keys(approved), checks: ["`exit 0`"] });
    return marker === "VALIDATE" ? "1. MET — yes" : proposal(approved[marker.slice("WRITE ".length)]);
  };
  let first, file, lines;

  before(async () => {
    rig.model.reset();
    rig.model.respond(respond);
    first = await rig.project();
    await first.act("new", { request: "Go" });
    for (const type of "approve authorize apply undo authorize reject authorize apply authorize apply".split(" ")) {
      await first.act(type, { ...session, reason: "No" });
    }
    for (const type of ["keep", "runChecks", "validate", "accept"]) await first.act(type, session);
    ({ file } = first.controller.open.journal);
    lines = readFileSync(file, "utf8").split(/(?<=\n)/);
    await first.controller.dispose();
  });

  for (const disk of ["before", "approved", "other", "absent"]) {
    it(`settles the file in hand when it is ${disk}, and repeats nothing`, async () => {
      rig.model.respond(respond);
      const phases = new Set();
      for (let count = 2; count <= lines.length; count++) {
        const events = lines.slice(1, count).flatMap((line) => JSON.parse(line).events);
        const { path, phase } = fileInHand(events);
        const text = { before: original[path], approved: approved[path], other: "mine\n", absent: null }[disk];
        const holds = text === original[path] ? "before" : disk === "approved" ? disk : "other";
        const where = `after line ${count} (${events.at(-1).type})`;
        phases.add(phase);

        writeFileSync(file, lines.slice(0, count).join(""));
        const files = { ...(path === "f.txt" ? original : approved), [path]: text };
        for (const name of ["f.txt", "new"]) rmSync(first.at(name), { recursive: true, force: true });
        putFiles(first.root, Object.fromEntries(Object.entries(files).filter(([, content]) => content !== null)));
        const [before, requests] = [tree(first.root), rig.model.requests.length];

        let w = await first.another();
        const { summary } = w;
        const status = summary.files.find((each) => each.path === path)?.status ?? "todo";
        assert.deepEqual([status, summary.busy], [settled[phase][holds], false], where);
        const hasEvidence = events.some((event) => event.evidence);
        // An accepted task shows as it ended.
        const isAsChecked = holds === "approved" || summary.state === "ACCEPTED";
        if (summary.checks.length) {
          assert.deepEqual(w.checks, [hasEvidence ? (isAsChecked ? "passed" : "stale") : "pending"], where);
        }
        const journal = readFileSync(file, "utf8");
        w = await w.restart();
        assert.deepEqual([w.summary, readFileSync(file, "utf8")], [summary, journal], where);
        assert.deepEqual([tree(w.root), rig.model.requests.length], [before, requests], where);

        if (status === "proposed") {
          await w.act("apply");
          assert.equal(w.read(path), approved[path], where);
        } else await w.refuses(/No draft is waiting|is accepted/, "apply");
        if (status === "proposed" || status === "written") {
          await w.act("undo");
          assert.equal(w.read(path), original[path], where);
        }
        await w.controller.dispose();
      }
      assert.deepEqual([...phases].sort(), Object.keys(settled).sort());
    });
  }

  it("goes on to PASS from every line that leaves a step or a check unfinished", async () => {
    rig.model.respond(respond);
    const cuts = lines.flatMap((line, i) => (/"(jobStarted|applying)"/.test(line) ? [i + 1] : []));
    assert.ok(cuts.length >= 10);
    for (const count of cuts) {
      const { path, phase } = fileInHand(lines.slice(1, count).flatMap((line) => JSON.parse(line).events));
      writeFileSync(file, lines.slice(0, count).join(""));
      rmSync(first.at("new"), { recursive: true, force: true });
      putFiles(
        first.root,
        phase === "kept" ? approved : { "f.txt": (path === "f.txt" ? original : approved)["f.txt"] },
      );
      const w = await first.another();
      if (!w.task.approvals.length) await w.act("retry", session).then(() => w.act("approve"));
      while (w.statuses.some((status) => status !== "kept")) {
        await w.act(w.statuses.includes("proposed") ? "apply" : "authorize", session);
      }
      assert.equal((await w.act("runChecks")).outcome, "PASS");
      assert.deepEqual(tree(w.root), { ...approved, new: null });
      await w.controller.dispose();
    }
  });
});

function fileInHand(events) {
  const path = events.findLast(({ kind }) => kind === "WRITE")?.path ?? "f.txt";
  const types = events.map(({ type, kind }) => (kind === "WRITE" ? "writing" : type));
  const last = types.findLast((type) => type in settled || type === "undone" || type === "draftsClosed");
  return { path, phase: last in settled ? last : "nothing" };
}
