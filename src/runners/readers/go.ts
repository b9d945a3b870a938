import { detached, type Outcome, type Reader } from "../tally.ts";

/** With `-test.v=test2json`, Go starts its own lines with this character. */
export const GO_MARK = "\x16";
export const GO_RESULT = /^ *--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
export const GO_PACKAGE =
  /^(ok {2}|FAIL|\? {3})\t(\S+)(?:\t(?:[\d.]+s|\(cached\))|\s\[(?=no test files|\w+ failed))(.*)$/;
/** With -cover, this stands for a package that has no test files. */
const ONLY_COVERAGE = /^\t\S+\t\tcoverage: 0\.0% of statements/;
const LISTS = /\bgo test\b[^;&|]* -list\b/;
const OUTCOMES: Record<string, Outcome> = { PASS: "passed", FAIL: "failed", SKIP: "skipped" };

/** `go test`. Each package is a run of its own, and is named only at its end. */
export const readGo: Reader = (page) => {
  let isMarked = false;
  let hasClosed = false;
  let hasPanicked = false;
  /** With no package in the command, Go says this in a line of its own. */
  let hasNoTests = false;
  /** A test whose subtests all skipped is itself said to pass. */
  let hasRunSubtests = new Map<string, boolean>();

  function finish(word: string, name: string, rest: string) {
    const run = page.end();
    run.isDoubtful = false;
    for (const test of run.tests) {
      if (test.outcome === "passed" && hasRunSubtests.get(test.name) === false) {
        test.outcome = "skipped";
        run.seen.passed--;
        run.seen.skipped++;
      }
      test.name = detached(`${name} > ${test.name}`);
    }
    // A marked run names each test, so no names mean that none ran.
    const ranNone = isMarked || hasNoTests || rest.includes("[no tests to run]") || page.wasAsked(LISTS);
    if (/^\w+ failed\]/.test(rest)) run.addNotLoaded(name);
    else if (word === "FAIL") {
      run.wasCutShort = hasPanicked || !hasClosed || !run.seen.failed;
      if (!run.seen.failed) run.add("failed", name);
    } else if (word.startsWith("ok") && !run.tests.length && !ranNone) {
      // Without -v, all that is known is that some test of the package passed.
      run.summary = { passed: 1, failed: 0, skipped: 0 };
    } else if (run.seen.failed) run.summarize({ ...run.seen, failed: 0 });
    [isMarked, hasClosed, hasPanicked, hasNoTests, hasRunSubtests] = [false, false, false, false, new Map()];
  }

  // With -json, the lines of packages that run at the same time are mixed.
  const waiting = new Map<string, string[]>();
  function readEvent(line: string): void {
    try {
      const { Package, Output } = JSON.parse(line);
      const text = String(Output ?? "").trimEnd();
      const lines = waiting.get(Package) ?? [];
      waiting.set(Package, lines);
      if (/^(?: *--- |panic: |FAIL$|PASS$)/.test(text)) lines.push(text);
      if (GO_PACKAGE.exec(text)?.[2] === Package) for (const each of [...lines.splice(0), text]) read(each);
    } catch {
      // It only looked like an event.
    }
  }

  function read(raw: string) {
    if (raw.startsWith('{"Time":')) return readEvent(raw);
    const mark = raw.lastIndexOf(GO_MARK);
    const line = raw.slice(mark + 1);
    if (mark >= 0) isMarked = true;
    if (line === "testing: warning: no tests to run") hasNoTests = true;
    if (ONLY_COVERAGE.test(line)) return void page.end();
    if (line.startsWith("=== RUN ")) page.run.isDoubtful = false;
    if (/^(?:panic|fatal error): /.test(line)) hasPanicked = page.isOpen;
    const isOwn = mark >= 0 || !isMarked;
    if (isOwn && (line === "PASS" || line === "FAIL")) hasClosed = page.isOpen || mark >= 0;
    const [, word, name, rest = ""] = GO_PACKAGE.exec(line) ?? [];
    if (word && name && (isOwn || hasClosed || word === "FAIL")) return finish(word, name, rest);
    const [, result = "", test] = (isOwn && GO_RESULT.exec(line)) || [];
    if (!test) return;
    page.run.add(OUTCOMES[result] ?? "failed", test);
    const parent = test.slice(0, Math.max(0, test.lastIndexOf("/")));
    if (parent && !hasRunSubtests.get(parent)) hasRunSubtests.set(detached(parent), result !== "SKIP");
  }
  return read;
};
