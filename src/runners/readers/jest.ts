import { countOf, type Reader } from "../tally.ts";

const FILE = /^ ?(?:PASS|FAIL) +(?:\.\/)?(\S.*?\.\w+)(?: \([\d.]+ m?s.*\))?$/;
const LISTED = /^( +)([✓√✕×○✎]) (?:(?<=[○✎] )(?:skipped|todo) )?(.*?)(?: \(\d+ m?s\))?$/;

export const readJest: Reader = (page) => {
  let file = "";
  /** A verbose run lists a file's tests up to the first empty line. */
  let isListing = false;
  let hasListed = false;
  let isRepeating = false;
  let above: string[] = [];
  let lastFailure = "";
  let suites: string | undefined;

  return (line) => {
    const before = suites;
    suites = line.startsWith("Test Suites: ") ? line : undefined;
    if (before && /^Tests: +(?:\d+ \w+, )*\d+ total$/.test(line)) {
      const run = page.end();
      const skipped = countOf(line, "skipped|todo");
      run.summarize({ passed: countOf(line, "passed"), failed: countOf(line, "failed"), skipped });
      const [, ran, all] = /(\d+) of (\d+) total/.exec(before) ?? [];
      run.wasCutShort = Boolean(all) && Number(ran) + countOf(before, "skipped") < Number(all);
      run.isDoubtful = isRepeating = false;
      file = "";
      return;
    }
    if (/^No tests found(?:, exiting with code \d| related to files changed)/.test(line)) return void page.end();
    if (line === "Summary of all failing tests") isRepeating = page.isOpen;
    if (isRepeating) return;

    const started = FILE.exec(line)?.[1];
    if (started) {
      page.run.isDoubtful = true;
      [file, isListing, hasListed, above, lastFailure] = [started, true, false, [], ""];
    } else if (!file) return;
    else if (line === "  ● Test suite failed to run") page.run.addNotLoaded(file);
    else if (line.startsWith("  ● ")) {
      isListing = false;
      if (hasListed || line === "  ● Console" || line === lastFailure) return;
      lastFailure = line;
      page.run.add("failed", `${file} > ${line.slice(4).replaceAll(" › ", " > ")}`);
    } else if (!line.startsWith("  ")) isListing = false;
    else if (isListing) {
      const [, , mark = "", name] = LISTED.exec(line) ?? [];
      above = above.slice(0, line.search(/\S/) / 2 - 1);
      if (name === undefined) return void above.push(line.trim());
      hasListed = true;
      const outcome = "✓√".includes(mark) ? "passed" : "✕×".includes(mark) ? "failed" : "skipped";
      page.run.add(outcome, [file, ...above, name].join(" > "));
    }
  };
};
