const PASSING =
  /^\s*(?:ok\b|[✔✓√]|PASS\b|--- PASS|=== RUN|# Subtest)|\bPASSED\b|\.\.\. ok\s*$|^\S+\.py [.sx]+\s*(?:\[ *\d+%\])?\s*$/;
const NONE_FAILED = /\b(?:0|no) (?:fail|error)\w*|\b(?:fail|error)\w*[:=] ?0\b/gi;
const FAILING = [
  /^\s*(?:not ok\b|[✖✕✗✘×●]|\d+\) \S)|^E {2,}\S|^Traceback |^_{3,} .+ _{3,}/,
  /\b(?:FAIL(?:ED|URES?)?|ERROR|FATAL)\b|(?:Error|Exception)(?::| \[|\s*$)|\bpanic(?::|ked\b)/,
  /\b(?:error|fatal)(?::|\[| [A-Z]+\d)|\b(?:failed|failing)\b|^\s*\d+:\d+\s+error\b|^\S+\.\w+:\d+:\d+: (?!warning|note)/,
];

/** How many lines after a failing one may still explain it. */
export const EXPLAINING_LINES = 30;
/** Go prints a test's complaint before its verdict, and pytest the statement before its error. */
export const LEADING_LINES = 3;

export const CUT = "[output is cut here]\n";

export const isPassing = (line: string) => PASSING.test(line);

/** Whether a test runner or a compiler reports a failure on this line. A passing test may have "error" in its name. */
export function isFailing(line: string): boolean {
  const said = line.slice(0, 500).replace(NONE_FAILED, "");
  return FAILING.some((pattern) => pattern.test(said)) && !isPassing(line);
}

/** The lines that report a failure, with those around them that may explain it. All lines, if none is recognised. */
export function aroundFailures(output: string): string {
  const lines = output.split("\n");
  const failing = lines.flatMap((line, at) => (isFailing(line) ? at : []));
  const isNear = (at: number) => failing.some((line) => at >= line - LEADING_LINES && at <= line + EXPLAINING_LINES);
  return failing.length ? lines.filter((_, at) => isNear(at)).join("\n") : output;
}
