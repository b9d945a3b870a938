import type { Sendable } from "../../agent/agent.ts";
import { offers, type ToolPolicy } from "../../agent/policy.ts";
import type { Attachment } from "../../task/events.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { filesAbout, namedIn, pathsIn } from "../../workspace/reading/likely-files.ts";
import { treeOf } from "../../workspace/reading/listing.ts";
import { passagesOf, termsOf } from "../../workspace/reading/relevance.ts";
import { scriptsOf } from "../../workspace/reading/scripts.ts";
import { visibleText } from "../../workspace/reading/tools.ts";
import { visibilityOf } from "../../workspace/reading/visibility.ts";
import type { Target } from "../../workspace/target.ts";
import type { Briefing, Shown } from "./prompt.ts";

export interface Showing {
  /** What the files should be about. */
  words: string;
  /** Characters for them all. */
  room: number;
  withoutTools: boolean;
  policy: ToolPolicy;
  signal: AbortSignal;
}

/** Models without tools are mostly small and local: they read ten tokens a second, and more text misleads them. */
const SIZES = {
  withTools: { all: 48_000, first: 24_000, further: 8000, found: 6, map: 200 },
  withoutTools: { all: 16_000, first: 12_000, further: 1200, found: 3, map: 40 },
};

/** The text whole, or its passages about `words`. */
export function shownText(path: string, text: Sendable, words: string, room: number): Shown {
  return { path, passages: passagesOf(text, termsOf(words), room), isWhole: text.length <= room };
}

export const sizeOf = ({ passages }: Shown) => passages.reduce((sum, { text }) => sum + text.length + 30, 0);

/**
 * What a step would otherwise spend its first requests on: the files that the words name or find, and an overview.
 * It shows nothing that the read tools would refuse, and nothing of a tool that the settings turn off. With `only`,
 * there is no overview, and at most that many found files.
 */
export async function lookAround(target: Target, showing: Showing & { only?: { found: number } }, besides: string[]) {
  const { words, policy, signal, only } = showing;
  const sizes = SIZES[showing.withoutTools ? "withoutTools" : "withTools"];
  const visibility = await visibilityOf(target);
  const [mayList, maySearch, mayRead] = ["list_files", "search_codebase", "read_files"].map((tool) =>
    offers(policy, tool),
  );
  const paths = mayRead ? await pathsIn(visibility, signal) : [];
  const most = only?.found ?? sizes.found;
  const [found, scripts, tree] = await Promise.all([
    mayRead && maySearch && most ? filesAbout(visibility, termsOf(words), paths, signal) : [],
    only ? [] : scriptsOf(visibility, paths),
    mayList && !only ? treeOf(visibility, "", Math.min(sizes.map, Math.ceil(showing.room / 200)), signal) : undefined,
  ]);
  const overview: Briefing["overview"] = { map: tree?.rows ?? [], scripts };

  const named = namedIn(words, paths);
  const likely = [...new Set([...named, ...found.slice(0, most)])].filter((path) => !besides.includes(path));
  const shown: Shown[] = [];
  let left = Math.min(sizes.all, showing.room - overview.map.join().length);
  for (const path of likely) {
    if (left < 400) break;
    const text = await visibleText(visibility, path);
    const isChief = named.includes(path) || (!only && !besides.length && !shown.length);
    // Several named files share the room, so that the first does not take it all.
    const share = left / Math.max(1, named.length - shown.length);
    const file = text && shownText(path, text, words, Math.min(share, isChief ? sizes.first : sizes.further));
    if (!file) continue;
    shown.push(file);
    left -= sizeOf(file);
  }
  return { shown, overview };
}

/** A file is read as it is now, and a folder gives its list. Undefined for one that is gone, or has become hidden. */
export async function attachedText(target: Target, { path, lines, text }: Attachment): Promise<Sendable | undefined> {
  if (text !== undefined || path === undefined) return sendable(target, text ?? "", { path }).catch(() => undefined);
  const visibility = await visibilityOf(target);
  if (path.endsWith("/")) {
    const { rows } = await treeOf(visibility, path.slice(0, -1).replace(/^\.$/, ""), 200, new AbortController().signal);
    return sendable(target, rows.join("\n"));
  }
  const whole = await visibleText(visibility, path);
  // Tasks of earlier releases stored a selection as the numbers of its lines.
  const selected = lines && whole?.split(/\r\n?|\n/).slice(lines[0] - 1, lines[1]);
  return selected ? sendable(target, selected.join("\n")) : whole;
}
