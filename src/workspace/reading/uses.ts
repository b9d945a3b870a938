import { isAboutCode, MADE_BY_TOOLS } from "./file-kinds.ts";
import { rowsInTime } from "./quick-search.ts";
import { visibleText } from "./reads.ts";
import type { Passage } from "./relevance.ts";
import type { Visibility } from "./visibility.ts";

const LINES_PER_FILE = 2;
const MOST_FILES = 8;
const LONGEST_LINE = 160;
/** What the prompt adds around a file's name and around a line. */
const FRAME = 25;

interface Search {
  names: string[];
  /** The files that may be shown. */
  paths: string[];
  room: number;
  signal: AbortSignal;
}

/** Single lines that use the names. Each name gets a file before any gets a second, and code comes before the rest. */
export async function usesOf(visibility: Visibility, { names, paths, room, signal }: Search) {
  const uses: { path: string; passages: Passage[] }[] = [];
  if (!names.length) return uses;
  const allowed = new Set(paths.filter((path) => !MADE_BY_TOOLS.test(path)));
  const users = new Map(names.map((name) => [name, new Set<string>()]));
  const options = ["--only-matching", "--word-regexp", "--max-count=50", "--max-filesize=1M", "--null", "-H"];
  for await (const row of rowsInTime(visibility, [...options, `--regexp=${names.join("|")}`], signal)) {
    const [path = "", name = ""] = row.slice(2).split("\0");
    if (allowed.has(path)) users.get(name.trimEnd())?.add(path);
  }
  const aside = (path: string) => Number(isAboutCode(path));
  const turns = [...users]
    .sort(([, one], [, other]) => one.size - other.size)
    .flatMap(([name, files]) =>
      [...files]
        .sort((one, other) => aside(one) - aside(other) || (one < other ? -1 : 1))
        .slice(0, MOST_FILES)
        .map((path, turn) => ({ name, path, turn })),
    )
    .sort((one, other) => one.turn - other.turn);

  let left = room;
  for (const [path, found] of [...Map.groupBy(turns, ({ path }) => path)].slice(0, MOST_FILES)) {
    const pattern = new RegExp(
      `(?<![\\p{L}\\p{N}_])(?:${found.map(({ name }) => name).join("|")})(?![\\p{L}\\p{N}_])`,
      "u",
    );
    const passages = ((await visibleText(visibility, path)) ?? "")
      .split(/\r?\n/)
      .flatMap((line, at) =>
        line.length <= LONGEST_LINE && pattern.test(line) ? { first: at + 1, last: at + 1, text: `${line}\n` } : [],
      )
      .slice(0, LINES_PER_FILE);
    const size = passages.reduce((sum, { text }) => sum + text.length + FRAME, path.length + FRAME);
    if (!passages.length || size > left) continue;
    left -= size;
    uses.push({ path, passages });
  }
  return uses;
}
