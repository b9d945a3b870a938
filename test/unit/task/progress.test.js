import assert from "node:assert/strict";
import MarkdownIt from "markdown-it";
import { plainMessage } from "../../../src/task/commit-message.ts";
import { keep as decideKeep } from "../../../src/task/decide-files.ts";
import { evolve } from "../../../src/task/evolve.ts";
import { recordMarkdown } from "../../../src/task/markdown.ts";
import { noticeOf } from "../../../src/task/notice.ts";
import { outcomeOf, stateOf } from "../../../src/task/progress.ts";
import { settle } from "../../../src/task/settle.ts";
import { emptyTask } from "../../../src/task/state.ts";

const replay = (...events) =>
  events.flat().reduce((task, event) => evolve(task, event, "now"), emptyTask("id", "/p", "then"));
const holding = (hash, rest) => ({
  files: new Map([["f", hash]]),
  gone: [],
  drift: { same: [], other: ["g"] },
  ...rest,
});
const disk = holding("new");

const drafted = ({ text = "", fields = [], ...terms } = {}) => ({
  type: "contractRevised",
  revision: {
    text,
    fields,
    files: ["f"],
    contract: { files: [], checks: [{ manual: "one" }, { manual: "two" }], ...terms },
  },
});
const approval = { type: "approved", revision: 0 };
const approved = [drafted(), approval];
const proposed = [
  { type: "jobStarted", job: "s", kind: "session", goal: "fileByFile" },
  { type: "stepStarted", job: "s", kind: "WRITE", path: "f", origin: { before: "old" } },
  { type: "draftMade", job: "s", proposal: { after: "new" } },
  { type: "jobEnded", job: "s", end: "done" },
];
const written = [...proposed, { type: "landed", path: "f", after: "new", by: "proposal" }];
const keep = { type: "kept", path: "f", hash: "new" };
const kept = [...approved, ...written, keep];
const result = (check, passed, rest) => ({
  type: "checked",
  evidence: { check, passed, hashes: { f: "new" }, survey: "same", ...rest },
});
const rerun = { type: "jobStarted", job: "run", kind: "check", about: "one" };
const accepted = {
  type: "accepted",
  outcome: "PASS",
  hashes: { f: "new" },
  gone: [],
  drift: { same: [] },
  outside: [],
};
const passed = [result("one", true), result("two", true)];

describe("task: states and outcomes", () => {
  for (const [name, events, state, outcome] of [
    ["nothing yet", [], "DRAFTING"],
    ["a blocker", [{ type: "replied", reply: { kind: "blocked" } }], "BLOCKED", "BLOCKED"],
    ["a contract", [drafted()], "PROPOSED"],
    ["checks that passed before the write", [approved, passed], "APPROVED"],
    ["a write under review", [approved, written, passed], "APPROVED"],
    ["kept files", [kept], "IMPLEMENTED", "READY FOR CHECK"],
    ["no checks at all", [drafted({ checks: [] }), approval, written, keep], "IMPLEMENTED", "READY FOR CHECK"],
    [
      "the model's verdict",
      [kept, { type: "reviewed", review: { verdict: "PASS" } }],
      "IMPLEMENTED",
      "READY FOR CHECK",
    ],
    ["one pass of two", [kept, passed[0]], "VERIFICATION_PENDING", "READY FOR CHECK"],
    ["a later failure", [kept, passed, result("one", false)], "VERIFICATION_PENDING", "FAIL"],
    [
      "a pass for other bytes",
      [kept, passed, result("one", true, { hashes: { f: "old" } })],
      "VERIFICATION_PENDING",
      "READY FOR CHECK",
    ],
    ["a check that runs again", [kept, passed, rerun], "VERIFICATION_PENDING", "READY FOR CHECK"],
    [
      "a pass for another project",
      [kept, passed, result("one", true, { survey: "other" })],
      "VERIFICATION_PENDING",
      "READY FOR CHECK",
    ],
    [
      "a pass for an unknown project",
      [kept, passed, result("one", true, { survey: "" })],
      "VERIFICATION_PENDING",
      "READY FOR CHECK",
    ],
    ["a pass for this project", [kept, passed, result("one", true, { survey: "same" })], "VERIFIED", "PASS"],
    ["a failure that runs again", [kept, result("one", false), rerun], "VERIFICATION_PENDING", "FAIL"],
    [
      "a failure whose next run was stopped",
      [kept, result("one", false), rerun, { type: "jobEnded", job: "run", end: "stopped" }],
      "VERIFICATION_PENDING",
      "FAIL",
    ],
    [
      "an undo after acceptance",
      [kept, passed, accepted, { type: "undone", undo: { path: "f", writes: 1 } }],
      "APPROVED",
    ],
    ["every pass", [kept, passed], "VERIFIED", "PASS"],
    ["a skipped file", [approved, { type: "skipped", path: "f" }, passed], "VERIFIED", "PARTIAL"],
    ["an amendment", [kept, passed, drafted()], "PROPOSED"],
    ["a rejected amendment", [kept, passed, drafted(), { type: "amendmentRejected" }], "VERIFIED", "PASS"],
    ["an abandoned task", [kept, passed, { type: "abandoned" }], "ABANDONED"],
  ]) {
    it(`${name}: ${state}, ${outcome ?? "no outcome"}`, () => {
      const task = replay(...events);
      assert.deepEqual([stateOf(task, disk), outcomeOf(task, disk)], [state, outcome]);
    });
  }

  it("decides nothing about a file that cannot be read", () => {
    assert.deepEqual(settle(replay(approved, proposed), holding("unreadable")), []);
    assert.throws(() => decideKeep(replay(approved, written), holding("unreadable")), /cannot be read/);
  });

  it("does not claim that nothing was written when a formatter follows Apply at once", () => {
    const events = [...approved, ...proposed, { type: "applying", paths: ["f"] }];
    const notice = noticeOf(replay(events, settle(replay(events), holding("formatted"))));
    assert.match(notice, /just as the draft was applied/);
  });
});

describe("task: the record", () => {
  it("keeps a model's and a check's text from becoming Markdown", () => {
    const text = "`` ` ```\n````\n![x](https://example.invalid/x) <img src=x> [y](command:y)";
    const goal = text.replaceAll("\n", " ");
    const fields = [{ name: "Task ID", value: goal }];
    const task = replay(drafted({ text, fields, goal, checks: [{ manual: text }] }), approval, written, keep, [
      result(text, true, { output: text, note: text }),
      { type: "reviewed", review: { text, hashes: {} } },
      {
        type: "accepted",
        outcome: "PASS",
        reason: text,
        hashes: { f: "new" },
        gone: [],
        drift: { same: [] },
        outside: [text],
      },
    ]);
    const html = new MarkdownIt({ html: true, linkify: true }).render(recordMarkdown(task, disk));
    assert.equal(html.match(/example\.invalid/g).length, 9);
    assert.doesNotMatch(html, /<(img|a) /);
  });

  it("gives a commit message with the task's own id where the contract has none", () => {
    const task = replay(drafted({ goal: "Add dates.\nMore." }), approval);
    assert.equal(plainMessage(task), "Add dates\n\nTask-Id: id");
  });
});
