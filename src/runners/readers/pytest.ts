import { type Counts, countOf, detached, type Outcome, type Reader } from "../tally.ts";

const SUMMARY =
  /^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in \d+\.\d+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/;
const KNOWN = /passed|failed|skipped|deselected|error|warning|no tests ran/;
const VERBOSE = /^(\S+::.*?) (PASSED|SKIPPED|XFAIL|XPASS)(?: \(.*\))?(?: +\[ *\d+%\])?$/;
const OUTCOMES: Record<string, Outcome> = { PASSED: "passed", XPASS: "passed", SKIPPED: "skipped", XFAIL: "skipped" };

export const readPytest: Reader = (page) => {
  let section = "";
  let failures: string[] = [];
  let wasStopped = false;
  /** What a test printed is shown from a "Captured" heading on. */
  let isInCapture = false;
  let marked: Counts | undefined;

  function finish(summary: string) {
    const isAlone = !page.isOpen;
    const { run } = page;
    for (const name of new Set(failures)) name.includes("::") ? run.add("failed", name) : run.addNotLoaded(name);
    const errors = countOf(summary, "failed|errors?") - run.notLoaded.length;
    // A test that fails and then fails to tear down is counted twice.
    const failed = failures.length === countOf(summary, "failed|errors?") ? run.seen.failed : Math.max(0, errors);
    run.summarize({ ...countsIn(summary), failed });
    run.wasCutShort = wasStopped;
    run.isDoubtful = isAlone && !failures.length;
    page.end();
    [section, failures, wasStopped, isInCapture, marked] = ["", [], false, false, undefined];
  }

  /** With `-qq` no summary comes, so the marks are all that counts the tests. */
  function addProgress(line: string) {
    const { run } = page;
    const { passed = 0, failed = 0, skipped = 0 } = marked ?? {};
    const count = (marks: RegExp) => line.match(marks)?.length ?? 0;
    marked = { passed: passed + count(/[.X]/g), failed: failed + count(/[FE]/g), skipped: skipped + count(/[sx]/g) };
    run.summary = marked;
    run.isDoubtful = false;
  }

  return (line) => {
    const summary = SUMMARY.exec(line)?.[1];
    if (summary && KNOWN.test(summary)) {
      if (!isInCapture) return finish(summary);
      // With `-rN` no heading ends the captured text, so this stands unless a later summary comes.
      page.run.summary = { ...countsIn(summary), failed: countOf(summary, "failed|errors?") };
      return;
    }
    const heading = /^=+ (.+?) =+$/.exec(line)?.[1];
    if (heading === "short test summary info") {
      [section, failures, wasStopped, isInCapture] = [heading, [], false, false];
      page.run.summary = marked;
      page.run.isDoubtful = false;
    } else if (isInCapture) return;
    else if (heading === "test session starts") {
      section = heading;
      page.run.isDoubtful = false;
    } else if (heading && page.isOpen) section = heading;
    else if (/^-+ Captured \w+ \w+ -+$/.test(line)) isInCapture = true;
    else if (/^[.sxXFE]+ +\[ *\d+%\]$/.test(line)) addProgress(line);
    else if (/^!+ .+ !+$/.test(line)) wasStopped = page.isOpen;
    else if (line.startsWith("ImportError while loading conftest '")) page.end().addNotLoaded(line.slice(36, -2));
    else if (section === "test session starts") {
      const [, name, word = ""] = VERBOSE.exec(line) ?? [];
      if (name) page.run.add(OUTCOMES[word] ?? "passed", name);
    } else if (section === "short test summary info" || !section) {
      const name = /^(?:FAILED|ERROR) ([^\s:]+\.\w+(?:::[^\s[]+(?:\[.*?\](?= - |$))?)?)(?: - |$)/.exec(line)?.[1];
      if (name && (section || name.includes("::")) && failures.length < 300_000) failures.push(detached(name));
    }
  };
};

const countsIn = (summary: string) => ({
  passed: countOf(summary, "passed|xpassed"),
  skipped: countOf(summary, "skipped|xfailed"),
});
