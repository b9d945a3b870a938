import assert from "node:assert/strict";
import { chmodSync, linkSync, rmSync, statSync } from "node:fs";
import { contractText } from "../../../src/tcaf/print.ts";
import { until } from "../../support/agent.js";
import { countingCalls, failingFrom } from "../../support/disk-faults.js";
import { git, putFiles } from "../../support/target.js";
import { blame, call, edit, editOf, proposal, submission, tree, useRig } from "../../support/task-rig.js";

const posix = process.platform === "win32" ? it.skip : it;
const move = (from, path, change = "") => ({ path, action: "move", from, change });
const create = (path) => ({ path, action: "create", change: "Export it again" });
const remove = (path) => ({ path, action: "delete", change: "" });
const generate = (path) => ({ path, action: "generate", change: "", command: "node make.cjs" });

describe("task: batches", () => {
  const rig = useRig();
  const session = { route: "session" };
  const abc = { a: "A\n", b: "B\n", c: "C\n" };
  async function agreed(entries, files = abc, options = {}) {
    const w = await rig.project({ files, ...options });
    await w.agree(entries);
    return w;
  }

  it("drafts all at once, though a step was copied for Cline", async () => {
    const w = await agreed([editOf("a"), editOf("b")]);
    await w.act("authorize", { route: "manual" });
    await w.draft("a\n", "b\n");
    assert.deepEqual(w.statuses, ["proposed", "proposed"]);
  });

  describe("of moves", () => {
    // A session adds a line to the text that it is shown.
    const respond = ({ system, marker }) =>
      proposal(`${new RegExp(`^# ${marker.slice(6)}\\n\`+\\n(.*\\n)`, "m").exec(system)?.[1] ?? ""}model\n`);

    for (const [name, entries, after] of [
      [
        "a new file at the old path",
        [create("a"), move("a", "core/a")],
        { ...abc, a: "model\n", core: null, "core/a": "A\n" },
      ],
      ["a change of case", [move("a", "A")], { A: "A\n", b: "B\n", c: "C\n" }],
      ["a move over a deleted file", [remove("b"), move("a", "b")], { b: "A\n", c: "C\n" }],
      ["a chain", [move("a", "b"), move("b", "c"), move("c", "d")], { b: "A\n", c: "B\n", d: "C\n" }],
      ["a swap", [move("a", "b"), move("b", "a")], { a: "B\n", b: "A\n", c: "C\n" }],
      [
        "a ring with edits",
        [move("a", "b", "Edit"), move("b", "c"), move("c", "a", "Edit")],
        { a: "C\nmodel\n", b: "A\nmodel\n", c: "B\n" },
      ],
    ]) {
      for (const pace of ["all", "file"]) {
        it(`carries out ${name} at the pace "${pace}", and undoes it`, async () => {
          const w = await agreed(entries);
          rig.model.respond(respond);
          if (pace === "all") await w.act("draftAll").then(() => w.act("applyAll"));
          else {
            await w.act("authorize", session);
            while (w.drafts.length) await w.act("apply", { goal: "writeNext" });
          }
          assert.deepEqual([tree(w.root), new Set(w.statuses)], [after, new Set(["kept"])]);
          await w.act(pace === "all" ? "undo" : "undoTask");
          assert.deepEqual(tree(w.root), abc);
        });
      }

      it(`reads ${name} back from the contract's text`, async () => {
        const w = await agreed(entries);
        const [revision] = w.task.revisions;
        await w.act("importContract", { text: contractText(revision) });
        assert.deepEqual(w.task.revisions[0].contract.files, revision.contract.files);
      });
    }

    it("never writes over a file whose move is dropped, rejected or not applied with it", async () => {
      const w = await agreed([move("a", "core/a"), create("a")]);
      await w.draft("shim\n");
      await w.refuses(/before it is moved to core\/a/, "apply", { step: w.drafts[1].step });
      await w.act("reject", { reason: "", step: w.drafts[0].step });
      await w.refuses(/before it is moved to core\/a/, "applyAll");
      await w.refuses(/Move a to core\/a first/, "authorize", { route: "manual", path: "a" });
      await w.act("skip", { path: "core/a" });
      assert.deepEqual([w.statuses, w.drafts, tree(w.root)], [["skipped", "skipped"], [], abc]);
    });

    it("loses no edit that is made to the old path between two steps", async () => {
      const w = await agreed([move("a", "core/a"), create("a")]);
      await w.act("authorize", session);
      await w.save({ a: "mine\n" });
      await w.refuses(/a has changed since it was drafted/, "apply");
      await w.click("Update the draft");
      await w.act("apply", { goal: "keep" });
      await w.save({ a: "mine again\n" });
      await w.refuses(/a has changed since it was moved/, "authorize", session);
      assert.deepEqual([w.read("a"), w.read("core/a")], ["mine again\n", "mine\n"]);
    });

    it("undoes the old path with the new one, so that the content is never in neither", async () => {
      const w = await agreed([move("a", "b"), move("b", "d")]);
      await w.act("draftAll");
      await w.act("applyAll");
      await w.act("undo", { path: "d" });
      assert.deepEqual(tree(w.root), abc);
    });

    it("undoes the new path with the old one, so that the content is not in both", async () => {
      const w = await agreed([move("a", "d")]);
      await w.act("draftAll");
      await w.act("applyAll");
      await w.act("undo", { path: "a" });
      assert.deepEqual(tree(w.root), abc);
    });

    posix("gives each path its file's mode, and leaves a hard link of the replaced file alone", async () => {
      const w = await agreed([remove("b"), move("a", "b")]);
      chmodSync(w.at("a"), 0o755);
      chmodSync(w.at("b"), 0o600);
      linkSync(w.at("b"), w.at("twin"));
      const modeOf = (path) => statSync(w.at(path)).mode & 0o777;
      await w.act("draftAll");
      await w.act("applyAll");
      assert.deepEqual([modeOf("b"), w.read("twin")], [0o755, "B\n"]);
      await w.act("undo");
      assert.deepEqual([modeOf("a"), modeOf("b")], [0o755, 0o600]);
    });

    it("writes nothing over the old path once the new one is gone", async () => {
      const w = await agreed([move("a", "d"), create("a")]);
      await w.act("authorize", session);
      await w.act("apply", { goal: "keep" });
      await w.propose("shim\n");
      rmSync(w.at("d"));
      await w.refuses(/d no longer holds the file that was moved there/, "apply");
    });

    it("does not bring back a stashed move over later work", async () => {
      const w = await agreed([move("a", "d")], abc, { git: true });
      await w.act("draftAll");
      await w.act("applyAll");
      await w.git("stash", "-u");
      await w.save({ a: "later\n" });
      for (const path of ["d", "a"]) await w.refuses(/a has changed since it was moved/, "reuse", { path });
    });

    it("goes on after a move that the developer made by hand", async () => {
      const w = await agreed([move("a", "d")]);
      await w.act("authorize", session);
      await w.save({ d: "A, tidied\n" });
      await w.act("keep");
      await w.act("authorize", session);
      await w.act("apply", { goal: "keep" });
      assert.deepEqual([w.read("a"), w.statuses], [null, ["kept", "kept"]]);
    });

    it("can write a file again that has just been moved", async () => {
      const w = await agreed([move("a", "d")]);
      await w.act("authorize", session);
      await w.act("apply");
      await w.write("more\n", { path: "d", feedback: "More" });
      assert.equal(w.read("d"), "more\n");
    });

    it("is hidden from the model, and refused at Apply, once the old path is hidden", async () => {
      const w = await agreed([move("a", "d"), editOf("b")], { ...abc, a: "canary\n" });
      await w.draft("b\n");
      putFiles(w.root, { ".clineignore": "a\n" });
      rig.model.script(call("read_files", { files: [{ path: "d" }] }));
      await w.propose("bb\n", { path: "b" });
      assert.doesNotMatch(JSON.stringify(rig.model.requests.slice(-2)), /canary/);
      await w.refuses(/would show it to the model/, "applyAll");
    });

    it("is refused onto a tracked path outside a sparse checkout, in the contract and at Apply", async () => {
      const w = await rig.project({ files: { ...abc, "far/a": "far\n" }, git: true });
      await w.agree([remove("far/a"), move("a", "far/a")]);
      git(w.root, "sparse-checkout", "set", "near");
      await w.act("draftAll");
      await w.refuses(/outside your sparse checkout/, "applyAll");
      rig.model.respond(submission([move("b", "far/a")]));
      assert.deepEqual((await w.act("new", { request: "Go" })).unresolved, ["far/a"]);
    });

    it("counts a move as one file, and takes away the folder that it empties", async () => {
      const files = { "old/a": "A\n", "old/deep/b": "B\n", c: "C\n" };
      const w = await agreed([move("old/a", "new/a"), move("old/deep/b", "new/b"), editOf("c")], files);
      const before = tree(w.root);
      await w.draft("c\n");
      await w.act("applyAll");
      assert.deepEqual(Object.keys(tree(w.root)).sort(), ["c", "new", "new/a", "new/b"]);
      await w.click("Undo 3 files");
      assert.deepEqual(tree(w.root), before);
    });

    it("undoes four times the moves with about four times the calls to the file system", async () => {
      const callsFor = async (count) => {
        const names = Array.from({ length: count }, (_, at) => `f${at}`);
        const w = await agreed(
          names.map((name) => move(name, `new/${name}`)),
          Object.fromEntries(names.map((name) => [name, name])),
        );
        await w.act("draftAll");
        await w.act("applyAll");
        await w.controller.look(true);
        return countingCalls(w.root, () => w.act("undo"));
      };
      const [few, many] = [await callsFor(5), await callsFor(20)];
      assert.ok(many < few * 5, `${few} calls, then ${many}`);
    });
  });

  describe("that meet trouble", () => {
    const entries = [editOf("a"), move("b", "new/b"), remove("c"), create("d")];
    const applied = { a: "a\n", new: null, "new/b": "B\n", d: "d\n" };
    async function ready(type) {
      const w = await agreed(entries);
      await w.draft("a\n", "d\n");
      if (type === "undo") await w.act("applyAll");
      return w;
    }

    for (const [type, from, to] of [
      ["applyAll", abc, applied],
      ["undo", applied, abc],
    ]) {
      for (const [what, names, isLasting] of [
        ["a disk that fills and stays full", ["writeFile"], true],
        ["a rename that fails", ["rename", "unlink"], false],
      ]) {
        it(`${type} makes all or nothing with ${what}, at any point`, async () => {
          const w = await ready(type);
          let failures = 0;
          for (;;) {
            const refusal = await failingFrom(w.root, names, failures, isLasting, () =>
              w.controller.dispatch({ type }),
            );
            if (!refusal) break;
            assert.match(refusal.text, /the disk is full/);
            assert.deepEqual(tree(w.root), from);
            failures++;
          }
          assert.deepEqual([failures > 2, tree(w.root)], [true, to]);
        });
      }
    }

    it("Undo takes back nothing if a file is saved while it runs", async () => {
      const w = await ready("undo");
      w.editor.unsaved.has = (path) => {
        if (path === w.at("d") && w.read("a") === "A\n") putFiles(w.root, { d: "mine\n" });
        return false;
      };
      await w.refuses(/d has changed since it was read/, "undo");
      assert.deepEqual([tree(w.root), new Set(w.statuses)], [{ ...applied, d: "mine\n" }, new Set(["kept"])]);
    });

    it("names the files that could not be put back", async () => {
      const w = await ready("applyAll");
      const { text } = await failingFrom(w.root, ["rename", "unlink", "link"], 1, true, () =>
        w.controller.dispatch({ type: "applyAll" }),
      );
      assert.match(text, /could not be put back: a\./);
      assert.deepEqual(w.statuses, ["kept", "proposed", "proposed", "proposed", "proposed"]);
    });
  });

  describe("with a generator", () => {
    const install = (last) => `const fs = require("fs");
      if (fs.readFileSync("a", "utf8") !== "right\\n") { console.log("no such" + " version"); ${last}; process.exit(1); }
      fs.writeFileSync("b", "locked");`;

    for (const [when, last] of [
      ["before it writes", ""],
      ["after it writes", 'fs.writeFileSync("b", "half")'],
    ]) {
      it(`that fails ${when}: the model is told, Fix mends it, and one Undo restores both`, async () => {
        const files = { ...abc, "make.cjs": install(last) };
        const w = await agreed([editOf("a"), generate("b")], files);
        await w.draft("wrong\n");
        await w.act("applyAll");
        assert.doesNotMatch(JSON.stringify(w.screen.next), /Nothing is applied/);
        rig.model.script(blame("a"), proposal("right\n"));
        await w.click("Fix");
        for (const { system } of rig.model.requests.slice(-2)) assert.match(system, /no such version/);
        await w.act("applyAll");
        assert.deepEqual([w.read("b"), w.statuses], ["locked", ["kept", "kept"]]);
        await w.click("Undo 2 files");
        assert.deepEqual(tree(w.root), files);
      });
    }

    it("that fails: Undo sets its draft aside with the others", async () => {
      const w = await agreed([editOf("a"), generate("b")], { ...abc, "make.cjs": install("") });
      await w.draft("wrong\n");
      await w.act("applyAll");
      await w.act("undo");
      await w.click("Bring back the draft");
    });

    it("that also makes a skipped file: that write is undone too", async () => {
      const files = { ...abc, "make.cjs": 'for (const name of "bc") require("fs").writeFileSync(name, "new")' };
      const w = await agreed([generate("b"), generate("c")], files);
      await w.act("skip", { path: "c" });
      await w.act("draftAll");
      await w.act("applyAll");
      await w.act("undoTask");
      assert.deepEqual(tree(w.root), files);
    });

    it("that fails: Undo restores both after the file is written again", async () => {
      const files = { ...abc, "make.cjs": install("") };
      const w = await agreed([editOf("a"), generate("b")], files);
      await w.draft("wrong\n");
      await w.act("applyAll");
      await w.propose("right\n", { path: "a" });
      await w.act("applyAll");
      await w.act("undo");
      assert.deepEqual(tree(w.root), files);
    });

    for (const [what, script] of [
      ["a folder", 'fs.mkdirSync("d")'],
      ["30 MB", 'fs.writeFileSync("d", Buffer.alloc(30e6))'],
    ]) {
      it(`that makes ${what}: the others are undone, and that one is named`, async () => {
        const w = await agreed([editOf("a"), generate("d")], {
          ...abc,
          "make.cjs": `const fs = require("fs"); ${script}`,
        });
        await w.draft("a\n");
        await w.act("applyAll");
        assert.match((await w.act("undo")).notice, /^d cannot be undone/);
        assert.equal(w.read("a"), "A\n");
      });
    }

    posix("that makes a link: all is undone, and the link's target stays", async () => {
      const files = { ...abc, "make.cjs": 'const fs = require("fs"); fs.rmSync("b"); fs.symlinkSync("c", "b")' };
      const w = await agreed([editOf("a"), generate("b")], files);
      await w.draft("a\n");
      await w.act("applyAll");
      await w.act("undo");
      assert.deepEqual(tree(w.root), files);
    });

    posix("that writes as it ends, after Stop: its file is reviewed", async () => {
      const script = `const fs = require("fs");
        process.on("SIGTERM", () => setTimeout(() => { fs.writeFileSync("b", "late"); process.exit(); }, 500));
        fs.writeFileSync("started", ""); setTimeout(() => {}, 20_000);`;
      const w = await agreed([generate("b")], { ...abc, "make.cjs": script });
      await w.act("draftAll");
      await w.begin("applyAll");
      await until(() => w.read("started") !== null);
      await w.act("stop");
      assert.deepEqual([w.read("b"), w.statuses], ["late", ["written"]]);
      await w.act("undo");
      assert.equal(w.read("b"), "B\n");
    });
  });

  describe("with hand edits", () => {
    const text = "one\ntwo\nthree\nfour\n";
    async function edited(entries = [editOf("a"), move("b", "d")], begin = "draftAll") {
      const w = await agreed(entries, { ...abc, a: text });
      rig.model.script(proposal(edit("one", "1")));
      await w.act(begin, session);
      w.editor.proposal = { [w.drafts[0].step]: "1\ntwo\nthree\nmine\n" };
      await w.act("look");
      w.editor.proposal = undefined;
      return w;
    }

    it("brings the drafts back in one click after an Undo", async () => {
      const w = await edited();
      await w.act("applyAll");
      const applied = tree(w.root);
      await w.act("undo");
      await w.click("Bring back the drafts");
      await w.act("applyAll");
      assert.deepEqual([tree(w.root), rig.model.requests.length], [applied, 1]);
    });

    it("starts each redraft from the edited draft", async () => {
      const w = await edited();
      await w.propose(edit("two", "2"), { path: "a", feedback: "More" });
      assert.match(rig.model.requests[1].system, /^# a\n```\n1\ntwo\nthree\nmine\n/m);
      await w.propose(edit("three", "3"), { path: "a" });
      rig.model.script(blame());
      await w.act("authorize", { ...session, path: "a" });
      await w.act("applyAll");
      assert.equal(w.read("a"), "1\n2\n3\nmine\n");
    });

    it("keeps the edit of a plain move that is drafted again", async () => {
      const w = await agreed([move("a", "d")]);
      await w.act("draftAll");
      await w.act("editProposal", { step: w.drafts[0].step, text: "mine\n" });
      await w.act("authorize", { ...session, path: "d" });
      assert.equal(w.drafts[0].proposal.added, 1);
      await w.act("applyAll");
      assert.equal(w.read("d"), "mine\n");
    });

    it("keeps an edited proposal through an amendment", async () => {
      const w = await edited([editOf("a")], "authorize");
      await w.act("addFiles", { paths: ["b"] });
      await w.click(w.screen.next.primary.label);
      await w.act("apply");
      assert.deepEqual([w.read("a"), rig.model.requests.length], ["1\ntwo\nthree\nmine\n", 1]);
    });
  });
});
