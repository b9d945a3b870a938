import type { TestRun } from "../runners/test-run.ts";
import { plural } from "../text/lines.ts";
import type { Comparison, Tests } from "./values.ts";

// What a command's result means, once its tests have been read.

interface Ran {
  exitCode?: number | null;
  tests?: Pick<Tests, "passed" | "failed" | "notLoaded">;
}

const MOST_NAMES = 200;

export const ranNoTest = ({ tests }: Ran) =>
  tests !== undefined && !(tests.passed + tests.failed + tests.notLoaded.length);

/** Why a run that counted no test is no pass. */
export const whyNoTest = (tests?: Pick<Tests, "isUnread">) =>
  tests?.isUnread ? "The command hides its exit code, and its output does not say how the tests went." : "No test ran.";

/** A run with a failed test never passes, whatever its exit code. */
export const isPass = (ran: Ran) =>
  ran.exitCode === 0 && !ran.tests?.failed && !ran.tests?.notLoaded.length && !ranNoTest(ran);

export function storedTests(run: TestRun | undefined): Tests | undefined {
  if (!run) return undefined;
  const { runner, passed, failed, skipped, names, notLoaded, isUnread } = run;
  return {
    runner,
    passed,
    failed,
    skipped,
    failures: first(names.failed),
    notLoaded: first(notLoaded),
    ...(isUnread && { isUnread }),
  };
}

const first = (names: string[]) => names.slice(0, MOST_NAMES);

export function describeTests({ passed, failed, skipped, notLoaded, isUnread }: Tests): string {
  if (isUnread) return "the tests' result is hidden";
  const parts = [
    failed > 0 && `${plural(failed, "test")} failed`,
    passed > 0 && `${failed ? passed : plural(passed, "test")} passed`,
    !(passed + failed) && "no test ran",
    skipped > 0 && `${skipped} skipped`,
    notLoaded.length > 0 && `${plural(notLoaded.length, "file")} did not load`,
  ];
  return parts.filter(Boolean).join(", ");
}

interface Run {
  exitCode: number | null;
  output: string;
  tests?: TestRun;
}

/** Undefined if neither run has tests. */
export function compareRuns(command: string, without: Run, withDrafts: Run): Comparison | undefined {
  const [old, now] = [without.tests, withDrafts.tests];
  if (!old && !now) return undefined;
  const [failedBefore, passedBefore] = [new Set(old?.names.failed), new Set(old?.names.passed)];
  const knowsAllOld = old ? old.isComplete && failedBefore.size === old.failed : without.exitCode === 0;
  const failures = now?.names.failed ?? [];
  const oldFailures = failures.filter((name) => failedBefore.has(name));
  const newFailures = failures.filter((name) => passedBefore.has(name) || (knowsAllOld && !failedBefore.has(name)));

  // A test that an earlier failure kept from running is not lost.
  const hasPassed = withDrafts.exitCode === 0 && !now?.isUnread;
  const isWhole = hasPassed || (now?.isComplete === true && !mayStopEarly(command, withDrafts.output));
  const ran = new Set([...(now?.names.passed ?? []), ...failures]);
  const isNamed = ran.size === countOf(now);
  const skipped = new Set(now?.names.skipped);
  const lostTests = [...passedBefore, ...failedBefore].filter(
    (name) => skipped.has(name) || (isWhole && isNamed && !ran.has(name)),
  );
  const growth = countOf(now) - countOf(old);
  const lost = Math.max(lostTests.length, isWhole ? -growth : 0);
  const appeared = Math.max(0, growth + lost);
  const renamable = Math.min(appeared, lostTests.filter((name) => !skipped.has(name)).length);
  return {
    newFailures: first(newFailures),
    oldFailures: first(oldFailures),
    lostTests: first(lostTests),
    lost,
    added: knowsAllOld ? appeared - renamable : 0,
    mayBeRenamed: renamable > 0,
    isNothingNew:
      now?.isComplete === true &&
      !now.notLoaded.length &&
      !mayStopEarly(command, withDrafts.output) &&
      now.failed > 0 &&
      oldFailures.length === now.failed,
  };
}

const countOf = (run: TestRun | undefined) => (run ? run.passed + run.failed : 0);

/** After `a && b` or in a Makefile, a failure keeps the rest from running. Package managers print the script that they run. */
const mayStopEarly = (command: string, output: string) =>
  command.replace(/^(?:cd [^&|;]+&&\s*)+/, "").includes("&&") || /^[>$] .*&&|^g?make(?:\[\d+\])?: \*\*\*/m.test(output);
