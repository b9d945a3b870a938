import { type Part, partsOf } from "./shell.ts";

/** These succeed whatever came before them. */
const PASSES_ANYWAY =
  /^(?:tail|head|tee|cat|less|more|sort|uniq|wc|sed|awk|cut|tr|echo|printf|true|:|cd|popd|rm|ls|date|sleep|kill|Select-Object|Out-\w+|Tee-Object|Write-\w+)$/i;
/** These prepare a check or feed it, and are not the check. */
const PREPARES =
  /^(?:cd|pushd|export|set|unset|source|\.|mkdir|rm|cp|touch|echo|printf|cat|ls|find|sleep|true|trap|kill|pkill|Set-Location)$/i;
const RUNS_TESTS =
  /(?:^|[ /\\])(?:pytest|jest|vitest|mocha|unittest|tox|mvnw?|gradlew?|manage\.py test)(?: |$)|^(?:npm|pnpm|yarn|bun|node|deno|go|cargo|make|dotnet) (?:.* )?(?:--)?test\b/;

/** Whether a command runs tests and would exit with 0 even if they failed. */
export const hidesTestResult = (command: string) =>
  hidesExitCode(command) !== undefined && partsOf(command).some(({ words }) => RUNS_TESTS.test(words.join(" ")));

/** Says why a command would exit with 0 even if its check failed. */
export function hidesExitCode(command: string): string | undefined {
  const parts = partsOf(command);
  let hasPipefail = false;
  let exitsOnError = false;
  let checks: Part[] = [];
  for (const [at, part] of parts.entries()) {
    const [program = "", ...rest] = part.words;
    const text = part.words.join(" ");
    if (program === "set") {
      if (rest.includes("pipefail")) hasPipefail = !text.includes("+o pipefail");
      exitsOnError ||= /^set(?: \S+)* (?:-[a-z]*e|errexit)/.test(text);
    }
    if (/^(?:if|for|while|until|case)$/.test(program)) return undefined;
    const script = /^(?:ba|z|da)?sh$/.test(program) && rest[rest.findIndex((word) => /^-[a-z]*c$/.test(word)) + 1];
    const flags = `${rest.includes("pipefail") ? "set -o pipefail;" : ""}${/^-[a-z]*e/.test(rest[0] ?? "") ? "set -e;" : ""}`;
    const inner = script && hidesExitCode(flags + script);
    if (inner) return inner;

    const later = parts.slice(at).map(({ words }) => words.join(" "));
    // The command passes the code on by itself.
    const exits = later.some((each) => /^(?:exit(?! 0$)|false$|(?:test|\[\[?) .*\$)/.test(each));
    const hasTests = checks.some(({ words }) => RUNS_TESTS.test(words.join(" ")));
    const passes = PASSES_ANYWAY.test(program) || text === "exit 0";
    if (checks.length && !exits) {
      if (part.before.startsWith("|") && part.before !== "||" && !hasPipefail && (passes || hasTests)) {
        // A later command of the pipe can still be the check, as in `node x | sort | diff - expected`.
        const last = pipeFrom(parts, at).at(-1) ?? part;
        if (hasTests || PASSES_ANYWAY.test(last.words[0] ?? ""))
          return `The pipe gives the exit code of \`${last.words[0]}\`, not that of the check.`;
      }
      if (part.before === "||" && passes) return `\`|| ${program}\` turns a failure into exit code 0.`;
      if (
        part.before === ";" &&
        !exitsOnError &&
        (hasTests || later.every((each) => PASSES_ANYWAY.test(each.split(" ")[0] ?? "") || each === "exit 0"))
      )
        return `The exit code is that of \`${program}\`, which runs even if the check before it fails.`;
    }
    if (part.before === "&" || part.before === ";") checks = [];
    if (!PREPARES.test(program) && !passes) checks.push(part);
  }
  const lastCheck = parts.findLastIndex(
    ({ words }) => !PASSES_ANYWAY.test(words[0] ?? "") && words.join(" ") !== "wait",
  );
  const isLeftRunning = parts.slice(lastCheck).some(({ isInBackground }) => isInBackground);
  return isLeftRunning ? "`&` runs the check in the background, where its exit code is lost." : undefined;
}

function pipeFrom(parts: Part[], start: number): Part[] {
  const end = parts.findIndex(({ before }, at) => at > start && before !== "|" && before !== "|&");
  return parts.slice(start, end < 0 ? undefined : end);
}
