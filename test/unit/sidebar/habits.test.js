import assert from "node:assert/strict";
import { habitsIn } from "../../../src/sidebar/view/habits.ts";
import * as s from "./story.js";

describe("sidebar: the habits that a click shows", () => {
  const write = { type: "approve", goal: "writeNext", route: "session" };
  for (const [name, story, click, habits] of [
    ["drafting all", [s.drafted()], { type: "approve", goal: "draftAll" }, { draftAll: true }],
    ["going file by file", [s.drafted()], write, { draftAll: false }],
    ["no pace, for one file", [s.drafted({ files: ["a"] })], write, undefined],
    ["no pace, under TCAF", [s.underTcaf, s.drafted()], write, undefined],
    ["committing", [s.verified], { type: "accept", message: "Add dates" }, { commit: true }],
    ["only accepting", [s.verified], { type: "accept" }, { commit: false }],
    ["nothing, for accepting anyway", [s.implemented()], { type: "accept", reason: "Later" }, undefined],
  ]) {
    it(name, () => assert.deepEqual(habitsIn(click, s.taskAfter(story)), habits));
  }
});
