import { commandsToRehearse } from "../../task/rehearsal.ts";
import type { DatedTrial, Draft } from "../../task/state.ts";
import { isPass, ranNoTest, storedTests } from "../../task/test-results.ts";
import type { Proof } from "../../task/values.ts";
import { faultIn } from "../../workspace/rehearsal/faults.ts";
import type { Place } from "../../workspace/rehearsal/place.ts";
import type { StageResult } from "../../workspace/rehearsal/stage.ts";
import type { Stream } from "../live.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { asExit } from "./judging.ts";
import { withDrafts } from "./staging.ts";

export interface Bench {
  place: Place;
  trial: DatedTrial;
  signal: AbortSignal;
  stream: Stream;
}

/** Undefined where the run says nothing: the place was at fault, or no test ran. A run that `hangs` has not passed. */
export type Outcome = NonNullable<Proof["withoutChange"]> | { result: "hangs" } | undefined;

/**
 * Runs the checks on one mix of the drafts. Each run has a stage of its own, so none can use the build or the bytecode
 * of the one before. With `testsOnly`, a linter's result does not count, and only these checks are run.
 */
export function runMix(
  open: OpenTask,
  ports: Ports,
  bench: Bench,
  mix: Draft[],
  testsOnly?: string[],
): Promise<Outcome> {
  const { place, trial, signal, stream } = bench;
  const drafts = mix.map((draft) => ({ ...draft, proposal: { ...draft.proposal, preview: undefined } }));
  const hasTests = trial.runs.some(({ tests }) => tests);
  return withDrafts(open, ports, { place, drafts, commands: trial.commands, signal, stream }, async (stage) => {
    let outcome: Outcome;
    for (const { command, isGenerator } of commandsToRehearse(open.task, open.disk)) {
      if (testsOnly && !isGenerator && !testsOnly.includes(command)) continue;
      const usual = trial.runs.find((run) => run.command === command);
      // A hunk that is taken out can make a test hang.
      const ms = 20_000 + 10 * (usual?.durationMs ?? 0);
      const result = await stage.run(command, { ms, isCheck: !isGenerator });
      const counts = !isGenerator && !(testsOnly && hasTests && !usual?.tests);
      if (isPass(result) && counts) outcome = { result: "passes", failures: [] };
      else if (!isPass(result) && (counts || isGenerator))
        return failureOf(result, isGenerator || Boolean(usual?.tests));
    }
    return outcome;
  });
}

/** Where a check normally names its tests, a failure with no failed test means that they did not load. */
function failureOf(result: StageResult, namesTests: boolean): Outcome {
  if (result.exitCode === null && result.signs[0]?.cause === "time") return { result: "hangs" };
  if (result.exitCode === null || faultIn(asExit(result)) || ranNoTest(result)) return undefined;
  const { failed, failures = [] } = storedTests(result.tests) ?? {};
  return { result: namesTests && !failed ? "does not load" : "fails", failures };
}
