import { plural } from "../text/lines.ts";
import { isTestPath } from "../text/tests.ts";
import { hasDrafts } from "./drafts.ts";
import { openJob } from "./jobs.ts";
import { changedSinceTrial, namesIn, openTrial } from "./rehearsal.ts";
import { type DatedTrial, type Disk, inForce, type Task } from "./state.ts";
import type { Proof, Trial } from "./values.ts";

// What the experiments show about the drafts. These are facts for the reviewer, and no verdict.

type Result = NonNullable<Proof["withoutChange"]>["result"];

export interface ProofSummary {
  status: "offered" | "running" | "done" | "stale";
  withoutChange?: Result;
  withOldTests?: Result;
  unloaded: string[];
  unnoticed: Proof["unnoticed"];
}

export function proofOf(task: Task, disk: Disk): ProofSummary | undefined {
  const trial = task.trials.findLast(({ experiments }) => experiments);
  const isWaiting = trial !== undefined && trial === openTrial(task) && hasDrafts(task);
  if (!trial || !(trial.proof || isWaiting)) return undefined;
  const { withoutChange, withOldTests, unloaded = [], unnoticed = [], isOver } = trial.proof ?? {};
  const isStale = trial !== task.trials.at(-1) || changedSinceTrial(task, disk, trial);
  return {
    status: isStale ? "stale" : openJob(task, "experiments") ? "running" : isOver || !isWaiting ? "done" : "offered",
    ...(withoutChange && { withoutChange: withoutChange.result }),
    ...(withOldTests && { withOldTests: withOldTests.result }),
    unloaded,
    unnoticed,
  };
}

/** The contract's file that a test for the unnoticed hunks would go into, if it has one. */
export function testFileOf(task: Task): string | undefined {
  const [{ path: source = "" } = {}] = task.trials.at(-1)?.proof?.unnoticed ?? [];
  const name = source.replace(/^.*\/|\.[^.]*$/g, "");
  const tests = (inForce(task)?.contract.files ?? [])
    .filter(({ path, action }) => isTestPath(path) && (action === "edit" || action === "create"))
    .map(({ path }) => path)
    .filter((path) => inForce(task)?.files.includes(path) && !/\.(?:snap|json|txt|md)$/.test(path));
  return tests.find((path) => path.includes(name)) ?? tests[0];
}

/** A sentence, and whether the reviewer should look into it. */
export interface Finding {
  text: string;
  isDoubt: boolean;
}

/** Puts the names of tests or files into a sentence. */
type List = (names: string[]) => string;

const fact = (text: string): Finding => ({ text, isDoubt: false });
const doubt = (text: string): Finding => ({ text, isDoubt: true });

export function lostTestsIn(trial: Trial, list: List): string | undefined {
  const names = namesIn(trial, "lostTests");
  const count = Math.max(names.length, ...trial.runs.map(({ compared }) => compared?.lost ?? 0));
  if (!count) return undefined;
  const [run, have] = count > 1 ? ["run", "have new names"] : ["runs", "has a new name"];
  const or = trial.runs.some(({ compared }) => compared?.mayBeRenamed) ? `, or ${have}` : "";
  // Without names there is only the total, in which a new test hides a lost one.
  const least = count > names.length ? "At least " : "";
  return `${least}${plural(count, "test")} no longer ${run}${or}${names.length ? `: ${list(names)}` : ""}.`;
}

/** The same sentences go above Apply and into the record. With `isRunning`, what is still to come is not mentioned. */
export function findingsIn(trial: DatedTrial, list: List, isRunning = false): Finding[] {
  if (!trial.proof) return [];
  const { withOldTests, unloaded, unnoticed, noticed, left, unclear } = trial.proof;
  const hunks = unnoticed.filter(({ path }) => !unloaded.includes(path)).map(({ path, line }) => `${path}:${line}`);
  const findings = [
    withoutChange(trial, list),
    withOldTests?.result === "fails" &&
      doubt(
        `This changes what the old tests expect${withOldTests.failures.length ? `: ${list(withOldTests.failures)}` : ""}.`,
      ),
    withOldTests?.result === "does not load" && doubt("The old tests do not load with this change."),
    unloaded.length > 0 && doubt(`No check loads ${list(unloaded)}.`),
    hunks.length > 0 &&
      doubt(`No check notices ${hunks.length > 1 ? `these ${hunks.length} hunks` : "this hunk"}: ${list(hunks)}.`),
    noticed > 0 &&
      !(unnoticed.length + left + unclear) &&
      fact("A check fails if any one hunk of the source is taken out."),
    unclear > 0 && fact(`${plural(unclear, "experiment")} gave no clear result.`),
    left > 0 && !isRunning && fact(`There was no time for ${left} more ${left > 1 ? "experiments" : "experiment"}.`),
  ];
  return findings.flatMap((finding) => finding || []);
}

/** It speaks of the new test only where the runs show that there is one. */
function withoutChange({ proof, runs }: DatedTrial, list: List): Finding | undefined {
  const { result, failures = [], isNew } = proof?.withoutChange ?? {};
  const added = Math.max(0, ...runs.map(({ compared }) => compared?.added ?? 0));
  if (result === "does not load")
    return fact("The tests do not load without this change, which says little about what they test.");
  if (result === "passes" && !added) return doubt("The checks pass without this change, even with its edits to tests.");
  if (result === "passes") return doubt(`The new ${added > 1 ? "tests pass" : "test passes"} without this change.`);
  if (result !== "fails") return undefined;
  if (!failures.length) return fact("The checks fail without the fix.");
  // A name that is new may be that of an old test.
  const [one, many] =
    isNew && failures.length <= added ? ["The new test fails", "new tests fail"] : ["A test fails", "tests fail"];
  return fact(`${failures.length > 1 ? `${failures.length} ${many}` : one} without the fix: ${list(failures)}.`);
}
