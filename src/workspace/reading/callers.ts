import { posix } from "node:path";
import { ownDefinitionsIn } from "../../text/definitions.ts";
import { bytesAt } from "./drafts.ts";
import { prunedRows } from "./ripgrep.ts";
import type { Visibility } from "./visibility.ts";

// Finds by a search which files use a name or another file. It knows no language, so it can miss one or name one too many.

export interface Use {
  path: string;
  line: number;
}

export interface Search {
  visibility: Visibility;
  signal: AbortSignal;
  /** Set when it ran out of time, failed, or met too many lines. What it found until then is still given. */
  isUnfinished?: boolean;
}

const OPTIONS = ["--null", "--line-number", "--with-filename", "--max-filesize=1M", "--max-columns=4000"];
const MOST_LINES = 20_000;
/** A name that more files than this use is probably a common word. */
const FEW_FILES = 8;
const SAME_LANGUAGE = [
  /^\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/,
  /^\.(?:[ch](?:pp|xx)?|cc)$/,
  /^\.(?:java|kt|scala)$/,
  /^\.pyi?$/,
];
const COMMENT = /^\s*(?:\/\/|#(?!include|\[)|\/?\*)/;

async function linesWith(search: Search, word: string) {
  const { visibility, signal } = search;
  const lines: (Use & { text: string })[] = [];
  const options = [...OPTIONS, "--fixed-strings", "--word-regexp", `--regexp=${word}`];
  try {
    signal.throwIfAborted();
    for await (const row of prunedRows(visibility, options, "", signal)) {
      const [, path, line, text = ""] = /^\.\/([^\0]+)\0(\d+):(.*)/s.exec(row) ?? [];
      if (path && !COMMENT.test(text) && (await visibility.verdictOf(path)) === "visible")
        lines.push({ path, line: Number(line), text });
      search.isUnfinished ||= lines.length === MOST_LINES;
      if (lines.length === MOST_LINES) break;
    }
  } catch {
    search.isUnfinished = true;
  }
  return lines;
}

/** One line cannot tell: it may be the start of a wrapped definition, or the middle of a long string. */
async function defines({ visibility }: Search, path: string, name: string): Promise<boolean> {
  const bytes = await bytesAt(visibility.target, path).catch(() => undefined);
  return ownDefinitionsIn(new TextDecoder().decode(bytes ?? undefined)).has(name);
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
export async function usesOfName(search: Search, name: string, home: string): Promise<Use[]> {
  const lines = (await linesWith(search, name)).filter(
    ({ path, text }) => isSameLanguage(path, home) && text.replace(/^\s*from \S+|\bfrom ["'].*/, "").includes(name),
  );
  const defining = new Set<string>();
  for (const { path } of firstOfEach(lines)) if (await defines(search, path, name)) defining.add(path);
  const uses = firstOfEach(lines.filter(({ path }) => !defining.has(path)));
  const isDistinctive = /\p{Ll}\p{Lu}|\w_\w/u.test(name);
  if (!defining.size && (isDistinctive || uses.length <= FEW_FILES)) return uses;
  // The name may mean something else there, unless the file also names the module.
  const importing = new Set((await linesWith(search, moduleOf(home))).map(({ path }) => path));
  return uses.filter(({ path }) => path !== home && importing.has(path));
}

/** The files that import or name a file which is gone. */
export async function usesOfFile(search: Search, gone: string): Promise<Use[]> {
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
  return firstOfEach((await linesWith(search, moduleOf(gone))).filter(isMeant));
}
