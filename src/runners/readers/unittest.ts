import type { Reader } from "../tally.ts";

const RULE = "-".repeat(70);
const DOUBLE_RULE = "=".repeat(70);
const TEST = /^(\w+) \(([\w.]+)\)/;

export const readUnittest: Reader = (page) => {
  let previous: string | undefined;
  let ran: number | undefined;
  /** In a verbose run, a description or the test's own output can come between its name and its result. */
  let running: string | undefined;
  let failed = new Set<string>();
  let entries = 0;

  function finish(details: string, total: number) {
    const count = (word: string) => Number(new RegExp(`[(,] ?${word}=(\\d+)`).exec(details)?.[1] ?? 0);
    const run = page.end();
    const told = count("failures") + count("errors");
    // Each failed subtest has an entry of its own.
    const failures = (entries === told ? failed.size : told - run.notLoaded.length) + count("unexpected successes");
    const skipped = count("skipped") + count("expected failures");
    run.summarize({
      passed: Math.max(0, total - failures - skipped - run.notLoaded.length),
      failed: failures,
      skipped,
    });
    run.isDoubtful = false;
    [failed, entries, running] = [new Set(), 0, undefined];
  }

  return (line) => {
    const before = previous;
    previous = line;
    if (ran !== undefined && line) {
      const total = ran;
      ran = undefined;
      if (/^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/.test(line) && (!entries || line.startsWith("FAILED")))
        return finish(line, total);
    }
    // `tail` can cut the rule off.
    if ((before === RULE || before === undefined) && /^Ran \d+ tests? in [\d.]+s$/.test(line))
      ran = Number.parseInt(line.slice(4), 10);
    else if (before === DOUBLE_RULE && /^(?:FAIL|ERROR): /.test(line)) {
      const entry = line.slice(line.indexOf(" ") + 1);
      const name = nameIn(entry) ?? entry;
      entries++;
      if (name.includes("loader._FailedTest")) return page.run.addNotLoaded(entry.split(" ")[0] ?? name);
      if (/^setUp(?:Class|Module) /.test(entry)) page.run.wasCutShort = true;
      if (!failed.has(name)) page.run.add("failed", name);
      failed.add(name);
    } else if (!entries) {
      // With -b, what a failed test printed comes before any other sign of the run.
      if (line === "Stdout:") page.run.isDoubtful = true;
      running = nameIn(line) ?? running;
      const word = running && /(?:^| \.\.\. )(ok|skipped ['"].*|expected failure|FAIL|ERROR)$/.exec(line)?.[1];
      if (!running || !word) return;
      page.run.isDoubtful = true;
      if (word !== "FAIL" && word !== "ERROR") page.run.add(word === "ok" ? "passed" : "skipped", running);
      running = undefined;
    }
  };
};

/** Before Python 3.11, the brackets held only the class. */
function nameIn(line: string): string | undefined {
  const [, method, place] = TEST.exec(line) ?? [];
  return place && (place.endsWith(`.${method}`) ? place : `${place}.${method}`);
}
