import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { makeProject } from "../../../test/support/target.js";
import { proposal } from "../../../test/support/task-rig.js";
import { startHeadless } from "../headless.js";
import { alternately, median, memoryOf, timed } from "../sampling.js";

export async function measure(rig) {
  const workerPath = await rig.workerPath();
  const memory = [];

  /** Drafts this many independent files with four sessions. Gives the time that passes, and that which this process works. */
  async function drafting(count, waitMs) {
    const paths = Array.from({ length: count }, (_, at) => `src/file-${at}.js`);
    const root = makeProject(Object.fromEntries(paths.map((path) => [path, "export const value = 1;\n"])));
    const settings = { sessionsAtOnce: 4 };
    const { act, agent, stop } = await startHeadless({ root, workerPath, baseUrl: rig.model.baseUrl, settings });
    rig.model.reset();
    rig.model.respond(async () => {
      await sleep(waitMs);
      if (waitMs) memory.push(memoryOf(agent.pid()));
      return proposal("export const value = 2;\n");
    });
    const files = paths.map((path) => ({ path, action: "edit", change: "Make it two.", needs: [] }));
    // The first task starts the worker.
    for (const some of [files.slice(0, 1), files]) {
      await act("importContract", { text: JSON.stringify({ goal: "Count to two.", files: some }), builtIn: true });
      await act("approve");
      if (some !== files) await act("draftAll");
    }
    const before = process.cpuUsage();
    const ms = await timed(async () =>
      assert.ok((await act("draftAll")).files.every(({ status }) => status === "proposed")),
    );
    const { user, system } = process.cpuUsage(before);
    await stop();
    return { ms, workMs: (user + system) / 1000 / count };
  }
  const compared = async (counts, waitMs, figure) =>
    (
      await alternately(
        rig.rounds(3),
        counts.map((count) => async () => (await drafting(count, waitMs))[figure]),
      )
    ).map(median);

  const [one, twelve] = await compared([1, 12], 2000, "ms");
  const [few, many] = await compared([10, 100], 0, "workMs");
  return [
    {
      name: "Drafting 12 independent files with four sessions",
      value: twelve,
      unit: "ms",
      baseline: one,
      against: "one file",
      ratio: 3.6,
    },
    { name: "Worker memory with four sessions", value: Math.max(...memory), unit: "MB", atMost: 350 },
    {
      name: "The host's time for each draft, at 100 files",
      value: many,
      unit: "ms",
      baseline: few,
      against: "10 files",
      ratio: 1.3,
    },
  ];
}
