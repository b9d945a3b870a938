import assert from "node:assert/strict";
import { basename } from "node:path";
import { afterRefusal } from "../../../src/sidebar/view/refused.ts";
import { shownRevision } from "../../../src/task/state.ts";
import { contractText } from "../../../src/tcaf/print.ts";
import { screenOf } from "../../support/screen.js";
import { blame, contract, editOf, proposal, submission, useRig } from "../../support/task-rig.js";

describe("what the screen says and keeps", () => {
  const rig = useRig();
  const files = { "f.txt": "a\n", "g.txt": "g\n", "h.txt": "h\n" };

  describe("a request that is sent again after a rejection", () => {
    async function sendAgain(w) {
      await w.act("rejectContract");
      await w.act("new", { request: `${w.task.request} Please.`, continues: w.task.id });
    }

    it("keeps the remaining steps", async () => {
      const w = await rig.project();
      rig.model.script("DECOMPOSITION REQUIRED — too broad\n\nProposed steps:\n- Store\n- Screen");
      rig.model.respond(contract());
      await w.act("new", { request: "Add accounts" });
      await w.click("Start step 1");
      await sendAgain(w);
      assert.deepEqual(w.task.backlog.steps, ["Screen"]);
    });

    it("is told of the task that it follows, and so is a step of it", async () => {
      const w = await rig.approved();
      await w.writeAndKeep("earlier work\n");
      await w.act("accept");
      rig.model.script(contract(), "DECOMPOSITION REQUIRED — too broad\n\nProposed steps:\n- One\n- Two", contract());
      await w.click("Follow up", "More");
      await sendAgain(w);
      await w.click("Start step 1");
      for (const { system } of rig.model.requests.slice(-3)) assert.match(system, /\+earlier work/);
    });
  });

  describe("an adopt report", () => {
    async function report(list) {
      const w = await rig.project();
      const text = `READY FOR REVIEW — read\n\n## Proposed file set\n${list(basename(w.root))}\n`;
      const envelope = { request: "Adopt", operation: "adopt", builtIn: true };
      await w.act("importContract", { text: contract(), ...envelope });
      await w.act("pasteReply", { text });
      return w;
    }

    it("may draw its files under the project's name", async () => {
      const w = await report((name) => `\`\`\`\n${name}/\n├── notes/\n│   └── a.md\n└── AGENTS.md\n\`\`\``);
      assert.deepEqual(shownRevision(w.task).files, ["notes/a.md", "AGENTS.md"]);
    });

    it("says so if its list cannot be read", async () => {
      const w = await report(() => "The usual ones.");
      assert.match(w.screen.section("Files").rows[0].note, /could not be read/);
    });
  });

  describe("a save of the contract's tab", () => {
    async function saved(meanwhile, edit) {
      const w = await rig.project({ files });
      rig.model.script(submission([editOf("f.txt", "One\nand two"), editOf("g.txt")]));
      await w.act("new", { request: "Go" });
      const base = contractText(shownRevision(w.task));
      for (const [type, fields] of meanwhile) await w.act(type, fields);
      await w.act("editContract", { text: edit(base), base });
      return shownRevision(w.task);
    }
    const untick = ["tick", { path: "g.txt", ticked: false }];

    it("keeps a file unticked, with the instruction that was typed for it", async () => {
      const { files, contract } = await saved([untick], (text) =>
        text.replace("some files", "less").replace("Change it", "Mend it"),
      );
      assert.deepEqual(
        [files, contract.goal, contract.files.map(({ change }) => change)],
        [["f.txt"], "Change less.", ["One\nand two", "Mend it"]],
      );
    });

    it("keeps a file that was added and moved, and drops one that was deleted in the tab", async () => {
      const meanwhile = [["addFiles", { paths: ["h.txt"] }], ...Array(2).fill(["move", { path: "h.txt", by: -1 }])];
      const { files } = await saved(meanwhile, (text) => text.replace(/^- `g.*\n/m, ""));
      assert.deepEqual(files, ["h.txt", "f.txt"]);
    });

    it("adds a file that was typed", async () => {
      const { files } = await saved([untick], (text) => text.replace("- `f", "- `h.txt`\n- `f"));
      assert.deepEqual(files, ["h.txt", "f.txt"]);
    });
  });

  describe("a draft whose file has changed", () => {
    async function changedTo(text) {
      const w = await rig.approved({ files, modify: ["f.txt", "g.txt"] });
      await w.draft("b\n", "h\n");
      await w.save({ "f.txt": text });
      return w;
    }

    for (const [text, next] of [
      ["mine\n", "Draft `f.txt` again"],
      ["b\n", "Drop the draft"],
    ]) {
      it(`leads with "${next}" once the update is refused`, async () => {
        const w = await changedTo(text);
        const click = w.screen.button("Update the draft").send;
        const { text: reason } = await w.controller.dispatch(click);
        const { primary, actions } = afterRefusal(w.screen.next, { click, reason });
        assert.deepEqual([primary.label, actions.some(({ label }) => /^Update/.test(label))], [next, false]);
        rig.model.script(proposal("c\n"));
        await w.act(primary.send.type, primary.send);
        assert.match(w.screen.next.title, /to review/);
      });
    }

    it("asks for a save first while the file is unsaved", async () => {
      assert.equal(screenOf(await changedTo("mine\n"), { unsaved: ["f.txt"] }).next.primary.label, "Save all");
    });
  });

  for (const path of ["f.txt", "g.txt"]) {
    it(`shows Fix's explanation once, as Markdown, when it blames ${path}`, async () => {
      const w = await rig.approved({ files, checks: ["`exit 1`"] });
      await w.writeAndKeep("b\n");
      await w.act("runChecks");
      rig.model.script(blame(path), proposal("c\n"));
      await w.click("Fix");
      assert.deepEqual(w.screen.section("What is wrong").paragraphs, [
        { text: "The sum is off by one.", markdown: true },
      ]);
      assert.equal(JSON.stringify(w.screen).match(/off by one/g).length, 1);
    });
  }
});
