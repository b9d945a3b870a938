import { attemptWithAider } from "./aider.js";
import { evaluate } from "./attempt.js";
import { attemptWithCline } from "./cline.js";
import { lineFor } from "./report.js";

/** Runs what `results` does not hold yet, and gives the attempts of all these tasks. */
export async function runAll(tasks, results, options, say) {
  await requireModel(options);
  const attempts = [];
  for (const task of tasks) {
    for (const run of runsOf(task, options)) {
      if (!results.of(task, run).length) {
        const finished = await run.start();
        // An outage says nothing about the model, so the task is left for the next start.
        if (finished.some((attempt) => attempt.fault)) await requireModel(options);
        results.add(run, finished);
      }
      for (const attempt of results.of(task, run)) say(lineFor(attempt));
      attempts.push(...results.of(task, run));
    }
  }
  return attempts;
}

async function requireModel({ agent, settings }) {
  const fault = await agent.test(settings.model, settings.proxy);
  if (fault) throw new Error(fault.message);
}

/** The ways in which one task is run. Results are stored under these names. */
function runsOf(task, options) {
  const ours = (rehearsal) => ({
    name: rehearsal ? `Task Contract, rehearsal ${rehearsal}` : "Task Contract",
    start: () => Array.fromAsync(evaluate(task, { ...options, rehearsal })),
  });
  const other = (name, attempt) => ({ name, start: async () => [await attempt(task, options)] });
  const { aider, baseline, rehearsal = task.isRealBug ? "on" : undefined } = options;
  return [
    ...(aider ? [other("Aider", attemptWithAider)] : (rehearsal === "both" ? ["off", "on"] : [rehearsal]).map(ours)),
    ...(baseline ? [other("Cline", attemptWithCline)] : []),
  ];
}
