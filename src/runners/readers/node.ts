import { type Outcome, type Reader, totalOf } from "../tally.ts";

const TAP_RESULT = /^( *)(ok|not ok) \d+ - (.*?)(?: # (SKIP|TODO)\b.*)?$/;
const SPEC_RESULT = /^( *)([✔✖﹣⚠▶]) (.*?) \(\d+(?:\.\d+)?ms\)( # .*)?$/;
/** A cancelled test has no time. */
const SPEC_CANCELLED = /^( +)(✖) (.*)$/;
const OPENING = /^( *)(?:# Subtest:|▶) (.*)$/;
const FIELDS = ["tests", "suites", "pass", "fail", "cancelled", "skipped", "todo", "duration_ms"];
const FILE = /^\S+\.[cm]?[jt]sx?$/;
const FILTER = /--test-(?:name-pattern|skip-pattern|only)\b/;

/** `node --test`, with the TAP or the spec reporter. */
export const readNode: Reader = (page) => {
  let above: { indent: number; name: string; tests: number; failed: number }[] = [];
  let numbers: number[] = [];
  let results = 0;
  let yamlEnd: string | undefined;
  let afterResult = false;
  /** The spec reporter repeats the failures after its summary. */
  let isRepeating = false;
  let hasFinished = false;
  let previous = "";
  /** Node counts a file in which no test ran as one test that passed. */
  let emptyFiles = 0;
  /** TAP tells such a file from a plain script of assertions. Of the spec reporter, only a filter in the command does. */
  let isEmpty = false;

  function result(indent: number, name: string, outcome: Outcome) {
    const { run } = page;
    results++;
    run.isDoubtful = false;
    const own = above.find((each) => each.indent === indent && each.name === name);
    above = above.filter((each) => each.indent < indent);
    const isGroup = own && totalOf(run.seen) > own.tests;
    if (isGroup && (outcome !== "failed" || run.seen.failed > own.failed)) return;
    const isFile = !indent && !isGroup && FILE.test(name);
    const wasEmpty = isEmpty;
    isEmpty = false;
    if (isFile && outcome === "failed") run.addNotLoaded(name);
    else if (isFile && outcome === "passed" && (wasEmpty || page.wasAsked(FILTER))) emptyFiles++;
    else run.add(outcome, [...above.map((each) => each.name), name].join(" > "));
  }

  function finish() {
    const [tests = 0, suites = 0, told = 0, failed = 0, cancelled = 0, skipped = 0, todo = 0] = numbers;
    const passed = Math.max(0, told - emptyFiles);
    const run = page.end();
    run.wasCutShort = cancelled > 0;
    run.isDoubtful = false;
    // An empty suite prints as a test does.
    if (results !== tests + suites || (!passed && run.seen.passed)) {
      run.tests = results === tests + suites ? run.tests.filter(({ outcome }) => outcome !== "passed") : [];
      const failures = Math.max(0, failed + cancelled - run.notLoaded.length);
      run.summary = {
        passed,
        failed: results === tests + suites ? run.seen.failed : failures,
        skipped: skipped + todo,
      };
    }
    hasFinished = true;
    [above, numbers, results, emptyFiles] = [[], [], 0, 0];
  }

  return (line) => {
    const before = previous;
    previous = line;
    if (yamlEnd !== undefined) {
      if (line === yamlEnd) yamlEnd = undefined;
      return;
    }
    if (afterResult && /^ +---$/.test(line)) yamlEnd = line.replace("---", "...");
    afterResult = false;

    const field = /^[#ℹ] (\w+) ([\d.]+)$/.exec(line);
    if (field?.[1] === "tests") numbers = [];
    if (field && field[1] === FIELDS[numbers.length]) {
      if (numbers.push(Number(field[2])) === FIELDS.length) finish();
      return;
    }
    if (numbers.length) numbers = [];
    if (line === "✖ failing tests:") {
      // If the summary was cut off, as by `tail`, this list is all that there is.
      isRepeating = hasFinished;
      return;
    }
    if (isRepeating && (before.startsWith("test at ") || line.startsWith(" "))) return;

    const tap = page.isOpen && TAP_RESULT.exec(line);
    const spec = !tap && (SPEC_RESULT.exec(line) ?? (above.length > 0 && SPEC_CANCELLED.exec(line)));
    const [, indent = "", mark, name = "", note] = tap || spec || [];
    // Mocha prints slow tests in the same way, but in whole milliseconds.
    if (mark && (tap || page.isOpen || /\.\d+ms\)/.test(line))) {
      [afterResult, isRepeating] = [Boolean(tap), false];
      const hasFailed = mark === "not ok" || mark === "✖";
      return result(
        indent.length,
        unescaped(name),
        note || mark === "﹣" ? "skipped" : hasFailed ? "failed" : "passed",
      );
    }
    const [, depth, title] = OPENING.exec(line) ?? [];
    if (depth === undefined || title === undefined) return;
    isEmpty = before === "1..0";
    const { run } = page;
    // Other programs print such lines too.
    run.isDoubtful = !results;
    isRepeating = false;
    above = above.filter((each) => each.indent < depth.length);
    above.push({ indent: depth.length, name: unescaped(title), tests: totalOf(run.seen), failed: run.seen.failed });
  };
};

const unescaped = (name: string) => name.replace(/\\([#\\])/g, "$1");
