import assert from "node:assert/strict";
import { contractHtml } from "../../../src/sidebar/view/contract-page.ts";
import { statusCard } from "../../../src/sidebar/view/next.ts";
import { statusOf } from "../../../src/store/tasks.ts";
import * as s from "./story.js";

const drafts = [s.approved(), s.draft("b"), s.draft("a"), s.inGit, s.rehearsing];
const passed = [drafts, s.tried(0)];
const lock = { path: "lock", action: "generate", change: "", command: "make" };
const generated = [
  s.approved({ files: ["a", lock] }),
  s.draft("a"),
  s.draft("lock", { command: "make", after: "old", added: 0, removed: 0 }),
  s.inGit,
];
const previewed = [generated, s.tried(0, { made: { lock: "made" }, lines: { lock: { added: 40, removed: 5 } } })];
const finding = s.commented("a", "Off by one", "review");
const stoppedEarly = [drafts, { ...s.job("trial"), goal: "rehearse" }, s.stopped("trial")];
const applied = (path) => s.landed("proposal", "new", path);
const undone = (path) => ({ type: "undone", undo: { path, from: "new", to: "old", writes: 1 } });
const APPLY = "Apply and run the checks";

const sectionOf = (story, title) => s.viewAfter(story).sections.find((section) => section.title === title);
const labels = (actions) => actions.map(({ label }) => label);

describe("sidebar: the primary button at review", () => {
  // biome-ignore format: a row a line.
  for (const [name, story, label] of [
    ["a passed rehearsal", [passed], "Apply and commit"],
    ["no rehearsal", [drafts], "Apply and commit"],
    ["the one file's draft", [s.approved({ files: ["a"] }), s.proposed("a"), s.inGit], "Apply and commit"],
    ["a generated file with a diff", [previewed], "Apply and commit"],
    ["a finding", [passed, finding], "Apply and commit"],
    ["two comments", [passed, s.commented("a", "Why?"), s.commented("b", "Rename it")], "Send 2 comments"],
    ["a failed rehearsal", [drafts, s.tried(1)], "Rehearse again"],
    ["a dropped hunk", [passed, s.dropped("a")], "Rehearse again"],
    ["an Undo of drafts that were made together", [passed, applied("a"), applied("b"), undone("a"), undone("b")], "Draft all"],
    ["an Undo of files that came one by one", [s.approved(), s.kept("a"), s.kept("b"), undone("b"), undone("a")], "Draft `a`"],
    ["Stop before any trial", [stoppedEarly], "Rehearse"],
    ["the habit of only applying", [passed, { habits: { applyAndCommit: false } }], APPLY],
    ["no repository", [passed, { live: {} }], APPLY],
    ["a change outside the contract", [passed, { live: { ...s.inGit.live, ...s.outside.live } }], APPLY],
    ["uncommitted work in a file", [passed, { type: "surveyed", uncommitted: "a" }], APPLY],
    ["a draft that was laid over an edit", [drafts, s.redrafted("a", "reuse", "over", { origin: { before: "mine", encoding: "utf8" } }), s.onDisk({ a: "mine" }), { rehearsal: undefined }], APPLY],
    ["a manual check", [s.approved({ files: ["a"], checks: [{ command: "npm test" }, { manual: "Look" }] }), s.draft("a"), s.inGit], APPLY],
    ["a generated file with no diff", [generated], "Apply and run the command and the checks"],
  ]) {
    it(`after ${name}: ${label}`, () => assert.equal(s.viewAfter(story).next.primary.label, label));
  }

  it("shows the commit's message and the commands before the click", () => {
    const { primary, code } = s.viewAfter([passed]).next;
    assert.deepEqual([primary.ask.value, code], ["Tasks get dates\n\nTask-Id: T-1", "$ npm test"]);
  });

  it("offers no commit after a failed rehearsal, and keeps it in the menu for the other habit", () => {
    const offers = (...story) => labels(s.viewAfter(story).next.actions).includes("Apply and commit");
    assert.deepEqual(
      [offers(drafts, s.tried(1)), offers(passed, { habits: { applyAndCommit: false } })],
      [false, true],
    );
  });

  it("says which other work keeps it from offering the commit, and only where that is the reason", () => {
    const body = (...story) => s.viewAfter(story).next.body;
    const outside = { live: { ...s.inGit.live, ...s.outside.live } };
    const own = { type: "surveyed", uncommitted: "a" };
    assert.match(body(passed, outside), /1 file changed outside the contract\. Click Dismiss/);
    assert.match(body(passed, own, outside), /in `a` is this task's, so the commit is a separate step\.$/);
    for (const story of [
      [passed],
      [passed, outside, { type: "outsideDismissed", marks: { "README.md": "m" } }],
      [passed, own, { live: {} }],
      [passed, own, { habits: { applyAndCommit: false } }],
    ])
      assert.equal(body(story), body(passed));
  });

  it("warns of an unsaved file before the click that runs the checks and commits", () => {
    for (const story of [passed, [s.approved({ files: ["a"] }), s.proposed("a"), s.inGit]]) {
      const { primary, warnings } = s.viewAfter([story, { unsaved: ["mine"] }]).next;
      assert.equal(primary.label, "Apply and commit");
      assert.match(warnings.join(), /will not see it: `mine`/);
    }
  });

  it("keeps a commit that stopped to ask in the status bar, until it is made", () => {
    const title = (...story) => statusCard(s.factsAfter([s.verified, s.accepted(), story]))?.title;
    const asked = { type: "commitAsked", asks: [{ path: "a", why: "unseen" }] };
    assert.deepEqual(
      [title(), title(asked), title(asked, s.committed())],
      [undefined, "Commit the hook's changes too?", undefined],
    );
  });

  it("warns that applying drops the comments, and offers to address findings", () => {
    const { warnings, secondary } = s.viewAfter([passed, s.commented("a", "Why?"), finding]).next;
    assert.match(warnings.join(), /1 comment has no answer yet/);
    assert.deepEqual(secondary.send, { type: "sendComments", findings: true });
  });

  it("has each action once on the screen", () => {
    const { next, sections } = s.viewAfter([s.implemented(), s.checked(true)]);
    const all = [...next.actions, ...sections.flatMap(({ actions = [] }) => actions)];
    assert.deepEqual(
      labels(all).filter((label) => /Whole diff|Undo/.test(label)),
      ["Undo all…", "Whole diff"],
    );
  });
});

describe("sidebar: the files at review", () => {
  it("keeps the contract's order and the plan's instruction after a repair", () => {
    const { rows } = sectionOf([drafts, s.tried(1), s.repaired("a", "mended"), s.tried(0)], "Files");
    assert.deepEqual(
      rows.map(({ label, note }) => `${label}: ${note}`),
      ["a: Change a", "b: Change b"],
    );
  });

  it("ticks the version that is on screen, and says when that has changed", () => {
    const story = [drafts, s.read("a"), s.read("b"), s.commented("a", "Why?"), s.redrafted("a", "comments", "newer")];
    const { badge, rows } = sectionOf(story, "Files");
    const [a, b] = rows;
    assert.deepEqual([badge, a.tick.checked, a.tick.send.hash, a.comments], ["1 of 2 read", false, "newer", 1]);
    assert.deepEqual(
      [a.actions[0].send, b.tick.checked, b.tick.send.hash],
      [{ type: "showUnread", path: "a" }, true, undefined],
    );
  });

  it("offers to put a dropped hunk back", () => {
    assert.deepEqual(sectionOf([drafts, s.dropped("a")], "Files").rows[0].actions[0].send, {
      type: "restoreHunk",
      path: "a",
    });
  });

  it("counts a generated file's lines", () => {
    assert.deepEqual(sectionOf([previewed], "Files").rows[1].lines, { added: 40, removed: 5 });
    assert.match(s.viewAfter([previewed]).next.body, /41 lines added, 7 removed/);
  });

  it("shows a replacement as a diff", () => {
    const replace = [{ find: 'say("a")\nend', with: "tell", wholeWord: true }];
    const [row] = sectionOf([s.drafted({ files: [{ path: "a", action: "edit", change: "", replace }] })], "Files").rows;
    assert.equal(row.diff, 'Every whole word:\n− say("a")\n− end\n+ tell');
  });

  it("lists comments and findings, each of which opens its thread", () => {
    const { rows } = sectionOf([drafts, s.commented("b", "Why?"), finding], "Comments");
    assert.deepEqual(
      rows.map(({ status, note, open }) => [status, note, open.thread]),
      [
        ["not sent", "b:3", "Why?"],
        ["finding", "a:3", "Off by one"],
      ],
    );
  });
});

describe("sidebar: the rehearsal", () => {
  const story = [
    drafts,
    s.tried(1),
    s.repaired("a", "first"),
    s.tried(0, { round: 1 }),
    s.redrafted("b", "comments", "asked"),
    s.tried(1),
    s.repaired("b", "second"),
    s.tried(0, { round: 1 }),
  ];

  it("shows the present result as the one list of checks, with the story folded", () => {
    const { next, sections } = s.viewAfter(story);
    assert.match(next.body, /^The rehearsal passed in the sandbox after 2 rounds of repair/);
    assert.deepEqual(
      sections.filter(({ title, open }) => open || title === "Checks").map(({ title }) => title),
      ["Files"],
    );
    assert.deepEqual(
      sectionOf(story, "Rehearsal").rows.map(({ status }) => status),
      ["passed"],
    );
  });

  it("numbers the rounds on through several clicks, and calls no answer to a comment a repair", () => {
    assert.deepEqual(
      sectionOf(story, "Earlier rehearsals").rows.map(({ label, status }) => status ?? label),
      ["failed", "Round 1", "repaired", "passed", "changed as you asked", "failed", "Round 2", "repaired"],
    );
  });

  it("lists the format command with the checks", () => {
    assert.deepEqual(labels(sectionOf([s.drafted({ terms: { format: "fmt" } })], "Checks").rows), ["fmt", "npm test"]);
  });
});

describe("sidebar: things as they happened", () => {
  const said = (...story) =>
    sectionOf(story, "Conversation")
      .paragraphs.slice(1)
      .map(({ name, text }) => `${name}: ${text}`);

  it("has a WRITE session's question and its answer in the conversation", () => {
    const answer = s.step("INSPECT", "session", "INSPECT", { message: "UTC" });
    assert.deepEqual(said(s.approved(), s.writing("a"), s.ended("a", "done", { text: "Which zone?" }), answer), [
      "The model, on a: Which zone?",
      "You: UTC",
    ]);
  });

  it("has a request for a change and its answer there, for all drafts or for one", () => {
    const toAll = [
      s.step("DIAGNOSE", "session", "d", { isRequest: true, message: "Shorter" }),
      s.ended("d", "done", { text: "It is short." }),
    ];
    const toOne = [
      s.commented("a", "Plainer", "developer", {}),
      s.redrafted("a", "comments", "plain", { threads: [{ id: "Plainer", heard: 1 }] }, { answers: ["Done."] }),
    ];
    assert.deepEqual(said(drafts, toAll, toOne), [
      "You: Shorter",
      "The model: It is short.",
      "You: Plainer",
      "The model, on a: Done.",
    ]);
  });

  it("does not call a command declined that Stop came before", () => {
    const tried = (result) => ({ type: "tried", job: "INSPECT", tried: { command: "ls", place: "sandbox", result } });
    const { rows } = sectionOf(
      [s.step("INSPECT"), tried(), tried({ exitCode: null, durationMs: 0, output: "" })],
      "Sessions",
    );
    assert.deepEqual(
      rows.slice(1).map(({ status }) => status),
      ["declined", "stopped"],
    );
  });

  it("lists an answered question as answered", () => {
    assert.deepEqual(
      ["answer", "blocked"].map((kind) => statusOf(s.taskAfter([s.replied(kind)]))),
      ["answered", "unfinished"],
    );
  });
});

describe("the contract as a page", () => {
  it("has each file's instruction, and keeps the model's markup as text", () => {
    const markup = '<img src="x"> <a href="command:taskContract.approve">Go</a> `</code><script>`';
    const html = contractHtml(
      s.taskAfter([s.drafted({ files: ["<b>.js"], terms: { goal: markup, criteria: [markup] } })]),
    );
    assert.match(html, /Change &#60;b&#62;\.js/);
    assert.doesNotMatch(html, /<(?!\/?(?:h1|h2|p|ol|ul|li|code)[ >])/);
  });
});
