import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { readTools } from "../../../src/workspace/reads.ts";
import { git, makeTarget } from "../../../test/support/target.js";
import { scratchDirectory } from "../../setup/cleanup.js";
import { alternately, median, timed } from "../sampling.js";

/** Few enough that the answer is not cut, which would end the search early. */
const matches = 50;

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

function makeTree() {
  const root = scratchDirectory("tree");
  git(root, "init", "-q");
  writeFileSync(join(root, ".gitignore"), "node_modules/\ndist/\n*.log\n");
  const body = "export function ordinary(value) {\n  return value + 1;\n}\n".repeat(20);
  for (let folder = 0; folder < 5000; folder++) {
    const directory = join(root, `package-${folder % 97}`, "src", `part-${folder}`);
    mkdirSync(directory, { recursive: true });
    for (let file = 0; file < 20; file++) {
      const isMatch = file === 0 && folder % (5000 / matches) === 0;
      writeFileSync(join(directory, `file-${file}.js`), isMatch ? `${body}rareName();\n` : body);
    }
  }
  return root;
}
