import { join } from "node:path";
import { createAgent } from "../../src/agent/client.ts";
import { startController } from "../../test/support/headless.js";
import { scratchDirectory } from "../setup/cleanup.js";

/** The real controller and the built worker on one folder, with no editor. */
export async function startHeadless({
  root,
  workerPath,
  baseUrl,
  idleMs,
  settings,
  rehearsal,
  storage = scratchDirectory("store"),
}) {
  const agent = createAgent({ workerPath, stateDir: join(storage, "cline"), log() {}, idleMs });
  const model = { provider: "openai-compatible", id: "scripted", baseUrl };
  const headless = await startController({ roots: [root], storage, agent, model, settings, rehearsal });
  return { ...headless, agent, stop: () => Promise.all([headless.controller.dispose(), agent.dispose()]) };
}
