import type { Sendable } from "../../agent/agent.ts";
import { offers, type ToolPolicy } from "../../agent/policy.ts";
import { filesAbout, namedIn, pathsIn } from "../../workspace/reading/likely-files.ts";
import { treeOf } from "../../workspace/reading/listing.ts";
import { passagesOf, termsOf } from "../../workspace/reading/relevance.ts";
import { scriptsOf } from "../../workspace/reading/scripts.ts";
import { visibleText } from "../../workspace/reading/tools.ts";
import { visibilityOf } from "../../workspace/reading/visibility.ts";
import type { Target } from "../../workspace/target.ts";
import type { Budget } from "./budget.ts";
import type { Briefing, Shown } from "./types.ts";

export interface Showing {
  /** What the files should be about. */
  words: string;
  /** How many characters they may take together. */
  room: number;
  budget: Budget;
  policy: ToolPolicy;
  signal: AbortSignal;
}

/** The whole text if it fits, or else its passages about `words`. */
export function shownText(path: string, text: Sendable, words: string, room: number): Shown {
  return { path, passages: passagesOf(text, termsOf(words), room), isWhole: text.length <= room };
}

export const sizeOf = ({ passages }: Shown) => passages.reduce((sum, { text }) => sum + text.length + 30, 0);

/**
 * Finds the files that the words name or match, and an overview of the project, to save the model its first requests.
 * It shows only what the read tools would show, and skips the work of any tool that the settings turn off.
 * With `only`, there is no overview, and a search adds at most `only.found` files.
 */
export async function lookAround(target: Target, showing: Showing & { only?: { found: number } }, besides: string[]) {
  const { words, budget, policy, signal, only } = showing;
  const sizes = budget.likelyFiles;
  const visibility = await visibilityOf(target);
  const [mayList, maySearch, mayRead] = ["list_files", "search_codebase", "read_files"].map((tool) =>
    offers(policy, tool),
  );
  const paths = mayRead ? await pathsIn(visibility, signal) : [];
  const most = only?.found ?? budget.searchHits;
  const [found, scripts, tree] = await Promise.all([
    mayRead && maySearch && most ? filesAbout(visibility, termsOf(words), paths, signal) : [],
    only ? [] : scriptsOf(visibility, paths),
    mayList && !only
      ? treeOf(visibility, "", Math.min(budget.mapRows, Math.ceil(showing.room / 200)), signal)
      : undefined,
  ]);
  const overview: Briefing["overview"] = { map: tree?.rows ?? [], scripts };

  const named = namedIn(words, paths);
  const likely = [...new Set([...named, ...found.slice(0, most)])].filter((path) => !besides.includes(path));
  const shown: Shown[] = [];
  let left = Math.min(sizes.all, showing.room - overview.map.join().length);
  for (const path of likely) {
    if (left < 400) break;
    const text = await visibleText(visibility, path);
    const isMain = named.includes(path) || (!only && !besides.length && !shown.length);
    // Several named files share the room, so that the first does not take it all.
    const share = left / Math.max(1, named.length - shown.length);
    const file = text && shownText(path, text, words, Math.min(share, isMain ? sizes.main : sizes.other));
    if (!file) continue;
    shown.push(file);
    left -= sizeOf(file);
  }
  return { shown, overview };
}
