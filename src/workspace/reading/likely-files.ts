import { patternOf, rarity, type Terms } from "./relevance.ts";
import { prunedRows } from "./ripgrep.ts";
import type { Visibility } from "./visibility.ts";

/** In a huge repository, stop after this long and use what has been found. The model can still search. */
const SEARCH_MS = 3000;

const MADE_BY_TOOLS =
  /(?:^|\/)(?:[\w.-]+[.-]lock(?:\.\w+)?|go\.sum|LICEN[CS]E.*|CHANGELOG.*)$|\.(?:min\.\w+|map|svg|snap)$/i;
/** Requests are prose, so they resemble documents and tests more than the code that they are about. */
const ABOUT_CODE = /\.(?:md|markdown|rst|txt|d\.ts)$|(?:^|[/._-])(?:tests?|specs?|examples?|docs?|bench\w*)[/._-]/i;

/** The project's paths, as far as ripgrep lists them in time. Some may be hidden from the model. */
export async function pathsIn(visibility: Visibility, signal: AbortSignal): Promise<string[]> {
  const paths: string[] = [];
  for await (const row of rowsInTime(visibility, ["--files"], signal)) paths.push(row.slice(2));
  return paths.sort();
}

/** The files that a text names, by their path or its end, in the order of naming. */
export function namedIn(text: string, paths: string[]): string[] {
  const spelled = text.slice(0, 20_000).replaceAll("\\", "/");
  const words = [/[^\s"'`,;:<>()“”‘’]+/g, /[\w./-]+/g]
    .flatMap((word) => spelled.match(word) ?? [])
    .map((word) => word.replace(/^(?:@|\.?\/)|[.!?]+$/g, ""));
  const byName = Map.groupBy(paths, (path) => path.slice(path.lastIndexOf("/") + 1));
  const named = [...new Set(words)].flatMap((word) => {
    const namesakes = byName.get(word.slice(word.lastIndexOf("/") + 1)) ?? [];
    if (namesakes.includes(word)) return [word];
    const alike = namesakes.filter((path) => path.endsWith(`/${word}`) || word.endsWith(`/${path}`));
    return /[./]/.test(word) && alike.length <= 3 ? alike : [];
  });
  return [...new Set([...named, ...paths.filter((path) => /[ ()]/.test(path) && spelled.includes(path))])];
}

/** The files that have the terms in their text or path, best first, down to half the best one's score. */
export async function filesAbout(visibility: Visibility, terms: Terms, paths: string[], signal: AbortSignal) {
  if (!terms.size) return [];
  const counts = new Map<string, Map<string, number>>([...terms.keys()].map((term) => [term, new Map()]));
  const note = (term: string, path: string, hits: number) =>
    counts.get(term)?.set(path, (counts.get(term)?.get(path) ?? 0) + hits);
  const options = [
    "--only-matching",
    "--ignore-case",
    "--max-count=200",
    "--max-filesize=1M",
    "--null",
    "--with-filename",
  ];
  for await (const row of rowsInTime(visibility, [...options, `--regexp=${patternOf(terms)}`], signal)) {
    const [path = "", term = ""] = row.slice(2).split("\0");
    note(term.trimEnd().toLowerCase(), path, 1);
  }
  const pattern = new RegExp(patternOf(terms), "gu");
  for (const path of paths) for (const term of path.toLowerCase().match(pattern) ?? []) note(term, path, 10);

  const scores = new Map<string, number>();
  for (const [term, files] of counts) {
    const weight = (terms.get(term) ?? 0) * rarity(files.size, paths.length);
    // Further hits count for less and less, so that a long file does not win by its length.
    for (const [path, hits] of files) scores.set(path, (scores.get(path) ?? 0) + (weight * hits) / (hits + 1));
  }
  const ranked = [...scores]
    .filter(([path]) => !MADE_BY_TOOLS.test(path))
    .map(([path, score]) => ({ path, score: ABOUT_CODE.test(path) ? score * 0.4 : score }))
    .sort((one, other) => other.score - one.score || (one.path < other.path ? -1 : 1));
  const found: typeof ranked = [];
  for (const file of ranked) {
    if (found.length === 10 || file.score < (found[0]?.score ?? 0) / 2) break;
    if ((await visibility.verdictOf(file.path)) === "visible") found.push(file);
  }
  return found.map(({ path }) => path);
}

async function* rowsInTime(visibility: Visibility, options: string[], stop: AbortSignal): AsyncGenerator<string> {
  const signal = AbortSignal.any([stop, AbortSignal.timeout(SEARCH_MS)]);
  try {
    yield* prunedRows(visibility, options, "", signal);
  } catch {
    stop.throwIfAborted();
  }
}
