import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { runCommand } from "../../../src/workspace/programs/command.ts";
import { findPlace } from "../../../src/workspace/rehearsal/place.ts";
import { onStage } from "../../../src/workspace/rehearsal/stage.ts";
import { git, makeTarget, putFiles } from "../../../test/support/target.js";
import { useBubblewrap } from "../../setup/bubblewrap.js";
import { alternately, median, timed } from "../sampling.js";
import { makeTree } from "../tree.js";

const io = { signal: new AbortController().signal, ms: 600_000, onOutput() {} };
const drafts = new Map([["notes.txt", { bytes: Buffer.from("A draft\n") }]]);

export async function measure(rig) {
  await useBubblewrap();
  const [sample, tree] = [rig.sample(), makeTree()];
  const place = await findPlace(sample, { storage: "" });
  if (place.kind !== "sandbox") return [];
  git(tree, "add", "-A");
  git(tree, "-c", "gc.auto=0", "commit", "-qm", "Files");
  const dependencies = Array.from({ length: 30_000 }, (_, at) => [`node_modules/package-${at % 1000}/${at}.js`, ""]);
  putFiles(tree, Object.fromEntries(dependencies));

  const passes = async (running) => assert.equal((await running).exitCode, 0);
  // This is timed from before the stage is built until it has been removed.
  const rehearsed = (root, command) =>
    passes(onStage(makeTarget(root), { place, drafts, signal: io.signal }, (stage) => stage.run(command, io)));
  const compared = async (...works) =>
    (
      await alternately(
        rig.rounds(7),
        works.map((work) => () => timed(work)),
        { warmUp: 1 },
      )
    ).map(median);

  const [tests, real] = await compared(
    () => rehearsed(sample, "npm test"),
    () => passes(runCommand("npm test", sample, io)),
  );
  const [start, status] = await compared(
    () => rehearsed(tree, "true"),
    () => promisify(execFile)("git", ["status", "--porcelain"], { cwd: tree }),
  );
  return [
    {
      name: "The sample's tests in the sandbox",
      value: tests,
      unit: "ms",
      baseline: real,
      against: "in the project",
      atMost: 1.1 * real + 300,
    },
    {
      name: "Starting the sandbox, in 100,000 files",
      value: start,
      unit: "ms",
      baseline: status,
      against: "git status",
      ratio: 2,
    },
  ];
}
