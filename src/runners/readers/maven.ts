import type { Reader, Tally } from "../tally.ts";

const LEVEL = /^\[(?:INFO|WARNING|WARN|ERROR)\] /;
const COUNTS = /^Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$/;
/** Surefire prints this for a failure, and with `reportFormat=plain` for every test. */
export const MAVEN_TEST =
  /^\[(?:INFO|WARNING|ERROR)\] (?!Tests run: )(\S.*?)(?:(?: --| ) Time elapsed: [\d.,]+ s(?: +<<< (\w+)!)?|(?<=^\S+ \S+\.\S+) (skipped))$/;

/** With `showDateTime`, a time stands before each line's level. */
export const withoutTime = (line: string) => line.replace(/^\d[\d:.,T+ -]{0,40}(?=\[)/, "");

/** Maven's Surefire and Failsafe. Each module is a run of its own. */
export const readMaven: Reader = (page) => {
  let hasResults = false;
  let last: Tally | undefined;

  return (raw) => {
    const line = withoutTime(raw);
    // A test's own output has no level.
    if (!LEVEL.test(line)) return;
    const text = line.replace(LEVEL, "");
    const counts = COUNTS.exec(text)?.slice(1).map(Number);
    if (counts && (hasResults || !page.isOpen || line.startsWith("[ERROR]"))) {
      const [all = 0, failures = 0, errors = 0, skipped = 0] = counts;
      last = page.end();
      last.summarize({ passed: Math.max(0, all - failures - errors - skipped), failed: failures + errors, skipped });
      hasResults = false;
    } else if (text === " T E S T S") page.run.isDoubtful = false;
    else if (text === "Results:") hasResults = true;
    else if (/^(?:No tests to run\.|Tests are skipped\.)$/.test(text)) {
      if (page.wasAsked(/\bmvnw?\b(?!.*-D(?:skipTests|maven\.test\.skip)).* (?:test|verify)\b|\bmvnw?\b.* test\b/))
        page.end();
    } else if (/^\S.* \.* ?SKIPPED$/.test(text) && last) last.wasCutShort = true;
    else if (text.startsWith("Failed to execute goal ")) {
      const [, goal, project = ""] = /:(\w+) \(.*?\) on project (\S+):/.exec(text) ?? [];
      if (/No tests (?:were executed|matching pattern)/.test(text)) page.end();
      else if (/^(?:testC|c)ompile$/.test(goal ?? "") && page.wasAsked(/\bmvnw?\b.* (?:test|verify)\b/))
        page.end().addNotLoaded(project);
      else if (last && /forked|timeout/.test(text)) last.wasCutShort = true;
    } else if (text.startsWith("The forked VM terminated") && last) last.wasCutShort = true;
    else {
      const [, name, word, skipped] = MAVEN_TEST.exec(line) ?? [];
      if (!name || hasResults) return;
      page.run.add(skipped || word === "SKIPPED" ? "skipped" : word ? "failed" : "passed", name);
      // A whole class fails when its set-up does.
      if (word && /(?:^|\.)[A-Z]\w*$/.test(name)) page.run.wasCutShort = true;
    }
  };
};
