import { join } from "node:path";
import { createAgent } from "../../src/agent/client.ts";
import { startController } from "../../test/support/headless.js";
import { screenOf } from "../../test/support/screen.js";
import { bundleWorker } from "../bundle-worker.js";
import { scratchDirectory } from "../setup/cleanup.js";
import { root as checkout } from "../setup/paths.js";

/** As `inEditor`, with the real controller and no editor, and only in the sandbox. */
export async function headless({ baseUrl }, proofSeconds) {
  await bundleWorker();
  const workerPath = join(checkout, "dist/worker.cjs");
  const agent = createAgent({ workerPath, stateDir: scratchDirectory("cline"), log() {} });

  async function rehearse(root) {
    const window = await startController({
      roots: [root],
      storage: scratchDirectory("store"),
      agent,
      model: { provider: "openai-compatible", id: "scripted", baseUrl },
      rehearsal: { mode: "auto", rounds: 0, proofSeconds },
    });
    try {
      await window.act("new", { request: "Make the commit" });
      let task = await window.act("approve", { goal: "rehearse" });
      if (task.rehearsal?.status === "passed") task = await window.when(({ proof }) => proof?.status !== "running");
      return { task, text: textsIn(screenOf(window)).join("\n"), place: "sandbox" };
    } finally {
      await window.controller.dispose();
    }
  }
  return { rehearse, stop: () => agent.dispose() };
}

const textsIn = (view) => (typeof view === "string" ? [view] : Object.values(view ?? {}).flatMap(textsIn));
