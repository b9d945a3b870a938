import { type Hunk, hunksOf } from "./hunks.ts";
import { isTestPath } from "./tests.ts";

// What each hunk of a change is for, so that experiments can take the tests and the source apart.

/** `settings` are those of the build, and `test settings` decide which tests run. */
export type Role = "source" | "test" | "settings" | "test settings" | "comment" | "document";

/** Runs of changed lines that lie so close that a diff shows them as one. `hunks` are their indexes in `hunksOf`. */
export interface Part {
  role: Role;
  /** The first changed line in the new text. */
  line: number;
  hunks: number[];
  /** Its source cannot be taken out without some of its tests. */
  holdsTests?: boolean;
}

/** Three lines of context on either side. */
const MOST_BETWEEN = 6;

const DOCUMENT =
  /\.(?:md|markdown|mdx|rst|adoc|txt|png|jpe?g|gif|svg)$|(?:^|\/)(?:LICEN[CS]E|CHANGE(?:S|LOG)|AUTHORS|NEWS|README)$/i;
const TEST_SETTINGS =
  /(?:^|\/)(?:pytest\.ini|tox\.ini|\.mocharc[^/]*|(?:jest|vitest|playwright|karma)\.[^/]*(?:conf|workspace)[^/]*)$/;
const SETTINGS =
  /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.(?:cfg|py)|requirements[^/]*\.txt|(?:GNU)?[Mm]akefile|CMakeLists\.txt|Cargo\.toml|go\.(?:mod|sum)|pom\.xml|build\.gradle(?:\.kts)?|[\w.-]+[.-]lock(?:\.\w+)?)$/;

/** The role of a file's whole change, where its name tells. */
export function roleOfFile(path: string): Role {
  if (TEST_SETTINGS.test(path)) return "test settings";
  if (isTestPath(path)) return "test";
  return SETTINGS.test(path) ? "settings" : DOCUMENT.test(path) ? "document" : "source";
}

export function partsOf(path: string, before: string, after: string): Part[] {
  const ofFile = roleOfFile(path);
  const [old, now] = [before, after].map((text) => sideOf(path, text)) as [Side, Side];
  const linesOf = ({ oldLine, oldCount, newLine, newCount }: Hunk) => [
    ...old.slice(oldLine - 1, oldLine - 1 + oldCount),
    ...now.slice(newLine - 1, newLine - 1 + newCount),
  ];
  const roleOf = (hunk: Hunk): Role => {
    const lines = linesOf(hunk);
    if (ofFile === "settings") return lines.some(({ text }) => /test|addopts/i.test(text)) ? "test settings" : ofFile;
    if (ofFile !== "source") return ofFile;
    const code = lines.filter(({ isComment }) => !isComment);
    return !code.length ? "comment" : code.every(({ isTest }) => isTest) ? "test" : "source";
  };
  const parts: Part[] = [];
  let end = 0;
  for (const [at, hunk] of hunksOf(before, after).entries()) {
    const [role, last] = [roleOf(hunk), parts.at(-1)];
    const roles = new Set([role, last?.role].filter((each) => each !== "comment"));
    if (last && hunk.newLine - end <= MOST_BETWEEN && roles.size < 2) {
      last.hunks.push(at);
      last.role = [...roles][0] ?? role;
    } else parts.push({ role, line: Math.max(1, Math.min(hunk.newLine, now.length)), hunks: [at] });
    const part = parts.at(-1);
    if (part && role === "source" && linesOf(hunk).some(({ isTest }) => isTest)) part.holdsTests = true;
    end = hunk.newLine + hunk.newCount;
  }
  return parts;
}

type Side = { text: string; isComment: boolean; isTest: boolean }[];

const HASH_COMMENTS = /\.(?:pyi?|rb|sh|bash|ya?ml|toml|exs?|pl|r)$/i;
const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`/.source;
/** In Python, a string on its own is a docstring, unless it goes on from the line above, as a query in a call does. */
const OWN_LINE = /^(?<![(,[=+\\]\s{1,200})[ \t]*/.source;
/** Strings come first, so that a comment's mark inside one does not count. */
const HASH_STYLE = new RegExp(`(${OWN_LINE}r?("""|''')[^]*?\\2)|("""|''')[^]*?\\3|${STRING}|(#(?!!).*)`, "gm");
/** In a path or a pattern, such as `src/*.js`, no comment starts. */
const SLASH_STYLE = new RegExp(`((?<![\\w\\\\*.])\\/\\*[^]*?\\*\\/)|()()${STRING}|(\\/\\/(?!go:|\\s*@ts-).*)`, "gm");

/** A line counts as a comment if nothing but spaces is left of it without its comments. */
function sideOf(path: string, text: string): Side {
  const blanked = (match: string, block?: string, _2?: string, _3?: string, line?: string) =>
    block || line ? match.replace(/[^\r\n]/g, "") : match;
  const split = (whole: string) => whole.replace(/(?:\r\n?|\n)$/, "").split(/\r\n?|\n/);
  const code = split(text.replace(HASH_COMMENTS.test(path) ? HASH_STYLE : SLASH_STYLE, blanked));
  const inTests = path.endsWith(".rs") ? rustTests(code) : new Set();
  return split(text).map((line, at) => ({ text: line, isComment: !code[at]?.trim(), isTest: inTests.has(at) }));
}

/** The lines of each item under `#[cfg(test)]` or `#[test]`, which ends at the first line that closes at its indentation. */
function rustTests(lines: string[]): Set<number> {
  const found = new Set<number>();
  let indent: string | undefined;
  for (const [at, line] of lines.entries()) {
    indent ??= /^(\s*)#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b)/.exec(line)?.[1];
    if (indent === undefined) continue;
    found.add(at);
    if (line.startsWith(indent) && /^(?:\S.*)?[;}]\s*$/.test(line.slice(indent.length))) indent = undefined;
  }
  return found;
}
