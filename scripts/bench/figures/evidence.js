import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { changedSince } from "../../../src/workspace/git/changes.ts";
import { survey } from "../../../src/workspace/git/survey.ts";
import { git, makeTarget, putFiles } from "../../../test/support/target.js";
import { alternately, median, timed } from "../sampling.js";
import { makeTree } from "../tree.js";

export async function measure(rig) {
  const target = makeTarget(makeTree());
  git(target.root, "add", "-A");
  git(target.root, "-c", "gc.auto=0", "commit", "-qm", "Files");
  const earlier = await survey(target);
  putFiles(target.root, { "package-0/src/part-0/file-1.js": "" });
  const ours = async () => assert.equal((await changedSince(target, earlier)).length, 1);
  const alone = () => promisify(execFile)("git", ["status", "--porcelain"], { cwd: target.root });
  const [value, baseline] = (
    await alternately(rig.rounds(7), [() => timed(ours), () => timed(alone)], { warmUp: 1 })
  ).map(median);
  return [
    {
      name: "Whether a result is stale, in 100,000 files",
      value,
      unit: "ms",
      baseline,
      against: "git status",
      ratio: 2,
    },
  ];
}
