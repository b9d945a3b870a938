/** Whether text that its author set as code is a command line, rather than a name, a file, a value or prose. */
export function isCommand(code: string): boolean {
  if (/[\p{Cf}\r\n]/u.test(code) || PLACEHOLDER.test(code.replace(/"[^"]*"|'[^']*'/g, ""))) return false;
  const [program = "", ...rest] = code.trim().replace(VARIABLES, "").split(/\s+/);
  if (SHELL_SYNTAX.test(code.trim())) return true;
  if (SHELL_KEYWORD.test(program) || /^(?:={1,3}|is|are|should|must)$/.test(rest[0] ?? "")) return false;
  const plain = rest.every((word) => /^\p{L}+[,;.]?$/u.test(word));
  if (plain && program !== "echo" && rest.some((word) => PROSE_WORD.test(word))) return false;
  if (PROGRAM.test(rest.length ? program.replace(/^\/.*\//, "") : program)) return true;
  if (/[/\\]/.test(program)) return EXECUTABLE.test(program);
  if (/^[A-Z][a-z]+-[A-Z][A-Za-z]+$/.test(program)) return true;
  return (
    /^[a-z][a-z\d_+-]*(?:\.(?:exe|cmd|bat))?$/.test(program) && !PROSE_VERB.test(program) && !(plain && rest.length > 1)
  );
}

/**
 * Whether unmarked text is a command. Only a well-known test or build call is, with nothing after it that could be
 * a word of prose: "npm test -- price", but not "npm test passes" or "make sure it builds".
 */
export function isBareCommand(text: string): boolean {
  return text.length < 1000 && text.split(" && ").every(isBareCall) && isCommand(text);
}

/** Whether the first word is a program that developers know by name. */
export function startsWithProgram(code: string): boolean {
  const program = code.split(/\s+/).find((word) => word && !word.includes("=")) ?? "";
  return PROGRAM.test(program) || (/[/\\]/.test(program) && EXECUTABLE.test(program));
}

function isBareCall(text: string): boolean {
  const call = CALL.exec(text);
  if (!call) return false;
  const words = text.slice(call[0].length).split(" ").filter(Boolean);
  return words.every((word, at) => {
    if (!/^[\w@./\\:=*-]+$/.test(word) || /^-$|(?<!\.)\.$|:$/.test(word === "." ? "" : word)) return false;
    return /^-|[./\\]/.test(word) || (!!words[at - 1]?.startsWith("-") && !OUTCOME_WORD.test(word));
  });
}

const CALL =
  /^(?:(?:npm|pnpm|yarn|bun) (?:run [\w:.-]*\w|test|lint|build|typecheck)|npx (?:tsc|eslint|jest|mocha|vitest(?: run)?|biome check|playwright test)|node(?= --test| \S+\.[cm]?[jt]s)|(?:python3? -m |uv run |poetry run )?(?:pytest|mypy|ruff check)|python3? -m unittest|(?:cargo|go|dotnet|swift|deno|mix) (?:test|build|check|clippy|vet)|(?:make|mvn|gradle|\.\/gradlew|\.\/mvnw) (?:test|check|lint|build|verify)|bundle exec rspec|tsc(?= -)|cd [\w./-]+(?=$))(?= |$)/;
const PROGRAM =
  /^(?:npm|npx|pnpm|yarn|bunx?|deno|node|tsc|eslint|biome|prettier|jest|vitest|mocha|python[\d.]*|py|pytest|pip3?|uvx?|poetry|tox|ruff|mypy|cargo|go|make|cmake|ctest|just|bazel|mvn|gradle|java|dotnet|swift|ruby|bundle|rake|rspec|php|composer|mix|dart|flutter|docker|git|tcaf|sh|bash|zsh|pwsh|powershell|cmd|cd|curl|grep|rg|diff|echo|cat|cp|ls|sbt|lein|stack|cabal|zig|helm|terraform|rails|nx|turbo|hatch|pdm)$/;
const EXECUTABLE =
  /^(?:\.[/\\][\w./\\-]*|[\w./\\:-]*\.(?:sh|ps1|cmd|bat|exe)|(?:[\w./\\:-]*[/\\])?(?:\.?bin|scripts?)[/\\][\w-]+)$(?<!\.(?:tsx?|jsx?|json|md|txt|html|css|ya?ml))/i;
// A subshell, a test, a negation, a one-line loop, or a quoted program with its arguments.
const SHELL_SYNTAX =
  /^(?:\(cd |\[\[? .* \]|! \w|(?:for|while|until|if) .*; (?:done|fi)$|(["'])(?:\/|[A-Za-z]:[\\/])[^"']+\1 \S)/;
const VARIABLES = /^(?:[A-Z_][A-Z\d_]*=\S*(?:\s+|$))+/;
const PLACEHOLDER = /<[a-z][\w -]{0,30}>|…|\s\.{3}(?:\s|$)/i;
const SHELL_KEYWORD = /^(?:then|else|elif|fi|do|done|esac|none|null|undefined|const|let|return)$/;
const PROSE_WORD = /^(?:the|that|sure|to|it|is|are|should|must|and|passes|works)[,;.]?$/;
const PROSE_VERB = /^(?:run|verify|ensure|confirm|review|inspect|manual|manually|targeted|relevant|existing)$/;
const OUTCOME_WORD = /^(?:pass|passes|succeeds|fails|works|only|ok|green|clean|should|must)$/i;
