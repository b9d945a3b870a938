import { makeProject, putFiles } from "../../test/support/target.js";

/** Says of each task whether its judge fails at the start and passes with the upstream source. True if all do. */
export async function verify(tasks, say) {
  let areSound = true;
  for (const task of tasks) {
    const root = makeProject(await task.files());
    const start = await task.judge(root);
    putFiles(root, await task.upstreamFix());
    const fixed = await task.judge(root);
    const word = ({ passed }) => (passed ? "passes" : "fails");
    say(`${task.name} (${task.origin}): ${word(start)} at the start, ${word(fixed)} with the upstream source`);
    if (!fixed.passed) say(fixed.output);
    areSound &&= !start.passed && fixed.passed;
  }
  return areSound;
}
