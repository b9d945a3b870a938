import assert from "node:assert/strict";
import { noticeView } from "../../../src/sidebar/view/task-view.ts";
import * as s from "./story.js";

const approved = s.approved();
const steps = ["Store it", "Show it"];
const backlog = {
  type: "started",
  request: "Store it",
  operation: "task",
  source: "pasted",
  backlog: { request: "All", steps },
};
const unticked = { path: "b", action: "edit", change: "", ticked: false };
const deleted = { path: "a", action: "delete", change: "" };
const unresolved = [{ text: "lib/", reason: "A folder", candidates: ["lib/x"] }];
const undone = { type: "undone", undo: { path: "a", from: "new", to: "old", writes: 1 } };
const running = s.checking();
const stream = { live: { stream: { text: "Thinking", activity: ["Read a"] } } };
const usage = { finishReason: "stop", iterations: 1, inputTokens: 7, outputTokens: 3 };
const accepted = [s.verified, s.accepted()];

/** Name, story, and the sections in their order. A closed one is in brackets. */
// biome-ignore format: a row a line.
const outlines = [
  ["inspecting", [s.step("INSPECT"), stream], "What the model is doing, Request, (Sessions)"],
  ["a reply", [s.replied("blocked")], "Reply, (Request), (Sessions)"],
  ["a contract", [s.drafted()], "Files, (Checks), Contract, (Request)"],
  ["a contract with a manual check", [s.drafted({ checks: [{ manual: "Look" }] })], "Files, Checks, Contract, (Request)"],
  ["an approval", [approved], "Files, (Checks), (Contract), (Request)"],
  ["an amendment", [approved, s.drafted({ amendment: "One more" })], "Reply, Amendment, Files, (Checks), (Contract), (Request)"],
  ["a copied step", [approved, s.writing("a", "manual")], "Files, (Checks), (Contract), (Request), (Sessions)"],
  ["a stale review", [s.verified, s.reviewed("met"), s.onDisk({ a: "edited" })], "Files, Checks, (Second opinion), (Contract), (Request), (Sessions)"],
  ["a dismissed change", [approved, s.outside, { type: "outsideDismissed", marks: { "README.md": "m" } }], "Files, (Checks), (Contract), (Request)"],
  ["one step of several", [backlog, approved], "Files, (Checks), (Contract), (Remaining steps), (Request)"],
  ["the end of that step", [backlog, accepted], "Files, (Checks), (Contract), Remaining steps, (Request), (Sessions)"],
];

/** By section: name, story, each row as `label: status [buttons]`, and the section's own buttons. */
// biome-ignore format: a row a line.
const rows = {
  Files: [
    ["a contract", [s.drafted()], ["☑ a [Move down]", "☑ b [Move up]"], "Open as a page, Add a file"],
    ["a new and an unticked file", [s.drafted({ files: ["a", unticked] }), s.onDisk({ a: null })], ["☑ a: new file [Move down]", "☐ b [Move up]"], "Open as a page, Add a file"],
    ["a deletion in a contract", [s.drafted({ files: [deleted] })], ["☑ a: to delete"], "Open as a page, Add a file"],
    ["an unresolved entry", [s.drafted({ files: [], unresolved })], ["lib/: unresolved [Use lib/x, Pick files, Drop]"], "Open as a page, Add a file"],
    ["an amendment", [s.implemented(), s.drafted()], ["☑ a: applied [Move down]", "☑ b [Move up]"], "Whole diff, Open as a page, Add a file"],
    ["an approval", [s.approved({ files: [deleted, "b"] })], ["a: to delete", "b: to draft [Skip]"], "Add a file"],
    ["a session", [approved, s.kept("a"), s.writing("b")], ["a: applied", "b: drafting"], "Whole diff, Add a file"],
    ["one draft, file by file", [approved, s.proposed("a")], ["☐ a", "b: to draft"], "Add a file"],
    ["a draft of a file", [approved, s.draft("a")], ["☐ a [Ask for a change, Drop the draft]", "b: to draft [Skip]"], "Show the diff, Add a file"],
    ["a move, which is one row", [s.drafted({ files: [{ path: "b", action: "move", from: "a", change: "" }, deleted] })], ["☑ b: to move"], "Open as a page, Add a file"],
    ["a write", [approved, s.written("a")], ["a: to review", "b: to draft"], "Whole diff, Add a file"],
    ["a deletion", [approved, s.proposed("a"), s.landed("proposal", null)], ["a: deleted", "b: to draft"], "Whole diff, Add a file"],
    ["a kept and a skipped file", [approved, s.kept("a"), { type: "skipped", path: "b" }], ["a: applied [Ask for a change, Undo]", "b: skipped [Ask for a change]"], "Whole diff, Add a file"],
    ["a later edit", [s.implemented(), s.onDisk({ a: "edited" })], ["a: applied, edited since [Ask for a change, Undo]"], "Whole diff, Add a file"],
    ["a stash", [s.implemented(), s.onDisk({ a: "old" }, { gone: ["a"] })], ["a: the change is gone [Ask for a change, Undo]"], "Whole diff, Add a file"],
    ["an undo", [s.implemented(), undone], ["a: undone [Show what was undone]"], "Add a file"],
    ["an acceptance", [accepted], ["a: applied [Undo]"], "Whole diff"],
  ],
  Checks: [
    ["a draft", [s.drafted({ checks: [{ command: "make" }, { manual: "Look" }] })], ["make: not run [Change the command]", "Look: manual [Set a command]"]],
    ["an approval", [approved], ["npm test: not run [Run, Change the command]"]],
    ["a run", [s.implemented(), running], ["npm test: running"]],
    ["a stopped run", [s.implemented(), running, s.stopped("check")], ["npm test: stopped [Run, Change the command, Report as passed, Report as failed]"]],
    ["a failure", [s.implemented(), s.checked(false)], ["npm test: failed [Run, Change the command, Report as passed, Report as failed]"]],
    ["an edit after the acceptance", [accepted, s.onDisk({ a: "edited" })], ["npm test: passed"]],
    ["an acceptance", [accepted], ["npm test: passed"]],
  ],
  Contract: [
    ["a problem in its text", [s.drafted({ problems: ["No goal"] })], ["No goal"], "Edit the text"],
    ["an acceptance", [accepted], [], "Open as a page"],
  ],
  Amendment: [["other files", [approved, s.drafted({ files: ["a", "c"] })], ["c: added", "b: removed"]]],
  Reply: [["a decomposition", [s.replied("decomposition", { steps, recommended: 1 })], ["Store it [Start this step]", "Show it: recommended"]]],
  "Remaining steps": [
    ["an approval", [backlog, approved], steps],
    ["an acceptance", [backlog, accepted], ["Store it [Start this step]", "Show it [Start this step]"]],
  ],
  "New problems": [["a write", [approved, s.written("a"), s.problem], ["No such name"], "Fix these"]],
  "Changed outside the contract": [
    ["a change", [approved, s.outside], ["README.md: changed"], "Dismiss"],
    ["an acceptance", [s.verified, s.accepted({ outside: ["x"] }), s.outside], ["x"]],
  ],
  "Second opinion": [["a doubt", [s.verified, s.reviewed("not met")], ["Dates show: not met"]]],
  "The commit differs from the task": [["a hook", [accepted, s.committed({ changed: ["a"], differences: [{ path: "x", kind: "not the task's" }] })], ["a: changed since you accepted", "x: not the task's"]]],
  "What the model is doing": [["a read", [s.step("INSPECT"), stream], ["Read a"]]],
  Sessions: [["a fault and a proposal", [s.failed("auth"), approved, s.proposed("a", { edited: true })], ["INSPECT: failed [Show what was sent]", "WRITE a: answered [Show what was sent, Show the draft, with your edits]"]]],
};

/** Section, name, story, and what its badge, paragraphs, notes and output say. */
// biome-ignore format: a row a line.
const texts = [
  ["Request", "the request", [s.step("INSPECT")], /Add dates/],
  ["What the model is doing", "the streamed text", [s.step("INSPECT"), stream], /Thinking/],
  ["Reply", "a question, whole", [s.replied("blocked", { headline: "Short" })], /The whole reply/],
  ["Reply", "a decomposition's headline", [s.replied("decomposition", { steps, headline: "Too broad" })], /^Too broad$/],
  ["Contract", "its id, its terms and what is enforced", [s.drafted({ terms: { forbidden: "New packages" } })], /T-1.*New packages.*list of files is enforced/s],
  ["Amendment", "an instruction before and after", [approved, s.drafted({ files: ["a", { ...deleted, path: "b", change: "Drop it" }] })], /Change b\nDelete the file. Drop it/],
  ["Amendment", "that it changes nothing", [approved, s.drafted()], /changes nothing/],
  ["Files", "the progress, and what is still to change", [approved, s.kept("a")], /^1 of 2 applied\nChange b$/],
  ["Files", "how many drafts wait", [approved, s.draft("a")], /^1 of 2 drafted\n/],
  ["Checks", "a failure's exit code and output", [s.implemented(), s.checked(false, { output: "Boom" })], /exit code 1.*Boom/s],
  ["Checks", "that a failure outlasts a stop", [s.implemented(), s.checked(false), running, s.stopped("check")], /earlier failure stands/],
  ["Checks", "that there are none", [s.drafted({ checks: [] })], /cannot be PASS/],
  ["Checks", "why the model cannot run them", [approved, { mayRunCommands: true }], /not offered run_commands/],
  ["Second opinion", "a review in no form", [s.verified, s.reviewed("unclear")], /The whole review/],
  ["New problems", "where each is", [approved, s.written("a"), s.problem], /a:3/],
  ["Sessions", "the tokens and the fault", [s.failed("auth"), { type: "spent", job: "INSPECT", usage }], /7 tokens in, 3 out.*It broke/s],
];

/** Name, story, and the badge and links under the title. */
// biome-ignore format: a row a line.
const headings = [
  ["a contract", [s.drafted()], "PLANNED, scripted"],
  ["an answer", [s.replied("answer")], "ANSWERED, scripted"],
  ["a blocker", [s.replied("blocked"), s.noModel], "BLOCKED, No model"],
  ["a failure", [s.implemented(), s.checked(false)], "FAIL, scripted"],
  ["a pass", [s.verified], "PASS, scripted"],
  ["a running check", [s.implemented(), running], "CHECKING, scripted"],
  ["a commit", [accepted, s.committed()], "PASS, scripted"],
  ["a commit with no checks", [s.implemented({ checks: [] }), s.accepted({ outcome: "READY FOR CHECK" }), s.committed()], "COMMITTED, scripted"],
  ["a copied step in one of two folders", [backlog, s.step("INSPECT", "manual"), { folder: "web" }], "WAITING, in web, Pasted envelope, Manual route"],
];

/** A step's fault, and the buttons of its notice. */
const cures = [
  ["auth", "Refused.", "Enter a key, Change the model"],
  ["settings", "Enter a key first.", "Enter a key, Change the model"],
  ["settings", "No such tool.", "Open settings"],
  ["runner", "It failed.", "Open settings"],
  ["unreachable", "No answer.", "Test connection, Change the model"],
  ["stall", "It went silent.", "Change the model, Show the log"],
];

const labels = (actions = []) => actions.map(({ label }) => label).join(", ");
const sectionOf = (story, title) => s.viewAfter(story).sections.find((section) => section.title === title);

function lineOf({ tick, label, status, tools = [], actions = [] }) {
  const buttons = labels([...tools, ...actions]);
  return [tick && (tick.checked ? "☑ " : "☐ "), label, status && `: ${status}`, buttons && ` [${buttons}]`].join("");
}

describe("sidebar: sections", () => {
  for (const [name, story, outline] of outlines) {
    it(`after ${name}: ${outline}`, () => {
      const titles = s.viewAfter(story).sections.map(({ title, open }) => (open ? title : `(${title})`));
      assert.equal(titles.join(", "), outline);
    });
  }

  for (const [title, cases] of Object.entries(rows)) {
    for (const [name, story, lines, buttons = ""] of cases) {
      it(`${title}, after ${name}`, () => {
        const section = sectionOf(story, title);
        assert.deepEqual([section.rows.map(lineOf), labels(section.actions)], [lines, buttons]);
      });
    }
  }

  for (const [title, name, story, pattern] of texts) {
    it(`${title} tells ${name}`, () => {
      const { badge, paragraphs = [], rows = [], stream, note } = sectionOf(story, title);
      const inner = [
        ...paragraphs.flatMap(({ was, text }) => [was, text]),
        ...rows.flatMap((row) => [row.note, row.output]),
      ];
      assert.match([badge, ...inner, stream, note].filter(Boolean).join("\n"), pattern);
    });
  }
});

describe("sidebar: the heading and the notice", () => {
  for (const [name, story, heading] of headings) {
    it(`after ${name}: ${heading}`, () => {
      const { badge, asides, links } = s.viewAfter(story);
      assert.equal([badge.text, ...asides, labels(links)].join(", "), heading);
    });
  }

  for (const [kind, message, buttons] of cures) {
    it(`offers ${buttons} for the fault ${kind}, and not for a later notice`, () => {
      const task = s.taskAfter([s.failed(kind, message)]);
      assert.equal(labels(noticeView({ text: message }, task).actions), buttons);
      assert.deepEqual(noticeView({ text: "Something else." }, task).actions, []);
    });
  }

  it("offers a refusal's remedy", () => {
    const offers = ["save", "openFolder", "takeOver"].map((remedy) =>
      labels(noticeView({ text: "No.", remedy }).actions),
    );
    assert.deepEqual(offers, ["Save all", "Open a folder", "Take over here"]);
  });
});
