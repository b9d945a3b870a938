import { countOf, type Reader, type Tally } from "../tally.ts";

const BINARY = /^ +(?:Running (?:unittests )?(\S+) \(.*?([^\\/]+)-[\da-f]{16}(?:\.exe)?\)|(Doc-tests \S+))$/;
const RESULT = /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)(?:, .*)?$/;

/** `cargo test`. Each test binary is a run of its own. */
export const readCargo: Reader = (page) => {
  let binary = "";
  let planned: number | undefined;
  let isInDetails = false;
  /** The last list under "failures:". A quiet run names its failures nowhere else. */
  let listed: string[] = [];
  let failedRuns: Tally[] = [];

  // A documentation test is named by its line, which an edit above it would change.
  const named = (test: string) => [binary, test.replace(/ \(line \d+\)$/, "")].filter(Boolean).join(" > ");

  function finish(line: string) {
    const counts = {
      passed: countOf(line, "passed|measured"),
      failed: countOf(line, "failed"),
      skipped: countOf(line, "ignored"),
    };
    if (planned !== undefined && counts.passed + counts.failed + counts.skipped !== planned) return;
    if (isInDetails && listed.length !== counts.failed) return;
    if (page.isOpen && page.run.seen.failed > counts.failed) return;
    const run = page.end();
    if (!run.seen.failed && planned !== undefined) for (const test of listed) run.add("failed", named(test));
    run.summarize(counts);
    run.isDoubtful = false;
    // Cargo runs no further binary, unless it then counts the ones that failed.
    if (counts.failed) failedRuns.push(run);
    run.wasCutShort = counts.failed > 0;
    [planned, isInDetails, listed] = [undefined, false, []];
  }

  return (line) => {
    if (/^test result: (?:ok|FAILED)\. \d+ passed; /.test(line)) return finish(line);
    if (line === "failures:") [isInDetails, listed] = [planned !== undefined, []];
    else if (isInDetails) {
      if (/^ {4}\S/.test(line) && listed.length < 300_000) listed.push(line.slice(4));
    } else if (planned !== undefined) {
      const [, test, word] = RESULT.exec(line) ?? [];
      if (test) page.run.add(word === "ok" ? "passed" : word === "FAILED" ? "failed" : "skipped", named(test));
      else if (/^error: test failed, to rerun/.test(line)) {
        // The binary died, as by a stack overflow.
        const run = page.end();
        run.add("failed", binary || "a test binary");
        run.wasCutShort = true;
        planned = undefined;
      }
    } else if (/^running \d+ tests?$/.test(line)) {
      planned = Number.parseInt(line.slice(8), 10);
      page.run.isDoubtful = !binary;
    } else if (/^error: \d+ targets? failed:/.test(line)) {
      for (const run of failedRuns) run.wasCutShort = false;
      failedRuns = [];
    } else if (line.startsWith("error: could not compile ")) {
      const [, crate, target] = /`(.+?)`(?: \((.+?)\))?/.exec(line) ?? [];
      if (page.wasAsked(/\bcargo (?:\+\S+ )?t(?:est)?\b/))
        page.end().addNotLoaded(`${crate}${target ? ` (${target})` : ""}`);
    } else {
      const [, file, crate, docs] = BINARY.exec(line) ?? [];
      if (docs ?? file) binary = docs ?? (file?.startsWith("src") ? `${crate} ${file}` : (file ?? ""));
    }
  };
};
