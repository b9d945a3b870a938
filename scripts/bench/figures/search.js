import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { readTools } from "../../../src/model/tools/read.ts";
import { makeTarget } from "../../../test/support/target.js";
import { alternately, median, timed } from "../sampling.js";

import { makeTree, matches } from "../tree.js";

export async function measure(rig) {
  const target = makeTarget(makeTree());
  const assertAllFound = (text) => assert.equal(text.match(/rareName\(/g).length, matches);
  async function ours() {
    const tool = readTools(target).find(({ name }) => name === "search_codebase");
    assertAllFound(await tool.run({ queries: ["rareName"] }, new AbortController().signal));
  }
  async function alone() {
    assertAllFound((await promisify(execFile)(target.ripgrep, ["-n", "rareName", "."], { cwd: target.root })).stdout);
  }
  const [value, baseline] = (
    await alternately(rig.rounds(7), [() => timed(ours), () => timed(alone)], { warmUp: 1 })
  ).map(median);
  return [{ name: "Search in 100,000 files", value, unit: "ms", baseline, against: "ripgrep alone", ratio: 1.5 }];
}
