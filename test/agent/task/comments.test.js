import assert from "node:assert/strict";
import { placedThreads } from "../../../src/project/threads.ts";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { findings, readState, unanswered } from "../../../src/task/threads.ts";
import { until } from "../../support/agent.js";
import { blame, call, edit, editOf, proposal, tree, useRig } from "../../support/task-rig.js";

const middle = "keep 1\nkeep 2\nkeep 3\nkeep 4\n";
const text = (top, bottom) => `${top}\n${middle}${bottom}\n`;
const files = {
  "a.txt": text("top", "bottom"),
  "b.txt": "b\n",
  "other.txt": "",
  "check.js": 'process.exit(/bad/.test(require("fs").readFileSync("a.txt", "utf8")) ? 1 : 0)',
};

describe("task: reviewing the drafts", function () {
  this.timeout(120_000);
  const rig = useRig();

  async function drafted(options) {
    const w = await rig.project({ files, git: true, settings: { sessionsAtOnce: 4 }, ...options });
    const entries = [editOf("a.txt"), editOf("b.txt"), { ...editOf("new.txt"), action: "create" }];
    await w.agree(entries, { checks: [{ command: "node check.js" }] });
    await w.draft(text("first change", "second change"), "B\n", "one\ntwo\n");
    rig.model.reset();
    return w;
  }
  const rehearsal = { mode: "auto" };
  const draftOf = (w, path) => w.drafts.find((draft) => draft.path === path);
  const textOf = (w, path) => w.stored(draftOf(w, path).proposal.after);
  const talk = (w) =>
    w.task.threads.map(({ comments }) => comments.map(({ by, text }) => `${by}: ${text}`).join(" / "));
  const markers = () => rig.model.requests.map(({ marker }) => marker).sort();

  describe("with comments", () => {
    it("gives each file one session, at once, and rehearses again", async () => {
      const w = await drafted({ rehearsal });
      await w.act("rehearse");
      const before = tree(w.root);
      await w.act("comment", { path: "a.txt", line: 6, text: "Shorter" });
      await w.act("comment", { path: "a.txt", line: 1, text: "Why?" });
      await w.act("comment", { path: "new.txt", line: 2, text: "In capitals" });
      assert.equal(rig.model.requests.length, 0);
      rig.model.respond(async ({ marker }) => {
        await until(() => rig.model.requests.length === 2);
        return marker === "WRITE a.txt"
          ? proposal({ ...edit("second change", "2nd"), answers: ["Done.", "The contract says so."] })
          : proposal({ ...edit("two", "TWO"), summary: "Capitals." });
      });
      assert.equal((await w.act("sendComments")).rehearsal.status, "passed");
      assert.deepEqual([markers(), w.task.trials.length, tree(w.root)], [["WRITE a.txt", "WRITE new.txt"], 2, before]);
      assert.deepEqual(
        [await textOf(w, "a.txt"), await textOf(w, "new.txt")],
        [text("first change", "2nd"), "one\nTWO\n"],
      );
      assert.deepEqual(talk(w), [
        "developer: Shorter / model: Done.",
        "developer: Why? / model: The contract says so.",
        "developer: In capitals / model: Capitals.",
      ]);
      assert.match(
        rig.model.requests.find(({ marker }) => marker === "WRITE a.txt").system,
        /1\. On line 6, `second change`\nDeveloper: Shorter/,
      );
      assert.deepEqual(
        w.drafts.map(({ path, by }) => `${path} ${by}`),
        ["a.txt comments", "b.txt model", "new.txt comments"],
      );
      assert.match(recordMarkdown(w.task, w.controller.open.disk), /`a.txt:6`, the developer: `Shorter`/);
      await w.refuses(/No comment is waiting/, "sendComments");
    });

    it("follows a line through edits and a reload", async () => {
      const w = await drafted();
      await w.act("comment", { path: "a.txt", line: 6, text: "Here" });
      w.editor.proposal = { [draftOf(w, "a.txt").step]: `typed\ntyped too\n${text("first change", "second change")}` };
      await w.act("comment", { path: "a.txt", line: 2, text: "On a line that is not saved" });
      const later = await w.restart();
      const placed = await placedThreads(later.controller.open);
      assert.deepEqual(
        placed.map(({ line, anchor }) => `${line} ${anchor.quote}`),
        ["8 second change", "2 typed too"],
      );
    });

    it("keeps the draft and the comment after a fault, and takes an answer in words alone", async () => {
      const w = await drafted({ rehearsal });
      await w.act("rehearse");
      const { id } = draftOf(w, "a.txt");
      await w.act("comment", { path: "a.txt", line: 1, text: "Why?" });
      rig.model.script({ status: 400, message: "No." });
      await w.act("sendComments");
      assert.deepEqual([draftOf(w, "a.txt").id, unanswered(w.task).length], [id, 1]);
      for (const reply of ["Because.", proposal({ answers: ["Because."] })]) {
        rig.model.script(reply);
        const { notice } = await w.act("sendComments");
        assert.deepEqual([notice, draftOf(w, "a.txt").id, w.task.trials.length], [undefined, id, 1]);
        assert.match(talk(w)[0], /model: Because\.$/);
        await w.act("comment", { path: "a.txt", text: "Really?", thread: w.task.threads[0].id });
      }
    });

    it("leaves a comment that comes during the session for the next click", async () => {
      const w = await drafted();
      await w.act("comment", { path: "b.txt", line: 1, text: "One" });
      rig.model.script(async () => {
        await w.begin("comment", { path: "b.txt", text: "Two", thread: w.task.threads[0].id });
        await w.begin("comment", { path: "a.txt", line: 1, text: "Three" });
        return proposal({ content: "BB\n", answers: ["Done."] });
      });
      await w.act("sendComments");
      assert.deepEqual(talk(w), ["developer: One / model: Done. / developer: Two", "developer: Three"]);
      assert.deepEqual([markers(), unanswered(w.task).length], [["WRITE b.txt"], 2]);
    });

    it("acts on a comment after the amendment that its session asked for", async () => {
      const w = await drafted();
      await w.act("comment", { path: "b.txt", line: 1, text: "Rename it" });
      rig.model.script(blame("other.txt"));
      assert.equal((await w.act("sendComments")).state, "PROPOSED");
      rig.model.respond(() => proposal("renamed\n"));
      await w.act("approve", { goal: "draftAll" });
      assert.deepEqual(
        [await textOf(w, "b.txt"), await textOf(w, "other.txt"), unanswered(w.task)],
        ["renamed\n", "renamed\n", []],
      );
    });

    it("refuses an empty comment, and one on no draft or no line", async () => {
      const w = await drafted();
      await w.refuses(/Type your comment/, "comment", { path: "a.txt", line: 1, text: " " });
      await w.refuses(/other.txt has no draft/, "comment", { path: "other.txt", line: 1, text: "x" });
      await w.refuses(/has no line 40/, "comment", { path: "a.txt", line: 40, text: "x" });
    });

    it("edits a file's proposal, file by file, and starts no other file", async () => {
      const w = await rig.approved({ files, modify: ["b.txt", "a.txt"] });
      await w.propose("B\n");
      rig.model.script(proposal(edit("B", "BB")));
      await w.act("reply", { text: "Twice" });
      assert.deepEqual(
        [w.statuses, await textOf(w, "b.txt"), markers()],
        [["proposed", "todo"], "BB\n", ["WRITE b.txt", "WRITE b.txt"]],
      );
    });
  });

  describe("with a request for a change", () => {
    it("has the drafts edited, and plans nothing", async () => {
      const w = await drafted();
      rig.model.script(blame("new.txt"), proposal(edit("two", "TWO")));
      const { state } = await w.act("reply", { text: "Shout the second line" });
      assert.deepEqual([state, w.task.revisions.length, await textOf(w, "new.txt")], ["APPROVED", 1, "one\nTWO\n"]);
      assert.deepEqual(markers(), ["VALIDATE", "WRITE new.txt"]);
      assert.match(rig.model.requests[1].system, /Shout the second line.*Mend new\.txt/s);
    });

    it("asks for an amendment if another file is needed, and goes on after it", async () => {
      const w = await drafted();
      rig.model.script(blame("b.txt", "other.txt"));
      assert.equal((await w.act("reply", { text: "There too" })).state, "PROPOSED");
      rig.model.respond(({ marker }) => proposal(`${marker}\n`));
      await w.act("approve", { goal: "draftAll" });
      assert.deepEqual([await textOf(w, "b.txt"), w.drafts.length], ["WRITE b.txt\n", 4]);
    });

    it("answers a question, and keeps every draft", async () => {
      const w = await drafted();
      rig.model.script(call("request_changes", { reason: "It is needed.", files: [] }));
      await w.act("reply", { text: "Why b?" });
      assert.deepEqual([w.task.reply.text, w.drafts.length], ["It is needed.", 3]);
    });
  });

  describe("by dropping a hunk", () => {
    it("takes out just that one, and can put it back", async () => {
      const w = await drafted();
      await w.refuses(/changes nothing at line 3/, "dropHunk", { path: "a.txt", line: 3 });
      await w.act("dropHunk", { path: "a.txt", line: 6 });
      assert.equal(await textOf(w, "a.txt"), text("first change", "bottom"));
      await w.act("restoreHunk", { path: "a.txt" });
      assert.equal(await textOf(w, "a.txt"), text("first change", "second change"));
      await w.refuses(/No dropped hunk/, "restoreHunk", { path: "a.txt" });
      await w.act("dropHunk", { path: "b.txt", line: 1 });
      assert.deepEqual(w.statuses, ["proposed", "skipped", "proposed"]);
      assert.match(w.screen.next.warnings.join(), /still lists `b\.txt`.*PARTIAL/);
      await w.click("Take `b.txt` out of the contract");
      await w.act("approve");
      assert.equal((await w.act("applyAndCommit")).state, "COMMITTED");
    });

    it("tells later sessions, and flags its return for as long as it is back", async () => {
      const w = await drafted();
      await w.act("dropHunk", { path: "a.txt", line: 6 });
      for (const change of [edit("bottom", "second change"), edit("first", "1st")]) {
        await w.act("comment", { path: "a.txt", line: 1, text: "More" });
        rig.model.script(proposal(change));
        await w.act("sendComments");
        assert.match(rig.model.requests.at(-1).system, /dropped this hunk from a\.txt.*\+second change/s);
        assert.deepEqual(draftOf(w, "a.txt").proposal.warnings, [
          "It brings back a hunk that you dropped: second change",
        ]);
      }
    });
  });

  it("keeps a tick through the developer's own change, and not through the model's", async () => {
    const w = await drafted();
    const state = () => readState(w.task, draftOf(w, "a.txt"));
    await w.act("markRead", { path: "a.txt", hash: draftOf(w, "a.txt").proposal.after });
    await w.act("dropHunk", { path: "a.txt", line: 6 });
    assert.equal(state(), "read");
    await w.act("comment", { path: "a.txt", line: 1, text: "More" });
    rig.model.script(proposal(edit("first", "1st")));
    await w.act("sendComments");
    assert.equal(state(), "changed");
  });

  it("gets a second opinion as threads, which change nothing until they are sent", async () => {
    const w = await drafted();
    const review =
      "1. NOT MET — See below.\n- `a.txt:6` — Not asked for: a second change\nother.txt:1 — No draft\nVerdict: FAIL";
    for (const _ of [1, 2]) {
      rig.model.script(review);
      await w.act("validate", { route: "session" });
    }
    assert.match(rig.model.requests[0].system, / {3}6 \+second change/);
    assert.deepEqual([talk(w), findings(w.task)[0].anchor.line], [["review: Not asked for: a second change"], 6]);
    assert.deepEqual([w.statuses.join(), w.summary.outcome], ["proposed,proposed,proposed", undefined]);
    await w.refuses(/No comment is waiting/, "sendComments");
    rig.model.script(proposal(edit("second change", "bottom")));
    await w.act("sendComments", { findings: true });
    assert.equal(await textOf(w, "a.txt"), text("first change", "bottom"));
  });
});
