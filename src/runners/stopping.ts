import { partsOf } from "./shell.ts";
import type { Tally } from "./tally.ts";

/** The files whose text `mayStopEarly` can use. */
export const SETTINGS_FILES = [
  ...["Makefile", "package.json"],
  ...["js", "cjs", "json", "jsonc", "yml", "yaml"].map((ending) => `.mocharc.${ending}`),
];

/** These runners do not say that they stopped at a failure. */
const BAILS: Record<string, RegExp> = {
  Mocha: / (?:--bail|-b)\b/,
  Vitest: / --bail\b/,
  unittest: / (?:--failfast|-[a-z]*f[a-z]*)(?: |$)/,
  "go test": /-(?:test\.)?failfast\b/,
  Maven: /skipAfterFailureCount/,
};
const RUNS_NO_TESTS =
  /^(?:cd|pushd|export|set|source|\.|mkdir|rm|cp|echo|tsc|eslint|biome|prettier|ruff|mypy|(?:npx|go|cargo|uv|pip|make|npm|pnpm|yarn)(?: run)? (?:tsc|eslint|build|lint|typecheck|vet|fmt|clippy|ci|install|sync))(?: |$)/;

interface Clues {
  /** The command, and the scripts that it echoed. */
  scripts: string[];
  files: Record<string, string>;
  /** The lines in which make, or the like, said that it stopped. */
  gaveUp: string[];
  runs: Tally[];
}

/** Whether a failed test may have kept others from running, in a way that the runner's output does not show. */
export function mayStopEarly({ scripts, files, gaveUp, runs }: Clues): boolean {
  const failing = new Set(runs.filter((run) => run.counts.failed).map((run) => run.runner));
  if (!failing.size) return false;
  const settings = Object.entries(files).filter(([name]) => name !== "Makefile");
  return (
    [...failing].some((runner) => scripts.some((script) => BAILS[runner]?.test(script))) ||
    (failing.has("Mocha") && settings.some(([, text]) => /\bbail["']?\s*:\s*true/.test(text))) ||
    scripts.some(hasLaterTests) ||
    gaveUp.some((line) => !wasLastOfMake(line, scripts, files.Makefile))
  );
}

/** In `a && b`, `b` does not run if the tests of `a` fail. */
function hasLaterTests(script: string): boolean {
  const parts = partsOf(script).filter(({ before }) => before !== "|");
  const unknown = parts.filter(({ words }) => !RUNS_NO_TESTS.test(words.join(" ")));
  const isStrict = /\bset -[a-z]*e/.test(script);
  const [first, second] = unknown;
  if (!first || !second) return false;
  return isStrict || parts.slice(parts.indexOf(first) + 1).some(({ before }) => before === "&&");
}

/** Whether make failed on the last line of the one target that it was asked for. */
function wasLastOfMake(line: string, scripts: string[], makefile = ""): boolean {
  const [, number, target] = /^g?make: \*\*\* \[Makefile:(\d+): (\S+)\]/.exec(line) ?? [];
  const [failed = "", ...rest] = makefile.split("\n").slice(Number(number) - 1);
  const next = rest.find((each) => each.trim() && !each.startsWith("#")) ?? "";
  const isAsked = scripts.some((script) => script.trim() === `make ${target}`);
  return (
    isAsked &&
    failed.startsWith("\t") &&
    !/^(?:\t|if|else|endif)/.test(next) &&
    !hasLaterTests(failed.replace(/^\s*@/, ""))
  );
}
