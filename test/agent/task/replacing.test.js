import assert from "node:assert/strict";
import { contractText } from "../../../src/tcaf/print.ts";
import { edit, editOf, submission, useRig } from "../../support/task-rig.js";

const replacing = (path, ...replace) => ({ ...editOf(path, "Rename it"), replace });
const word = { find: "total", with: "sum", wholeWord: true };

describe("task: replacements", () => {
  const rig = useRig();
  const applied = async (w) => {
    await w.act("draftAll");
    await w.act("applyAll");
  };

  it("renames in 36 files with one small request, and keeps every other byte", async () => {
    const paths = Array.from({ length: 36 }, (_, at) => `src/f${at}.js`);
    const w = await rig.project({
      files: Object.fromEntries(
        paths.map((path) => [path, "\ufefftotal(subtotal, étotal, $total);\r\n_total.total\n"]),
      ),
    });
    rig.model.script(submission(paths.map((path) => replacing(path, word))));
    await w.act("new", { request: "Rename total to sum" });
    await w.act("approve");
    await applied(w);
    assert.deepEqual(
      [...new Set(paths.map((path) => w.read(path)))],
      ["\ufeffsum(subtotal, étotal, $total);\r\n_total.sum\n"],
    );
    assert.deepEqual([rig.model.requests.length, rig.model.requests[0].bytes < 20_000], [1, true]);
  });

  it("takes texts literally and in order, also after the contract's text has been edited", async () => {
    const w = await rig.project({ files: { "f.txt": "a.*  `b`\r\nc axx\r\n" } });
    await w.agree([replacing("f.txt", { find: ".*  `b`\nc", with: "$&**é**\n__" }, { find: "$&", with: "$1" })]);
    await w.act("editContract", {
      text: contractText(w.task.revisions[0]).replace("Change some files.", "Another goal"),
    });
    await w.act("approve");
    await applied(w);
    assert.deepEqual([w.read(), rig.model.requests.length], ["a$1**é**\r\n__ axx\r\n", 0]);
  });

  it("sends one that finds nothing back to the model, and fails if the text has gone since", async () => {
    const w = await rig.project({ files: { "f.txt": "subtotal\n" } });
    rig.model.script(
      submission([replacing("f.txt", word)]),
      submission([replacing("f.txt", { find: "sub", with: "" })]),
    );
    await w.act("new", { request: "Go" });
    assert.match(JSON.stringify(rig.model.requests[1].toolResults), /does not have the word/);
    await w.act("approve");
    await w.save({ "f.txt": "mine\n" });
    assert.match((await w.act("draftAll")).notice, /f.txt does not have "sub"/);
    assert.deepEqual(w.statuses, ["todo"]);
  });

  it("sends a swap back to the model, and names above Apply what a replacement leaves", async () => {
    const w = await rig.project({ files: { "f.txt": "left right subtotal total\n" } });
    const swap = (...pairs) => replacing("f.txt", ...pairs.map(([find, fresh]) => ({ find, with: fresh })), word);
    rig.model.script(
      submission([swap(["left", "right"], ["right", "left"])]),
      submission([swap(["left", "TMP"], ["right", "left"], ["TMP", "right"])]),
    );
    await w.act("new", { request: "Go" });
    assert.match(JSON.stringify(rig.model.requests[1].toolResults), /also changes what an earlier replacement wrote/);
    await w.act("approve", { goal: "draftAll" });
    assert.match(w.screen.next.warnings.join(), /not replaced inside longer words: "subtotal" \(line 1\)/);
    await w.act("applyAll");
    assert.equal(w.read(), "right left subtotal sum\n");
  });

  it("neither finds nor changes a key", async () => {
    const key = `ghp_${"aB3dE6gH9".repeat(4)}`;
    const w = await rig.project({ files: { "f.txt": `aB3 ${key}\n` } });
    await w.agree([replacing("f.txt", { find: "aB3", with: "x" })]);
    await applied(w);
    assert.equal(w.read(), `x ${key}\n`);
  });

  it("is made once when it is redone, anew when it is amended, and by a model when more is asked", async () => {
    const w = await rig.project();
    await w.agree([replacing("f.txt", { find: "a", with: "aa" })]);
    const draft = () => w.stored(w.drafts[0].proposal.after);
    await w.act("draftAll");
    await w.act("authorize", { route: "session", path: "f.txt" });
    assert.equal(await draft(), "aa\n");
    rig.model.script(submission([replacing("f.txt", { find: "a", with: "b" })]));
    await w.act("reply", { text: "No, b", plan: true });
    await w.act("approve", { goal: "draftAll" });
    assert.equal(await draft(), "b\n");
    await w.act("reject", { reason: "And c" });
    await w.propose(edit("a", "bc"));
    assert.match(rig.model.requests.at(-1).system, /Replace every "a" with "b"/);
  });

  it("can be proposed without tools, as can a move and a generated file", async () => {
    const w = await rig.project({ files: { "f.txt": "total\n", "old.txt": "o\n" }, settings: { tools: "off" } });
    const files = [
      replacing("f.txt", word),
      { path: "new.txt", action: "move", from: "old.txt", change: "" },
      { path: "made.txt", action: "generate", command: "echo made> made.txt", change: "" },
    ];
    rig.model.script(JSON.stringify({ goal: "Go", files, checks: [] }));
    await w.act("new", { request: "Go" });
    await w.act("approve");
    await applied(w);
    assert.match(JSON.stringify(rig.model.requests[0].body.response_format), /"move".*"generate".*"replace"/);
    assert.deepEqual(
      [w.read(), w.read("new.txt"), w.read("made.txt").trim(), rig.model.requests.length],
      ["sum\n", "o\n", "made", 1],
    );
  });
});
