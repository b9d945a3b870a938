import assert from "node:assert/strict";
import { EMPTY } from "../../../src/task/settle.ts";
import * as s from "./story.js";

const approved = s.approved();
const amended = [approved, s.drafted({ files: ["a", "b", "c"] })];
const steps = { steps: ["Store it", "Show it"], recommended: 1 };
const copied = [approved, s.writing("a", "manual")];
const lastWritten = [approved, s.kept("a"), s.written("b")];
const gone = (hash) => s.onDisk({ a: hash }, { gone: ["a"] });
const call = (input) => ({ live: { call: { title: "Call notes", input } } });
const accepted = [s.verified, s.accepted()];
const needless = s.ended("a", "done", { needless: true, text: "It has dates" });
const drafts = [approved, s.draft("a"), s.draft("b", { warnings: ["It deletes"] })];
const stale = [s.verified, s.onDisk({ a: "edited" })];
const unresolved = [{ text: "src/", reason: "A folder", candidates: [] }];

/** Name, story, title, and the buttons as `primary | secondary | menu`, with "-" where there is none. */
// biome-ignore format: a row a line.
const cards = [
  ["inspecting", [s.step("INSPECT")], "Inspecting, read-only", "- | Stop |"],
  ["a fault", [s.failed("auth")], "No contract yet", "Try again | - | Copy for Cline's extension, Abandon"],
  ["no model", [s.failed("settings"), s.noModel], "No contract yet", "Choose a model | - | Copy for Cline's extension, Abandon"],
  ["a failed runner", [s.failed("runner")], "No contract yet", "Try again | Use the built-in envelope | Copy for Cline's extension, Abandon"],
  ["no model for a correction", [s.drafted(), s.failed("settings"), s.noModel], "The step did not start", "Choose a model | - | Copy for Cline's extension, Ask for a change, Abandon"],

  ["a blocker", [s.replied("blocked")], "Blocked: it needs your decision", "Answer | - | Abandon"],
  ["a blocker with a contract", [approved, s.replied("blocked")], "Blocked: it needs your decision", "Answer | - | Back to the contract, Abandon"],
  ["a decomposition", [s.replied("decomposition", steps)], "Too broad for one contract", "Start step 2 | Reply | Abandon"],
  ["a plan without steps", [s.replied("plan")], "A plan, which changes nothing", "Reply | - | Abandon"],
  ["a separate task", [approved, s.replied("separate")], "That is a separate task", "Back to the contract | Start it as a new task | Ask for a change, Abandon"],
  ["a clarification", [approved, s.replied("clarification")], "The contract stays as it is", "Back to the contract | Reply | Abandon"],
  ["an answer", [s.replied("answer")], "Answered", "Turn this into a contract | Reply | New task"],
  ["a reply in no form", [s.replied("unknown")], "No contract in this reply", "Turn this into a contract | Reply | Edit it into a contract, Abandon"],

  ["a contract", [s.drafted()], "Review the contract", "Approve and draft `a` | Ask for a change | Approve and draft all, Approve only, Reject"],
  ["a contract and no model", [s.drafted(), s.noModel], "Review the contract", "Approve and copy the step for `a` | Ask for a change | Approve only, Reject"],
  ["a contract for no file", [s.drafted({ files: [] })], "Review the contract", "Approve | Ask for a change | Reject"],
  ["a contract whose files could not be read", [s.drafted({ files: [], unresolved })], "The list of files could not be read", "Ask for a change | - | Approve with no file, Reject"],
  ["a failed correction", [s.drafted(), s.failed("auth")], "Review the contract", "Approve and draft `a` | Ask for a change | Send again, Approve and draft all, Approve only, Reject"],
  ["an amendment that reopens a kept file", [approved, s.kept("a"), s.drafted({ files: [{ path: "a", action: "delete", change: "" }, "b"] })], "Review the amendment", "Approve and draft `a` | Ask for a change | Approve and draft all, Approve only, Reject, Undo all…"],
  ["an amendment", [amended], "Review the amendment", "Approve and draft `a` | Ask for a change | Approve and draft all, Approve only, Reject"],

  ["an approval", [approved], "Ready for the next file", "Draft `a` | Ask for a change | Draft all, Skip, Copy for Cline's extension, Abandon"],
  ["drafting", [approved, s.writing("a")], "Drafting `a`", "- | Stop | Ask for a change"],
  ["a call", [approved, s.writing("a"), call("{}")], "Call notes?", "Allow once | Deny | Ask for a change, Stop"],
  ["a long call", [approved, s.writing("a"), call("x".repeat(201))], "Call notes?", "Allow once | Deny | Read all of it, Ask for a change, Stop"],
  ["a stopped write", [approved, s.writing("a"), s.ended("a", "stopped")], "Ready for another attempt", "Draft `a` again | Ask for a change | Draft all, Skip, Copy for Cline's extension, Abandon"],
  ["nothing to change", [approved, s.writing("a"), needless], "The model finds nothing to change in `a`", "Skip | Ask for a change | Draft `a` again, Abandon"],
  ["a proposal", [approved, s.proposed("a")], "Draft of `a`", "Apply and draft `b` | Ask for a change | Apply only, Show the diff, Get a second opinion, Reject, Abandon"],
  ["the last proposal", [approved, s.kept("a"), s.proposed("b")], "Draft of `b`", "Apply and run the checks | Ask for a change | Apply only, Show the diff, Get a second opinion, Reject, Undo all…, Abandon"],
  ["the last proposal, with no check", [s.approved({ files: ["a"], checks: [] }), s.proposed("a")], "Draft of `a`", "Apply and accept | Ask for a change | Apply only, Show the diff, Get a second opinion, Reject, Abandon"],
  ["the last proposal, with checks in CI", [s.approved({ files: ["a"], checkMode: "CI" }), s.proposed("a")], "Draft of `a`", "Apply and keep | Ask for a change | Apply only, Show the diff, Get a second opinion, Reject, Abandon"],
  ["a proposal under TCAF", [s.underTcaf, approved, s.proposed("a")], "Draft of `a`", "Apply | Ask for a change | Show the diff, Reject, Abandon"],
  ["a command", [approved, s.proposed("a", { command: "make" })], "Generate `a`", "Run the command | Skip | Ask for a change, Abandon"],
  ["a running command", [approved, s.proposed("a", { command: "make" }), s.generating("a")], "Running the command", "- | Stop |"],
  ["a contract, with the habit of drafting", [s.drafted(), { habits: { draftAll: true } }], "Review the contract", "Approve and draft all | Ask for a change | Approve and draft `a`, Approve only, Reject"],
  ["a contract under TCAF", [s.underTcaf, s.drafted(), { habits: { draftAll: true } }], "Review the contract", "Approve and draft `a` | Ask for a change | Approve only, Reject"],
  ["some drafts", [approved, s.draft("a")], "1 draft to review", "Draft the remaining 1 file | Ask for a change | Apply, Get a second opinion, Abandon"],
  ["all drafts", [drafts], "2 drafts to review", "Apply and run the checks | Ask for a change | Apply without the checks, Get a second opinion, Abandon"],
  ["an outdated draft", [drafts, s.onDisk({ b: "mine" })], "`b` has changed since it was drafted", "Update the draft | - | Draft `b` again, Drop the draft, Ask for a change, Abandon"],
  ["a rejected proposal", [approved, s.proposed("a"), s.rejected], "Ready for another attempt", "Draft `a` again | Ask for a change | Draft all, Skip, Copy for Cline's extension, Abandon"],
  ["a revoked proposal", [approved, s.proposed("a"), s.closed("set aside")], "Ready for another attempt", "Draft `a` again | Ask for a change | Draft all, Reuse the earlier draft, Show the earlier draft, Skip, Copy for Cline's extension, Abandon"],
  ["a reopened file", [approved, s.kept("a"), s.kept("b"), { type: "reopened", path: "a" }], "Ready for the next file", "Draft `a` | Ask for a change | Leave as it is, Copy for Cline's extension, Undo all…, Abandon"],

  ["a write", [approved, s.written("a")], "Applied: `a`", "Keep and draft `b` | Ask for a change | Keep, Show the diff, Undo, Abandon"],
  ["the last write", [lastWritten], "Applied: `b`", "Keep and run the checks | Ask for a change | Keep, Show the diff, Undo, Undo all…, Abandon"],
  ["the last write, with checks in CI", [s.approved({ files: ["a"], checkMode: "CI" }), s.written("a")], "Applied: `a`", "Keep | Ask for a change | Show the diff, Undo, Abandon"],
  ["a deletion", [approved, s.proposed("a"), s.landed("proposal", null)], "Deleted: `a`", "Keep and draft `b` | Ask for a change | Keep, Show the diff, Undo, Abandon"],
  ["an edit after a write", [approved, s.written("a"), s.onDisk({ a: "edited" })], "Changed: `a`", "Keep and draft `b` | Ask for a change | Keep, Show the diff, Undo, Abandon"],
  ["a save under a proposal", [approved, s.proposed("a", { edited: true }), s.landed("outside", "mine")], "Changed: `a`", "Review the change | Keep | Ask for a change, Reuse your edited draft, Show your edited draft, Undo, Abandon"],
  ["an undo that loses work", [approved, s.kept("a"), { live: { undo: [] } }], "Undo your own changes too?", "Undo anyway | Cancel | Show what would go"],
  ["a change that is all gone", [s.implemented(), gone("old")], "The change to `a` is gone", "Bring back the draft | Leave as it is | Draft `a` again, Ask for a change, Undo all…, Abandon"],
  ["a change that is gone under review", [approved, s.written("a"), gone("other")], "The change to `a` is gone", "Bring back the draft | Leave as it is | Draft `a` again, Ask for a change, Undo all…, Abandon"],

  ["a step to copy", [s.step("INSPECT", "manual").slice(0, 2)], "Preparing the step", "- | Stop | Copy again"],
  ["a copied INSPECT", [s.step("INSPECT", "manual")], "INSPECT is on the clipboard", "Use this reply | Stop | Copy again"],
  ["a copied WRITE", [copied], "WRITE `a` is on the clipboard", "- | Stop | Copy again, Paste a reply"],
  ["Cline's empty file", [copied, s.onDisk({ a: EMPTY })], "`a` is empty so far", "- | - | Review it as it is"],
  ["a stopped copy", [copied, s.ended("a", "stopped")], "Ready for another attempt", "Copy the step for `a` again | Ask for a change | Skip, Draft it here, Abandon"],
  ["Cline's write", [copied, s.landed("manual route"), s.ended("a", "settled")], "Changed: `a`", "Keep and copy the step for `b` | Ask for a change | Keep, Show the diff, Undo, Abandon"],

  ["kept files", [s.implemented()], "Ready for the checks", "Run the checks | Ask for a change | Get a second opinion, Accept anyway, Undo all…, Abandon"],
  ["a running check", [s.implemented(), s.checking()], "Running the checks", "- | Stop |"],
  ["a failure", [s.implemented(), s.checked(false)], "A check failed", "Fix | Ask for a change | Run again, Get a second opinion, Accept anyway, Undo all…, Abandon"],
  ["a failure on the manual route", [lastWritten, { type: "kept", path: "b", hash: "new" }, s.step("VALIDATE", "manual"), s.ended("VALIDATE", "stopped"), s.checked(false, { output: "in b", hashes: { a: "new", b: "new" } })], "A check failed", "Copy the step for `b` again | Ask for a change | Run again, Copy the step for a second opinion, Accept anyway, Undo all…, Abandon"],
  ["a failure and no file", [s.approved({ files: [] }), s.checked(false)], "A check failed", "Fix | Ask for a change | Run again, Get a second opinion, Accept anyway, Abandon"],
  ["an edit after a pass", [stale], "The checks need to run again", "Run the checks | Ask for a change | Get a second opinion, Accept anyway, Undo all…, Abandon"],
  ["a manual check", [s.implemented({ checks: [{ manual: "It reads well" }] })], "A manual check", "Report as passed | Report as failed | Get a second opinion, Accept anyway, Ask for a change, Undo all…, Abandon"],
  ["a check in CI", [s.implemented({ checkMode: "CI" })], "A result from CI", "Report as passed | Report as failed | Get a second opinion, Accept anyway, Ask for a change, Undo all…, Abandon"],
  ["a pass", [s.verified, s.inGit], "Ready to accept", "Accept | Ask for a change | Accept and commit, Get a second opinion, Undo all…, Abandon"],
  ["a pass, with the habit of committing", [s.verified, s.inGit, { habits: { commit: true } }], "Ready to accept", "Accept and commit | Ask for a change | Accept, Get a second opinion, Undo all…, Abandon"],
  ["a review that finds fault", [s.verified, s.reviewed("not met")], "Ready to accept", "Fix | Ask for a change | Accept, Undo all…, Abandon"],
  ["a pass under TCAF", [s.underTcaf, s.verified], "Ready to validate", "Validate | Ask for a change | Accept, Undo all…, Abandon"],
  ["a pass and no model", [s.verified, s.noModel], "Ready to accept", "Accept | Ask for a change | Undo all…, Abandon"],
  ["validating", [s.verified, s.step("VALIDATE")], "Getting a second opinion", "- | Stop |"],
  ["a review", [s.verified, s.reviewed("met")], "Ready to accept", "Accept | Ask for a change | Undo all…, Abandon"],

  ["an acceptance", [accepted], "Accepted", "Commit | - | Follow up, Copy record, New task, Undo all…"],
  ["a file written by hand", [accepted, { live: { byHand: ["b"] } }], "Accepted", "Commit | - | Include `b`, Follow up, Copy record, New task, Undo all…"],
  ["an included file", [accepted, { type: "included", path: "b", included: true }, { live: { byHand: ["b"] } }], "Accepted", "Commit | - | Leave out `b`, Follow up, Copy record, New task, Undo all…"],
  ["nothing to commit", [s.approved({ files: [] }), s.accepted()], "Accepted", "New task | Follow up | Copy record"],
  ["committing", [accepted, s.committing], "Committing", "- | Stop |"],
  ["a commit", [accepted, s.committed()], "Committed as 01234567", "New task | Follow up | Copy record, Undo all…"],
  ["an abandoned task", [approved, { type: "abandoned" }], "Abandoned", "New task | Edit the request | Copy record"],
];

/** Name, story, and what the card's body, code and warnings say. */
// biome-ignore format: a row a line.
const explanations = [
  ["what can be written", [s.drafted()], /^Only the 2 files below can change/],
  ["a long list, cut", [approved, { unsaved: [..."abcde"] }], /`c` and 2 more/],
  ["a long path, cut", [approved, { unsaved: [`${"deep/".repeat(9)}a.js`] }], /`…\/a\.js`/],
  ["a long name, cut", [approved, { unsaved: [`${"x".repeat(50)}.js`] }], /`…x{31}\.js`/],
  ["what an amendment adds", [amended], /It adds 1 file\./],
  ["unresolved entries", [s.drafted({ unresolved })], /1 unresolved item/],
  ["unsaved files", [approved, { unsaved: ["b"] }], /will not see it: `b`/],
  ["a retry", [s.step("INSPECT"), { live: { stream: { retry: "Trying again" } } }], /Trying again/],
  ["a call's input", [approved, s.writing("a"), call('{"text":1}')], /\{"text":1\}/],
  ["why nothing needs changing", [approved, s.writing("a"), needless], /It has dates/],
  ["what came in place of a proposal", [approved, s.writing("a"), s.ended("a", "done", { text: "No" })], /The model said: No/],
  ["a proposal's size and warnings", [approved, s.proposed("a", { edited: true, warnings: ["It deletes"] })], /1 line added, 2 removed, with your edits.*It deletes/s],
  ["the drafts' size, checks and warnings", [drafts], /2 lines added, 4 removed.*\$ npm test.*`b`: It deletes/s],
  ["the limit of the manual route", [copied], /cannot be prevented/],
  ["new problems", [approved, s.written("a"), s.problem], /1 new problem/],
  ["changes outside the contract", [s.implemented(), s.outside], /1 file changed outside/],
  ["the commands that Keep will run", [lastWritten], /\$ npm test/],
  ["the commands that Run will run", [s.implemented()], /\$ npm test/],
  ["why a result is stale", [stale], /`a` changed after this result/],
  ["a changed command", [s.verified, { type: "checkEdited", check: "npm test", command: "make" }], /The command changed.*\$ make/s],
  ["a project that cannot be compared", [s.implemented(), s.checked(true, { survey: "lost" })], /could not be compared/],
  ["the model's doubts", [s.verified, s.reviewed("not met")], /1 of the criteria not met/],
  ["what a commit takes", [accepted], /takes only `a`/],
  ["own work in a commit's file", [accepted, { live: { leftOut: [{ path: "a" }] } }], /Your own changes in `a` stay uncommitted/],
  ["an untracked file", [accepted, { type: "commitAsked", asks: [{ path: "a", why: "untracked" }] }], /had not committed `a` before this task/],
  ["changes since acceptance", [accepted, s.onDisk({ a: "edited" })], /Changed since you accepted: `a`/],
  ["a commit that differs", [accepted, s.committed({ changed: ["a"] })], /commit differs/],
];

/** Story, button, what it sends, and the field that its text box fills. */
// biome-ignore format: a row a line.
const clicks = [
  [[s.step("INSPECT")], "Stop", { type: "stop" }],
  [[s.failed("auth")], "Try again", { type: "retry", route: "session" }],
  [[s.failed("runner")], "Use the built-in envelope", { type: "retry", route: "session", builtIn: true }],
  [[s.replied("blocked")], "Answer", { type: "reply", text: "", route: "session" }, "text"],
  [[s.replied("decomposition", steps)], "Start step 2", { type: "pickStep", index: 1, route: "session" }],
  [[s.drafted()], "Approve and draft `a`", { type: "approve", goal: "writeNext", route: "session" }],
  [[s.drafted()], "Approve only", { type: "approve" }],
  [[s.drafted()], "Reject", { type: "rejectContract" }],
  [[amended], "Reject", { type: "rejectContract" }, "reason"],
  [[approved], "Copy for Cline's extension", { type: "authorize", route: "manual" }],
  [[approved, s.writing("a"), needless], "Skip", { type: "skip", path: "a" }],
  [[approved, s.writing("a"), call("{}")], "Allow once", { type: "answerCall", allowed: true }],
  [[approved, s.writing("a"), call("{}")], "Deny", { type: "answerCall", allowed: false }],
  [[approved, s.proposed("a")], "Apply only", { type: "apply", step: "a" }],
  [[approved, s.written("a")], "Ask for a change", { type: "authorize", route: "session", path: "a" }, "feedback"],
  [[lastWritten], "Keep and run the checks", { type: "keep", goal: "check" }],
  [[s.implemented(), gone("old")], "Leave as it is", { type: "skip", path: "a" }],
  [[s.implemented(), s.checked(false)], "Fix", { type: "fix" }],
  [[s.implemented({ checkMode: "CI" })], "Report as failed", { type: "reportCheck", index: 0, passed: false, note: "" }, "note"],
  [[s.implemented()], "Accept anyway", { type: "accept" }, "reason"],
  [[s.verified], "Accept", { type: "accept" }],
  [[accepted], "Commit", { type: "commit" }, "message"],
];

describe("sidebar: the next action", () => {
  for (const [name, story, title, buttons] of cards) {
    it(`after ${name}: ${title}`, () => {
      const { next } = s.viewAfter(story);
      const labels = [next.primary, next.secondary].map((action) => action?.label ?? "-");
      const menu = next.actions.map(({ label }) => label).join(", ");
      assert.deepEqual([next.title, [...labels, menu].join(" | ").trim()], [title, buttons]);
    });
  }

  for (const [name, story, pattern] of explanations) {
    it(`tells of ${name}`, () => {
      const { body, code, warnings = [] } = s.viewAfter(story).next;
      assert.match([body, code, ...warnings].join("\n"), pattern);
    });
  }

  for (const [story, label, send, field] of clicks) {
    it(`sends ${send.type} on ${label}${field ? `, with its ${field}` : ""}`, () => {
      const { primary, secondary, actions } = s.viewAfter(story).next;
      const button = [primary, secondary, ...actions].find((action) => action?.label === label);
      assert.deepEqual([button?.send, button?.ask?.field], [send, field]);
    });
  }
});
