import { failedCommand, hasDrafts } from "../../task/drafts.ts";
import { describeEvidence, describeRun } from "../../task/markdown.ts";
import { checksOf } from "../../task/progress.ts";
import { changedSinceTrial, failuresOf, openTrial } from "../../task/rehearsal.ts";
import type { Disk, Step, Task } from "../../task/state.ts";
import { isPass } from "../../task/test-results.ts";
import type { Result } from "./types.ts";

/** What a step is told of the commands that have run. VALIDATE hears of every check, INSPECT of every result, and other steps of failures. */
export function resultsFor(task: Task, disk: Disk, step: Step): Result[] {
  if (step.kind === "VALIDATE" && hasDrafts(task)) return onDrafts(task, disk);
  const trial = step.kind === "VALIDATE" ? undefined : openTrial(task);
  // Once a file's draft has been repaired or dropped, only a further repair is about that trial.
  const isBehind =
    step.path !== undefined && step.makes !== "repair" && step.origin?.draft !== trial?.hashes[step.path];
  // The drafts have moved on from whatever failed in the project before their trial.
  const isNews = (at = "") => !trial || at > trial.at;
  const checks = checksOf(task, disk).map(({ text, command, status, evidence }): Result => {
    const verdict = evidence?.passed ? "Passed" : status === "inconclusive" ? "No pass" : "Failed";
    const how = evidence && `${verdict}, ${describeEvidence(evidence)}. ${evidence.note ?? ""}`;
    const words = `${command ?? text}: ${status}. ${how ?? "No result."}`;
    return { words, hasFailed: evidence?.passed === false, output: evidence?.output };
  });
  return [
    ...failedGenerator(task),
    ...(isNews(task.evidence.at(-1)?.at)
      ? checks.filter(
          ({ hasFailed, output }) =>
            hasFailed || step.kind === "VALIDATE" || (step.kind === "INSPECT" && output !== undefined),
        )
      : (trial && !isBehind ? failuresOf(trial) : [])
          .filter(({ trouble }) => !trouble)
          .flatMap(failedInTrial(trial?.hidden))),
    ...(trial?.brokenByRepair && !isBehind
      ? [
          {
            words: `The last repair was taken back, because it also broke ${trial.brokenByRepair.slice(0, 20).join(", ")}.`,
            hasFailed: false,
          },
        ]
      : []),
    ...triedBy(task, step),
  ];
}

function onDrafts(task: Task, disk: Disk): Result[] {
  const trial = openTrial(task);
  if (!trial || changedSinceTrial(task, disk, trial))
    return [{ words: "No check has run on these drafts yet. That is no fault of theirs.", hasFailed: false }];
  return trial.runs.map((run) => {
    const result = run.trouble ? "inconclusive" : isPass(run) ? "passed" : "failed";
    const output = result === "failed" ? run.output : undefined;
    return {
      words: `${run.command}: ${result} with the drafts, ${describeRun(run)}.`,
      hasFailed: result === "failed",
      output,
    };
  });
}

function failedGenerator(task: Task): Result[] {
  const { run, proposal } = failedCommand(task) ?? {};
  if (!run || !proposal?.command) return [];
  return [{ words: `${proposal.command}: failed, ${describeRun(run)}.`, hasFailed: true, output: run.output }];
}

const failedInTrial =
  (hidden: string[] = []) =>
  ({ command, without, compared, ...run }: ReturnType<typeof failuresOf>[number]): Result[] => {
    const missing = hidden.filter((path) => run.output.includes(path.slice(path.lastIndexOf("/") + 1)));
    const words = [
      `${command}: failed with the drafts, ${describeRun(run)}.`,
      without && isPass(without) && "It passes without the drafts.",
      compared?.newFailures.length && `New failures: ${compared.newFailures.slice(0, 20).join(", ")}.`,
      compared?.oldFailures.length &&
        `Old failures, which fail without the drafts too: ${compared.oldFailures.slice(0, 20).join(", ")}. Blame a file for these only if the task is meant to mend them.`,
      missing.length > 0 && `In this run ${missing.join(", ")} was left out on purpose, which no draft can mend.`,
    ];
    const own = { words: words.filter(Boolean).join(" "), hasFailed: true, output: run.output };
    if (!without || isPass(without) || compared?.oldFailures.length || compared?.newFailures.length) return [own];
    const isSame = without.output === run.output;
    const already = `${command} failed already, without the drafts, ${isSame ? "with the same output." : "like this:"}`;
    return [own, { words: already, hasFailed: true, output: isSame ? undefined : without.output }];
  };

/** A model without tools has no other memory of a script that it asked for, and its writes need that output too. */
function triedBy(task: Task, step: Step): Result[] {
  const asking = task.steps.findLast(({ kind, tried, withoutTools }) => kind === "INSPECT" && tried && withoutTools);
  const isCurrent = step.kind === "INSPECT" ? asking?.id === step.id : !task.trials.length && !task.evidence.length;
  return (isCurrent ? (asking?.tried ?? []) : []).flatMap(({ command, result }) =>
    result
      ? {
          words: `${command}, before any change: ${describeRun(result)}.`,
          hasFailed: result.exitCode !== 0,
          output: result.output,
        }
      : [],
  );
}
