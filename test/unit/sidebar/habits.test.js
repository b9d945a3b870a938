import assert from "node:assert/strict";
import { habitsIn } from "../../../src/sidebar/view/habits.ts";
import * as s from "./story.js";

describe("sidebar: the habits that a click shows", () => {
  const write = { type: "approve", goal: "writeNext", route: "session" };
  const ready = [s.approved(), s.draft("a"), s.draft("b"), s.inGit];
  for (const [name, story, click, habits] of [
    ["drafting all", [s.drafted()], { type: "approve", goal: "draftAll" }, { draftAll: true }],
    ["going file by file", [s.drafted()], write, { draftAll: false }],
    ["no pace, for one file", [s.drafted({ files: ["a"] })], write, undefined],
    ["no pace, under TCAF", [s.underTcaf, s.drafted()], write, undefined],
    ["applying and committing", [ready], { type: "applyAndCommit" }, { applyAndCommit: true }],
    ["only applying", [ready], { type: "applyAll", goal: "check" }, { applyAndCommit: false }],
    ["nothing, for applying where no commit was offered", [ready, { live: {} }], { type: "applyAll" }, undefined],
    ["committing", [s.verified], { type: "accept", message: "Add dates" }, { commit: true }],
    ["only accepting", [s.verified], { type: "accept" }, { commit: false }],
    ["nothing, for accepting anyway", [s.implemented()], { type: "accept", reason: "Later" }, undefined],
  ]) {
    it(name, () => assert.deepEqual(habitsIn(click, s.factsAfter(story)), habits));
  }
});
