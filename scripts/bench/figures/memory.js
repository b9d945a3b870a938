import assert from "node:assert/strict";
import { files, request, respond } from "../../../test/support/demo.js";
import { until } from "../../../test/support/editor/until.js";
import { git } from "../../../test/support/target.js";
import { descendants } from "../../setup/processes.js";
import { startHeadless } from "../headless.js";
import { median, memoryOf } from "../sampling.js";

const idleMs = 3000;

export async function measure(rig) {
  const root = rig.sample();
  const workerPath = await rig.workerPath();
  rig.model.respond(respond);
  const { act, agent, stop } = await startHeadless({ root, workerPath, baseUrl: rig.model.baseUrl, idleMs });
  const memory = [];
  const pids = new Set();
  async function step(type, fields) {
    await act(type, fields);
    pids.add(agent.pid());
    memory.push(memoryOf(agent.pid()));
  }
  while (memory.length < 200) {
    await step("new", { request, builtIn: true });
    await act("approve");
    for (const _ of files) {
      await step("authorize", { route: "session" });
      await act("apply");
    }
    git(root, "checkout", "--", ".");
  }
  assert.equal(pids.size, 1, "One worker must run every step.");
  const isGone = () => !descendants(process.pid).some(({ pid }) => pids.has(pid));
  await until("the idle worker to exit", isGone);
  await stop();

  return [
    { name: "Worker memory, highest in 200 steps", value: Math.max(...memory), unit: "MB", under: 300 },
    {
      name: "Worker memory, steps 151–200",
      value: median(memory.slice(150)),
      unit: "MB",
      baseline: median(memory.slice(50, 100)),
      against: "steps 51–100",
      ratio: 1.1,
    },
  ];
}
