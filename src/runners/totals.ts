import type { Outcome, Tally } from "./tally.ts";
import type { TestRun } from "./test-run.ts";

/** The sum of the runs of one command. */
export function testRunOf(runs: Tally[]): TestRun | undefined {
  if (!runs.length) return undefined;
  const sum = (outcome: Outcome) => runs.reduce((total, run) => total + run.counts[outcome], 0);
  const names: TestRun["names"] = { passed: [], failed: [], skipped: [] };
  const unique = numbering();
  for (const run of runs) for (const { name, outcome } of run.tests) names[outcome].push(unique(name));
  const notLoaded = [...new Set(runs.flatMap((run) => run.notLoaded))];
  return {
    runner: [...new Set(runs.map((run) => run.runner))].join(", "),
    passed: sum("passed"),
    failed: sum("failed"),
    skipped: sum("skipped"),
    names,
    isComplete: !notLoaded.length && runs.every((run) => run.hasEnded && !run.wasCutShort),
    notLoaded,
  };
}

/** Tells tests of one name apart by their order: "adds", then "adds (2)". */
export function numbering(): (name: string) => string {
  const uses = new Map<string, number>();
  return (name) => {
    let unique = name;
    let number = uses.get(name) ?? 1;
    while (uses.has(unique)) unique = `${name} (${++number})`;
    uses.set(unique, 1).set(name, number);
    return unique;
  };
}
