import { type Counts, detached, type Outcome, type Reader, type Tally } from "../tally.ts";

const LISTED = /^((?: {2})+)(?:([✔✓√]|-|\d+\)) )?(\S.*?)(?: \(\d+ms\))?$/;
const HOOK = /"(?:before|after) (?:all|each)" hook|Uncaught error outside test suite/;
/** With this option, Mocha reports every test as passed and runs none. */
const DRY_RUN = /\bmocha\b[^;&|]* --dry-run\b/;

/** Mocha's spec reporter. Its other reporters give the counts alone. */
export const readMocha: Reader = (page) => {
  let above: string[] = [];
  let blanks = 0;
  /** The counts of pending and failing tests follow that of passing ones. */
  let ending: { run: Tally; counts: Counts } | undefined;
  /** The details of failures follow the summary. This is the number of the last one. */
  let lastDetail = 0;

  return (line) => {
    const blanksBefore = blanks;
    blanks = line ? 0 : blanks + 1;
    if (ending) {
      const [, number, word] = /^ {2}(\d+) (pending|failing)$/.exec(line) ?? [];
      if (word)
        return void Object.assign(ending.counts, { [word === "pending" ? "skipped" : "failed"]: Number(number) });
      const { counts } = ending;
      if (page.wasAsked(DRY_RUN)) Object.assign(counts, { passed: 0, skipped: counts.passed + counts.skipped });
      ending.run.summarize(counts);
      lastDetail = ending.counts.failed;
      ending = undefined;
    }
    if (!line) return;
    if (lastDetail) {
      if (line.startsWith(`  ${lastDetail}) `)) lastDetail = 0;
      return;
    }
    if (line.startsWith("Error: No test files found")) return void page.end();
    if (line.startsWith(" Exception during run:")) {
      page.drop();
      const file = /(?:file:\/\/)?((?:[A-Z]:)?[\\/][^\s:'"]+\.[cm]?[jt]sx?)(?=:\d+$)/.exec(line)?.[1];
      return page.end().addNotLoaded(file ?? "a test file");
    }

    const passing = blanksBefore > 0 && /^ {2}(\d+) passing \(\d+\w+\)$/.exec(line);
    if (passing) {
      const passed = Number(passing[1]);
      if (blanksBefore < 2 && page.isOpen && page.run.seen.passed && page.run.seen.passed !== passed) return;
      const run = page.end();
      run.isDoubtful = !run.tests.length;
      ending = { run, counts: { passed, failed: 0, skipped: 0 } };
      run.summary = ending.counts;
      above = [];
      return;
    }
    const [, indent, mark, name] = LISTED.exec(line) ?? [];
    if (!indent || !name) return;
    const depth = indent.length / 2 - 1;
    if (!mark) {
      // A suite at the top follows an empty line, which tells it from most of what tests print.
      if (depth ? depth <= above.length : blanksBefore > 0 || !above.length)
        above = [...above.slice(0, depth), detached(name)];
      return;
    }
    if (depth > above.length) return;
    const isSkipped = mark === "-" || page.wasAsked(DRY_RUN);
    const outcome: Outcome = isSkipped ? "skipped" : mark.endsWith(")") ? "failed" : "passed";
    if (outcome === "failed" && mark !== `${(page.isOpen ? page.run.seen.failed : 0) + 1})`) return;
    page.run.isDoubtful = true;
    if (outcome === "failed" && HOOK.test(name)) page.run.wasCutShort = true;
    page.run.add(outcome, [...above.slice(0, depth), name].join(" > "));
  };
};
