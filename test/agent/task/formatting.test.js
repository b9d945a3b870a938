import assert from "node:assert/strict";
import { readOutline } from "../../../src/tcaf/outline.ts";
import { contractText } from "../../../src/tcaf/print.ts";
import { nodeCodec } from "../../support/target.js";
import { blame, editOf, proposal, submission, tree, useRig } from "../../support/task-rig.js";

const tools = {
  // It rewrites every text file, as UTF-8 with LF, as many formatters do.
  "format.js": `const fs = require("fs");
for (const name of fs.readdirSync(".").filter((name) => name.endsWith(".txt")))
  fs.writeFileSync(name, fs.readFileSync(name, "utf8").replace(/ +/g, " ").replaceAll("\\r", ""));`,
  "check.js": `const read = (name) => require("fs").readFileSync(name, "latin1");
process.exit(/new  |wrong/.test(read("f.txt")) || read("other.txt") !== "not  mine\\n" ? 1 : 0);`,
  "other.txt": "not  mine\n",
};
const old = `old  slip\r\n${"same\r\n".repeat(6)}`;

describe("task: the formatter", function () {
  this.timeout(120_000);
  const rig = useRig();

  async function drafted(draft, { file = old, format = "node format.js", encoding, ...rehearsal } = {}) {
    const files = { ...tools, "f.txt": file };
    const w = await rig.project({
      files,
      git: true,
      target: { codec: nodeCodec(encoding) },
      rehearsal: { mode: "auto", proofSeconds: 0, ...rehearsal },
    });
    rig.model.script(submission([editOf("f.txt")], { format, checks: [{ command: "node check.js" }] }));
    await w.act("new", { request: "Go" });
    assert.ok(w.screen.next.code.includes(format));
    await w.act("approve");
    await w.draft(draft);
    rig.model.reset();
    return w;
  }
  const draftOf = (w) => w.stored(w.drafts[0].proposal.after);

  for (const mode of ["auto", "copy"]) {
    it(`mends a slip with no request, and changes nothing else (${mode})`, async () => {
      const w = await drafted(`${old}new  line\n`, { mode });
      const before = tree(w.root);
      assert.equal((await w.act("rehearse")).rehearsal.status, "passed");
      assert.deepEqual([rig.model.requests.length, tree(w.root), w.drafts[0].by], [0, before, "formatter"]);
      assert.equal((await w.act("applyAll", { goal: "check" })).outcome, "PASS");
      assert.deepEqual(tree(w.root), { ...before, "f.txt": `${old}new line\r\n` });
    });
  }

  it("leaves what the developer typed, also after a repair", async () => {
    const w = await drafted(`${old}wrong\n`);
    await w.act("editProposal", { step: w.drafts[0].step, text: `${old}typed  so\nkept\nwrong\n` });
    rig.model.script(blame("f.txt"), proposal({ edits: [{ old_text: "wrong", new_text: "kept\nkept\nnew  line" }] }));
    await w.act("rehearse");
    assert.match(await draftOf(w), /typed {2}so\r\n/);
  });

  it("does not bring back a hunk that the developer dropped", async () => {
    const w = await drafted("old slip\nsame\nnew line\n", { file: "old  slip\nsame\n" });
    await w.act("dropHunk", { path: "f.txt", line: 1 });
    await w.act("rehearse");
    assert.equal(await draftOf(w), "old  slip\nsame\nnew line\n");
  });

  it("knows a typed line again after its hunk was dropped and put back", async () => {
    const w = await drafted(`${old}new line\n`);
    await w.act("editProposal", { step: w.drafts[0].step, text: `${old.slice(0, -12)}typed  so\nsame\nnew line\n` });
    await w.act("dropHunk", { path: "f.txt", line: 6 });
    await w.act("restoreHunk", { path: "f.txt" });
    await w.act("rehearse");
    assert.match(await draftOf(w), /typed {2}so\r\n/);
  });

  it("makes a rehearsal stale when its command changes", async () => {
    const w = await drafted(`${old}new line\n`);
    await w.act("rehearse");
    await w.act("editContract", { text: contractText(w.task.revisions[0]).replace("format.js", "format.js all") });
    assert.match(w.screen.next.code, /format\.js all/);
    assert.equal((await w.act("approve")).rehearsal.status, "stale");
    assert.equal((await w.act("rehearse")).rehearsal.status, "passed");
  });

  it("takes nothing from a formatter that damages the encoding, or that is missing", async () => {
    const latin = await drafted("new  é\n", { file: Buffer.from("café\n", "latin1"), rounds: 0, encoding: "latin1" });
    await latin.act("rehearse");
    assert.deepEqual([latin.drafts[0].by, latin.task.trials[0].formatting.left], ["model", ["f.txt"]]);

    const w = await drafted(`${old}new line\n`, { format: "no-such-formatter" });
    assert.equal((await w.act("rehearse")).rehearsal.status, "passed");
    assert.match(w.task.trials[0].formatting.trouble, /could not find `no-such-formatter`/);
  });

  it("outlasts an edit of the contract's text, and can be typed there", async () => {
    const w = await drafted(`${old}new\n`, { format: 'prettier --write "src/**/*.ts"' });
    const text = contractText(w.task.revisions[0]);
    await w.act("editContract", { text: text.replace("Change some", "Change two") });
    assert.equal(w.task.revisions[1].contract.format, 'prettier --write "src/**/*.ts"');
    const typed = (line) => readOutline(`Goal: x\nModify: a.txt\n${line}\n`).terms.format;
    assert.deepEqual(["Format command: `cargo fmt`", "Format command: none", "Format: `json`"].map(typed), [
      "cargo fmt",
      undefined,
      undefined,
    ]);
  });
});
