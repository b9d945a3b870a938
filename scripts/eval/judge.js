import { onStage } from "../../src/workspace/rehearsal/stage.ts";
import { makeTarget } from "../../test/support/target.js";
import { contents, isTest } from "./contents.js";
import { requireSandbox } from "./sandbox.js";

/**
 * Runs `command` on the project in the sandbox, with `tests` (path: bytes) in place of whatever tests it has now.
 * They are laid over it as drafts, so the project never holds them.
 */
export async function judge(root, { tests, command, passed }) {
  const drafts = new Map([
    ...Object.keys(contents(root)).flatMap((path) => (isTest(path) ? [[path, null]] : [])),
    ...Object.entries(tests).map(([path, bytes]) => [path, { bytes }]),
  ]);
  const { signal } = new AbortController();
  const wish = { place: await requireSandbox(root), drafts, signal };
  const { exitCode, output } = await onStage(makeTarget(root), wish, (stage) =>
    stage.run(command, { signal, ms: 300_000, onOutput() {} }),
  );
  if (output.startsWith("bwrap: ")) throw new Error(`The sandbox did not start. ${output}`);
  return { passed: exitCode === 0 && passed.test(output), output };
}
