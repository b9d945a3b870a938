import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { runCommand } from "../../../src/workspace/programs/command.ts";
import { contract, respond } from "../../../test/support/demo.js";
import { useBubblewrap } from "../../setup/bubblewrap.js";
import { startHeadless } from "../headless.js";
import { median, timed } from "../sampling.js";

const io = { signal: new AbortController().signal, onOutput() {} };

export async function measure(rig) {
  await useBubblewrap();
  const workerPath = await rig.workerPath();
  const samples = { toDiff: [], experiment: [], real: [] };
  for (let round = 0; round < rig.rounds(5); round++) {
    const root = rig.sample();
    const rehearsal = { mode: "auto", proofSeconds: 120 };
    const { controller, act, when, stop } = await startHeadless({
      root,
      workerPath,
      baseUrl: rig.model.baseUrl,
      rehearsal,
    });
    let draftedAt;
    rig.model.respond(async (asked) => {
      await sleep(2000);
      draftedAt = performance.now();
      return respond(asked);
    });
    await act("importContract", { text: contract.replace("- `npm run check`\n", ""), builtIn: true });
    assert.equal((await act("approve", { goal: "rehearse" })).rehearsal.status, "passed");
    samples.toDiff.push(performance.now() - draftedAt);

    const runs = new Set();
    controller.onDidChange(() => {
      for (const { command } of controller.open?.live.streams.values() ?? []) if (command) runs.add(command);
    });
    samples.experiment.push((await timed(() => when(({ proof }) => proof.status === "done"))) / runs.size);
    await act("applyAll");
    samples.real.push(await timed(() => runCommand("npm test", root, io)));
    await stop();
  }
  const [toDiff, experiment, real] = Object.values(samples).map(median);
  const beside = { unit: "ms", baseline: real, against: "the tests in the project" };
  return [
    { name: "From the last draft to the diff, in a rehearsal", value: toDiff, ...beside },
    { name: "One run of an experiment", value: experiment, ...beside, atMost: 1.1 * real + 300 },
  ];
}
