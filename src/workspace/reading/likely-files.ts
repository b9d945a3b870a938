import { posix } from "node:path";
import { installedAmong, isAboutCode, MADE_BY_TOOLS, SOURCE } from "./file-kinds.ts";
import { rowsInTime } from "./quick-search.ts";
import { recencyIn } from "./recency.ts";
import { patternOf, rarity, type Terms } from "./relevance.ts";
import type { Visibility } from "./visibility.ts";

const MOST_FOUND = 10;
/**
 * What a match needs to be strong. A word of prose that only one file has scores up to 1, and a common one far less.
 * Each hit of such a word is one sign. A name from the code or a definition is enough signs by itself.
 */
const LEAST = { score: 0.3, signs: 3 };
/** Among this few files, a match is seldom chance. */
const FEW_FILES = 12;
/** What a term adds when the file defines it, or is named after it. Its hits add up to 1. */
const BONUS = { defined: 0.5, named: 1 };
/** Requests are prose, so they resemble documents and tests more than the code that they are about. */
const ABOUT_CODE_WEIGHT = 0.4;

const DEFINING = String.raw`\b(?:def|class|fn|func|function|interface|struct|enum|trait|type) (?:\([\w *]+\) )?`;

interface Match {
  hits: number;
  isDefined?: boolean;
  isNamed?: boolean;
}

/** The project's paths, as far as ripgrep lists them in time, without the installed ones. Some may be hidden. */
export async function pathsIn(visibility: Visibility, signal: AbortSignal): Promise<string[]> {
  const all: string[] = [];
  for await (const row of rowsInTime(visibility, ["--files"], signal)) all.push(row.slice(2));
  const isInstalled = installedAmong(all);
  return all.filter((path) => !isInstalled(path)).sort();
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

/** Those of `paths` that match the terms strongly, best first, down to half the best one's score. */
export async function filesAbout(visibility: Visibility, terms: Terms, paths: string[], signal: AbortSignal) {
  if (!terms.size) return [];
  const [matches, recency] = await Promise.all([matchesOf(visibility, terms, paths, signal), recencyIn(visibility)]);
  const scores = new Map<string, number>();
  const signs = new Map<string, number>();
  for (const [term, files] of matches) {
    const weight = ((terms.get(term) ?? 0) * rarity(files.size, paths.length)) / rarity(1, paths.length);
    for (const [path, match] of files) {
      scores.set(path, (scores.get(path) ?? 0) + weight * strengthOf(match));
      signs.set(
        path,
        (signs.get(path) ?? 0) + (terms.get(term) ?? 0) * match.hits + (match.isDefined ? LEAST.signs : 0),
      );
    }
  }
  const isStrong = (path: string, score: number) =>
    paths.length <= FEW_FILES || (score >= LEAST.score && (signs.get(path) ?? 0) >= LEAST.signs);
  const ranked = [...scores]
    .map(([path, score]) => ({
      path,
      score: score * (isAboutCode(path) ? ABOUT_CODE_WEIGHT : 1) * (recency.get(path) ?? 1),
    }))
    .filter(({ path, score }) => isStrong(path, score) && !MADE_BY_TOOLS.test(path))
    .sort((one, other) => other.score - one.score || (one.path < other.path ? -1 : 1));
  const found: typeof ranked = [];
  for (const file of ranked) {
    if (found.length === MOST_FOUND || file.score < (found[0]?.score ?? 0) / 2) break;
    if ((await visibility.verdictOf(file.path)) === "visible") found.push(file);
  }
  // The first file gets the most room, and a feature's name may so far be only in its documents and tests.
  const code = found.filter(({ path }) => SOURCE.test(path) && !isAboutCode(path)).slice(0, 1);
  return [...new Set([...code, ...found])].map(({ path }) => path);
}

/** Further hits count for less and less, so that a long file does not win by its length. */
const strengthOf = ({ hits, isDefined, isNamed }: Match) =>
  hits / (hits + 1) + (isDefined ? BONUS.defined : 0) + (isNamed ? BONUS.named : 0);

/** For each term, the files that have it in their text or path. */
async function matchesOf(visibility: Visibility, terms: Terms, paths: string[], signal: AbortSignal) {
  const matches = new Map([...terms.keys()].map((term) => [term, new Map<string, Match>()]));
  const matchOf = (term: string, path: string): Match => {
    const match = matches.get(term)?.get(path) ?? { hits: 0 };
    matches.get(term)?.set(path, match);
    return match;
  };
  const own = new Set(paths);
  const options = ["--only-matching", "--ignore-case", "--max-count=200", "--max-filesize=1M", "--null", "-H"];
  const anyTerm = patternOf(terms);
  for await (const row of rowsInTime(visibility, [...options, `--regexp=(?-u:${DEFINING})?(?:${anyTerm})`], signal)) {
    const [path = "", text = ""] = row.slice(2).split("\0");
    if (!own.has(path)) continue;
    const words = text.trimEnd().toLowerCase().split(" ");
    const match = matchOf(words.at(-1) ?? "", path);
    match.hits++;
    match.isDefined ||= words.length > 1;
  }
  const pattern = new RegExp(anyTerm, "gu");
  for (const path of paths) {
    const lower = path.toLowerCase();
    for (const term of lower.match(pattern) ?? []) {
      const match = matchOf(term, path);
      match.hits += 10;
      match.isNamed = [term, `${term}s`, `${term}es`, `${term}ing`].includes(posix.parse(lower).name);
    }
  }
  return matches;
}
