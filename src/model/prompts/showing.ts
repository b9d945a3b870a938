import { offers, type ToolPolicy } from "../../agent/policy.ts";
import { definitionsIn } from "../../text/definitions.ts";
import { linesNamedIn } from "../../text/places.ts";
import type { Sendable } from "../../text/sendable.ts";
import { isAboutCode, SOURCE, testOf } from "../../workspace/reading/file-kinds.ts";
import { formattersOf } from "../../workspace/reading/formatters.ts";
import { filesAbout, namedIn, pathsIn } from "../../workspace/reading/likely-files.ts";
import { treeOf } from "../../workspace/reading/listing.ts";
import { visibleText } from "../../workspace/reading/reads.ts";
import type { ExcerptWish } from "../../workspace/reading/relevance.ts";
import { namesIn, passagesOf, termsOf } from "../../workspace/reading/relevance.ts";
import { scriptsOf } from "../../workspace/reading/scripts.ts";
import { usesOf } from "../../workspace/reading/uses.ts";
import { type Visibility, visibilityOf } from "../../workspace/reading/visibility.ts";
import type { Target } from "../../workspace/target.ts";
import type { Budget } from "./budget.ts";
import type { Briefing, Shown } from "./types.ts";

/** The map names a folder such as `.github` or an installed environment, but spends no rows on its contents. */
const TOOL_FOLDER = /(?:^|\/)\.[^/]+$/;

const TINY_PROJECT_FILES = 10;

export interface Showing {
  /** What the files should be about. */
  words: string;
  /** How many characters they may take together. */
  room: number;
  /** An excerpt uses all of its room: the model cannot open files. The planner's first file always does. */
  fills?: boolean;
  /** The model is asked for a `format` command. */
  mayFormat?: boolean;
  budget: Budget;
  policy: ToolPolicy;
  signal: AbortSignal;
}

/** A search adds at most `found` files. A diagnosis gets the project's scripts too, in case a check's command is wrong. */
export interface Only {
  found: number;
  isDiagnosis?: boolean;
}

/** The whole text if it fits, or else its passages about `words`. */
export function shownText(path: string, text: Sendable, words: string, room: number, wish?: ExcerptWish): Shown {
  return { path, passages: passagesOf(text, termsOf(words), room, wish), isWhole: text.length <= room };
}

export const sizeOf = ({ passages }: Shown) => passages.reduce((sum, { text }) => sum + text.length + 30, 0);

/**
 * Finds the files that the words name or match, and an overview of the project, to save the model its first requests.
 * It shows only what the read tools would show, and skips the work of any tool that the settings turn off.
 * With `only`, there is no map.
 */
export async function filesToShow(target: Target, showing: Showing & { only?: Only }, besides: string[]) {
  const { words, budget, policy, signal, only } = showing;
  const sizes = budget.likelyFiles;
  const visibility = await visibilityOf(target);
  const [mayList, maySearch, mayRead] = ["list_files", "search_codebase", "read_files"].map((tool) =>
    offers(policy, tool),
  );
  const listed = mayRead || mayList ? await pathsIn(visibility, signal) : [];
  const paths = mayRead ? listed : [];
  const most = maySearch ? (only?.found ?? budget.searchHits) : 0;
  const rows = Math.min(budget.mapRows, Math.ceil(showing.room / 200));
  const staysClosed = (folder: string) =>
    TOOL_FOLDER.test(folder) || !listed.some((path) => path.startsWith(`${folder}/`));
  const [found, scripts, formatters, tree] = await Promise.all([
    mayRead && most ? filesAbout(visibility, termsOf(words), paths, signal) : [],
    only && !only.isDiagnosis ? [] : scriptsOf(visibility, paths),
    showing.mayFormat ? formattersOf(visibility, paths) : [],
    mayList && !only ? treeOf(visibility, "", rows, signal, staysClosed) : undefined,
  ]);
  const overview: Briefing["overview"] = { map: tree?.rows ?? [], scripts, formatters };

  const named = namedIn(words, paths);
  const likely = [...new Set([...named, ...found.slice(0, most)])];
  const isOpenEnded = most > 0 && !only;
  if (isOpenEnded && !likely.length) likely.push(...(await sourceWithin(visibility, paths, budget.wholeProject)));
  const test = isOpenEnded && budget.testFile && likely[0] ? testOf(likely[0], paths) : undefined;
  if (test) likely.splice(Math.max(1, named.length), 0, test);

  const shown: Shown[] = [];
  let left = Math.min(sizes.all, showing.room - overview.map.join().length);
  const names = budget.showsDefinitions && !only ? namesIn(words) : [];
  function roomFor(path: string, text: string): number {
    // Several named files share the room, so that the first does not take it all.
    if (named.includes(path)) return Math.min(sizes.named, left / Math.max(1, named.length - shown.length));
    if (!only && !besides.length && !shown.length) return sizes.best;
    const defined = names.some((name) => text.includes(name)) && !isAboutCode(path) ? definitionsIn(text) : undefined;
    if (names.some((name) => defined?.has(name))) return sizes.best;
    return path === test && text.length <= budget.testFile ? budget.testFile : sizes.other;
  }
  for (const path of new Set(likely)) {
    if (left < 400) break;
    const text = besides.includes(path) ? undefined : await visibleText(visibility, path);
    if (!text) continue;
    const lines = only?.isDiagnosis ? linesNamedIn(words, path) : [];
    const room = Math.min(left, roomFor(path, text), only?.isDiagnosis ? budget.excerpt : left);
    const file = shownText(path, text, words, room, { lines, fills: showing.fills || (isOpenEnded && !shown.length) });
    shown.push(file);
    left -= sizeOf(file);
  }

  if (isOpenEnded && budget.uses) {
    const seen = new Set([...besides, ...shown.map(({ path }) => path)]);
    const others = paths.filter((path) => !seen.has(path));
    const search = { names: namesIn(words), paths: others, room: Math.min(left, budget.uses), signal };
    for (const use of await usesOf(visibility, search)) shown.push({ ...use, isWhole: false });
  }
  return { shown, overview };
}

/** All the source files of a project, if together they fit `room`. */
async function sourceWithin(visibility: Visibility, paths: string[], room: number): Promise<string[]> {
  const source = paths.filter((path) => SOURCE.test(path));
  if (source.length > TINY_PROJECT_FILES) return [];
  let left = room;
  for (const path of source) {
    if (left > 0) left -= path.length + ((await visibleText(visibility, path))?.length ?? 0);
    if (left <= 0) return [];
  }
  return source;
}
