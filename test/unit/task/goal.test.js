import assert from "node:assert/strict";
import { goalOf } from "../../../src/task/goal.ts";
import { nextActions } from "../../../src/task/next-actions.ts";
import { phaseOf } from "../../../src/task/phase.ts";
import { whyNot } from "../../../src/task/why-not.ts";
import * as s from "../sidebar/story.js";

const diskOf = (task) => ({
  files: new Map([...["a", "b"].map((path) => [path, "old"]), ...task.changes.map(({ path, after }) => [path, after])]),
  gone: [],
  drift: { survey: [] },
});
const approved = s.approved({ checks: [{ command: "npm test" }, { manual: "Look" }, { command: "lint" }] });
const applied = (...paths) =>
  paths.map((path) => [s.landed("proposal", "new", path), { type: "kept", path, hash: "new" }]);
const drafts = [approved, s.draft("a"), s.draft("b")];
const running = s.checking;
const lock = [approved, s.draft("a"), s.draft("b", { after: "old", command: "make" })];
const ran = (exitCode) => [
  s.generating("b", true),
  { type: "commandRan", step: "b", run: { exitCode, output: "", others: [] } },
  s.ended("command"),
];

describe("what follows a click", () => {
  // The task at the click, the click, and then pairs: the action that is due, and what comes of it.
  for (const [name, story, intent, ...turns] of [
    ["Draft all", [approved], { type: "draftAll" }, ["draft a", s.draft("a")], ["draft b", s.draft("b")]],
    [
      "Draft all, with a fault",
      [approved],
      { type: "draftAll" },
      ["draft a", [s.writing("a"), s.ended("a", "failed")]],
    ],
    ["Draft all, stopped", [approved], { type: "draftAll" }, ["draft a", [s.writing("a"), s.ended("a", "stopped")]]],
    ["Draft all, with an amendment", [approved], { type: "draftAll" }, ["draft a", [s.draft("a"), s.drafted()]]],
    [
      "Draft all, past a file that gave no draft",
      [approved],
      { type: "draftAll" },
      ["draft a", [s.writing("a"), s.ended("a")]],
      ["draft b", s.draft("b")],
    ],
    ["Approve and draft", [approved], { type: "approve", goal: "writeNext" }, ["draft a", s.proposed("a")]],
    ["Apply", [approved, s.proposed("a")], { type: "apply" }, ["write a", s.landed("proposal")]],
    [
      "Apply and draft",
      [approved, s.proposed("a")],
      { type: "apply", goal: "writeNext" },
      ["write a", applied("a")],
      ["draft b", s.proposed("b")],
    ],
    [
      "Apply and draft, under TCAF",
      [s.underTcaf, approved, s.proposed("a")],
      { type: "apply", goal: "writeNext" },
      ["write a", applied("a")],
    ],
    [
      "Apply and accept",
      [approved, s.kept("a"), s.proposed("b")],
      { type: "apply", goal: "accept" },
      ["write b", applied("b")],
      ["accept", s.accepted()],
    ],
    ["Apply all", drafts, { type: "applyAll" }, ["write a,b", applied("a", "b")]],
    [
      "Apply all and check, also after a failure",
      drafts,
      { type: "applyAll", goal: "check" },
      ["write a,b", applied("a", "b")],
      ["check npm test", s.checked(false)],
      ["check lint", s.checked(true, { check: "lint" })],
    ],
    [
      "Apply all and check, stopped",
      drafts,
      { type: "applyAll", goal: "check" },
      ["write a,b", applied("a", "b")],
      ["check npm test", [running("npm test"), s.stopped("check")]],
    ],
    [
      "Apply all and check, with a file left",
      [approved, s.draft("a")],
      { type: "applyAll", goal: "check" },
      ["write a", applied("a")],
    ],
    ["Apply all and check, when nothing is written", drafts, { type: "applyAll", goal: "check" }, ["write a,b", []]],
    [
      "Apply all with a command",
      lock,
      { type: "applyAll" },
      ["write a,b", applied("a")],
      ["generate b", [ran(0), applied("b")]],
    ],
    [
      "Apply all with a command that fails",
      lock,
      { type: "applyAll", goal: "check" },
      ["write a,b", applied("a")],
      ["generate b", ran(1)],
    ],
  ]) {
    it(`${name}: ${turns.map(([action]) => action).join(", ")}`, () => {
      const told = [story];
      let task = s.taskAfter(told);
      const goal = goalOf(task, diskOf(task), intent);
      for (const [expected, result] of turns) {
        const [action] = nextActions(task, diskOf(task), goal);
        assert.equal(
          `${action?.type} ${action?.path ?? action?.steps ?? action?.step ?? action?.check ?? ""}`.trim(),
          expected,
        );
        goal.started.push({ ...action, job: action.path });
        told.push(result);
        task = s.taskAfter(told);
      }
      assert.deepEqual(nextActions(task, diskOf(task), goal), []);
    });
  }
});

describe("a task's phase, and what it refuses", () => {
  for (const [phase, story, intent, reason] of [
    ["request", [], { type: "approve" }, /no contract to approve/],
    ["working", [s.step("INSPECT")], { type: "retry" }, /INSPECT is still running/],
    ["manual", [approved, s.writing("a", "manual")], { type: "runChecks" }, /step for a is still pending/],
    ["reply", [s.replied("answer")], { type: "authorize" }, /Approve a contract first/],
    ["approval", [drafts, s.drafted()], { type: "applyAll" }, /amendment first/],
    ["files", [approved], { type: "validate" }, /Apply or skip a first/],
    ["drafts", [approved, s.proposed("a")], { type: "authorize" }, /Apply or reject the draft for a/],
    ["working", [lock, ran(0)[0]], { type: "abandon" }, /command is still running/],
    ["review", [approved, s.written("a")], { type: "accept" }, /Keep or undo a/],
    ["working", [s.implemented(), running("npm test")], { type: "undoTask" }, /check is still running/],
    ["checks", [s.implemented()], { type: "stop" }, /Nothing is running/],
    ["working", [s.verified, s.accepted(), s.committing], { type: "undoTask" }, /commit is still running/],
    ["finished", [s.verified, s.accepted()], { type: "reply" }, /is accepted/],
  ]) {
    it(`${phase}: ${intent.type}`, () => {
      const task = s.taskAfter(story);
      assert.equal(phaseOf(task), phase);
      assert.match(whyNot(task, diskOf(task), intent), reason);
    });
  }
});
