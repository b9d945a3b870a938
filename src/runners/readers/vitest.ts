import { countOf, type Reader, totalOf } from "../tally.ts";

const LISTED = /^ ([✓↓]) +((?:\|\S+\| +|\S+ +)?\S+\.\w+ > .*?)(?: \d+ms)?$/;

export const readVitest: Reader = (page) => {
  let section = "";
  let files: string | undefined;
  let tests: string | undefined;
  let hasErrors = false;

  function finish() {
    const run = page.end();
    const summary = tests ?? "";
    const passed = countOf(summary, "passed|expected fail");
    run.summarize({ passed, failed: countOf(summary, "failed"), skipped: countOf(summary, "skipped|todo") });
    const planned = (text = "") => Number(/\((\d+)\)$/.exec(text)?.[1] ?? 0);
    run.wasCutShort ||=
      hasErrors ||
      totalOf(run.counts) < planned(summary) ||
      countOf(files ?? "", "passed|failed|skipped") < planned(files);
    [section, files, tests, hasErrors] = ["", undefined, undefined, false];
  }

  return (line) => {
    if (files !== undefined) {
      if (tests !== undefined && /^ +Start at {2}/.test(line)) return finish();
      if (/^ +Errors {2}/.test(line)) hasErrors = true;
      else if (/^ +Tests {2}/.test(line)) tests = line;
      else if (!line.startsWith("Type Errors")) files = tests = undefined;
    }
    if (line.startsWith(" Test Files  ")) files = line;
    else if (/^ (?:RUN|DEV) {2}v\d+\.\d+/.test(line)) page.run.isDoubtful = false;
    else if (line.startsWith("No test files found, exiting with code")) page.end();
    else if (line.startsWith("⎯")) section = /Failed (Tests|Suites) \d/.exec(line)?.[1] ?? section;
    else if (section && line.startsWith(" FAIL  ")) {
      const name = line.slice(7).trim();
      if (section === "Tests") {
        // A test with several errors is listed once for each.
        if (page.run.tests.at(-1)?.name !== name) page.run.add("failed", name);
      } else if (name.endsWith(" ]")) page.run.addNotLoaded(name.slice(0, name.lastIndexOf(" [ ")));
      else page.run.addNotLoaded(name);
    } else if (page.isOpen && !section) {
      const [, mark, name] = LISTED.exec(line) ?? [];
      if (name) page.run.add(mark === "✓" ? "passed" : "skipped", name);
    }
  };
};
