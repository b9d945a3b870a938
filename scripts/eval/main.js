import { join } from "node:path";
import { createAgent } from "../../src/agent/client.ts";
import { workerPath } from "../../test/support/agent.js";
import { bundleWorker } from "../bundle-worker.js";
import { useBubblewrap } from "../setup/bubblewrap.js";
import { scratchDirectory } from "../setup/cleanup.js";
import { root } from "../setup/paths.js";
import { startLocalModel } from "./local-model.js";
import { readOptions } from "./options.js";
import { report, totals } from "./report.js";
import { fingerprintOf, openResults } from "./results.js";
import { runAll } from "./runs.js";
import { requireSandbox } from "./sandbox.js";
import { verify } from "./verify.js";

export async function main(args) {
  const options = readOptions(args);
  const { chosen, out, local, variable, tools, contextTokens, maxIterations, proxy } = options;
  // No program that starts from here on inherits the key.
  if (variable) delete process.env[variable];
  await useBubblewrap();
  const scratch = scratchDirectory("eval");
  const isRehearsed = options.rehearsal && options.rehearsal !== "off";
  if (options.baseline || isRehearsed || chosen.some((task) => task.isRealBug)) await requireSandbox(scratch);
  if (options.verify) return (await verify(chosen, console.log)) ? 0 : 1;

  const results = openResults(out, settingsOf(options));
  const model = local ? await startLocalModel(local) : options.model;
  const settings = { model, tools, contextTokens, maxIterations, proxy };
  await bundleWorker();
  const agent = createAgent({ workerPath, stateDir: join(scratch, "state"), log() {} });
  try {
    const attempts = await runAll(chosen, results, { ...options, agent, scratch, settings }, console.log);
    console.log(`\n${model.provider} · ${model.id}\n\n${totals(attempts)}`);
    const ours = attempts.filter((attempt) => attempt.steps);
    for (const [run, list] of Map.groupBy(ours, (attempt) => attempt.run)) console.log(`\n${run}\n\n${report(list)}`);
    return attempts.some((attempt) => attempt.outside?.length) ? 1 : 0;
  } finally {
    await agent.dispose();
  }
}

/** What can change a result, apart from the task and the run. A local model has another port each time. */
function settingsOf({ local, model, tools, contextTokens, maxIterations, baselineRequests, from, validate }) {
  const which = local ? { local } : { provider: model.provider, model: model.id, baseUrl: model.baseUrl };
  const source = fingerprintOf(join(root, "src"));
  return { ...which, tools, contextTokens, maxIterations, baselineRequests, from, validate, source };
}
