import { LRUCache } from "lru-cache";
import { firstChars } from "./cutting.ts";
import { keysInPiece, MARGIN } from "./keys/finding.ts";
import type { Known } from "./keys/known.ts";

const LONGEST = 200;
/** Nothing puts a key back into a title, so it needs no placeholder. */
const HIDDEN = "[hidden]";

/** The start of a text's first line, with its keys hidden. */
export function titleFrom(text: string, known: readonly Known[]): string {
  const start = text.trim().slice(0, MARGIN);
  const spans = keysInPiece(start, known).flat();
  let [hidden, end] = ["", 0];
  for (const [from, to] of spans.sort(([one], [other]) => one - other)) {
    if (from >= end) hidden += start.slice(end, from) + HIDDEN;
    end = Math.max(end, to);
  }
  const [line = ""] = (hidden + start.slice(end)).replace(/\[hidden-key:[\w.]+\]/g, HIDDEN).split(/\r?\n/, 1);
  return firstChars(line, LONGEST).trim();
}

/** The screen asks for a title each time that it is drawn. */
const titles = new LRUCache<string, string>({ max: 20, memoMethod: (text) => titleFrom(text, []) });

/** The same without the project's secrets, so it hides only the keys that have a form or a name. */
export const plainTitle = (text: string) => titles.memo(text.trim().slice(0, MARGIN));
