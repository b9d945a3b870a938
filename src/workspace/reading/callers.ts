import { posix } from "node:path";
import { definedIn } from "../../text/definitions.ts";
import { prunedRows } from "./ripgrep.ts";
import type { Visibility } from "./visibility.ts";

// Finds by a search which files use a name or another file. It knows no language, so it can miss one or name one too many.

export interface Use {
  path: string;
  line: number;
}

const OPTIONS = [
  "--null",
  "--line-number",
  "--with-filename",
  "--max-filesize=1M",
  "--max-count=50",
  "--max-columns=400",
];
const MOST_LINES = 5000;
/** A name that more files than this use is probably a common word. */
const FEW_FILES = 8;
const SAME_LANGUAGE = [
  /^\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/,
  /^\.(?:[ch](?:pp|xx)?|cc)$/,
  /^\.(?:java|kt|scala)$/,
  /^\.pyi?$/,
];
const COMMENT = /^\s*(?:\/\/|#(?!include|\[)|\/?\*)/;

async function linesWith(visibility: Visibility, word: string, signal: AbortSignal) {
  const lines: (Use & { text: string })[] = [];
  for await (const row of prunedRows(
    visibility,
    [...OPTIONS, "--fixed-strings", "--word-regexp", `--regexp=${word}`],
    "",
    signal,
  )) {
    const [, path, line, text = ""] = /^\.\/([^\0]+)\0(\d+):(.*)/s.exec(row) ?? [];
    if (path && !COMMENT.test(text) && (await visibility.verdictOf(path)) === "visible")
      lines.push({ path, line: Number(line), text });
    if (lines.length === MOST_LINES) break;
  }
  return lines;
}

function isSameLanguage(one: string, other: string): boolean {
  const extensions = [one, other].map(posix.extname);
  return (
    extensions[0] === extensions[1] || SAME_LANGUAGE.some((family) => extensions.every((each) => family.test(each)))
  );
}

/** The name by which other files import a file: `cart` for `src/cart.js` and for `cart/index.js`. */
function moduleOf(path: string): string {
  const { name, dir } = posix.parse(path);
  return /^(?:index|__init__|mod)$/.test(name) && dir ? posix.basename(dir) : name;
}

const firstOfEach = (lines: Use[]): Use[] =>
  [...Map.groupBy(lines, ({ path }) => path)].map(([path, [first]]) => ({ path, line: first?.line ?? 1 }));

/** The files that use a name which `home` no longer defines, and that do not define it themselves. */
export async function usesOfName(
  visibility: Visibility,
  name: string,
  home: string,
  signal: AbortSignal,
): Promise<Use[]> {
  const lines = (await linesWith(visibility, name, signal)).filter(
    ({ path, text }) => isSameLanguage(path, home) && text.replace(/^\s*from \S+|\bfrom ["'].*/, "").includes(name),
  );
  const defining = new Set(lines.filter(({ text }) => definedIn(text) === name).map(({ path }) => path));
  const uses = firstOfEach(lines.filter(({ path }) => !defining.has(path)));
  const isDistinctive = /\p{Ll}\p{Lu}|\w_\w/u.test(name);
  if (!defining.size && (isDistinctive || uses.length <= FEW_FILES)) return uses;
  // The name may mean something else there, unless the file also names the module.
  const importing = new Set((await linesWith(visibility, moduleOf(home), signal)).map(({ path }) => path));
  return uses.filter(({ path }) => path !== home && importing.has(path));
}

/** The files that import or name a file which is gone. */
export async function usesOfFile(visibility: Visibility, gone: string, signal: AbortSignal): Promise<Use[]> {
  const bare = (path: string) => path.replace(/\.\w+$/, "").replace(/\/(?:index|__init__|mod)$/, "");
  const isMeant = ({ path, text }: Use & { text: string }) => {
    const written = [...text.matchAll(/[\w@~./-]+/g)].map(([word]) => word);
    const isPathTo = (word: string) =>
      word.replace(/^\.\//, "") === gone ||
      (/^\.\.?\//.test(word)
        ? bare(posix.join(posix.dirname(path), word)) === bare(gone)
        : word.includes("/") && `/${bare(gone)}`.endsWith(`/${bare(word.replace(/^[@~]\//, ""))}`));
    if (written.some(isPathTo)) return true;
    // Python, Rust, Java and C import by a name, and not by a path from the file.
    return (
      isSameLanguage(path, gone) &&
      /^\s*(?:(?:pub )?(?:mod|use) |from [\w.]+ import |import [\w., ]+;?\s*$|#include ")/.test(text)
    );
  };
  return firstOfEach((await linesWith(visibility, moduleOf(gone), signal)).filter(isMeant));
}
