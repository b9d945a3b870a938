import type { Lines } from "./lines.ts";
import { mostPairs, numbered, PAIRED_LINES, type Partners, UNPAIRED, uniquePairs } from "./pairing.ts";

/** The lines from `oldFrom` up to `oldTo` became those from `newFrom` up to `newTo`. */
export interface Change {
  oldFrom: number;
  oldTo: number;
  newFrom: number;
  newTo: number;
}

interface Texts {
  before: Lines;
  after: Lines;
  endings: "compared" | "ignored";
}

const WINDOW_LINES = 400;
const WINDOW_STEPS = 40_000_000;
/** How many of the equal lines at each end are searched for other places where a change could lie. */
const MARGIN_LINES = 1000;

/**
 * What differs between two texts, in order. Lines outside the changes are always equal, and at least one lies between
 * two changes. Where the shortest diff costs too much, a change may take in equal lines too.
 */
export function changesBetween(before: Lines, after: Lines, endings: Texts["endings"]): Change[] {
  const texts = { before, after, endings };
  const middle = trimmed(texts, wholeOf(texts));
  if (sizeOf(middle) > PAIRED_LINES) return byWindows(texts, [middle]);
  const lines = numberedIn(texts, middle);
  const partners = mostPairs(...lines);
  return partners ? unpaired(middle, partners) : byWindows(texts, unpaired(middle, uniquePairs(...lines)));
}

/**
 * The shortest diff, or undefined where that costs too much. Among repeated lines there are several: a new function
 * may start before or after a closing brace. `changes` puts each change as late as it can, as git does. `reaches` are
 * the changes widened by the lines that a diff from the other end pairs differently.
 */
export function exactChanges(before: Lines, after: Lines): { changes: Change[]; reaches: Change[] } | undefined {
  const texts: Texts = { before, after, endings: "compared" };
  const middle = trimmed(texts, wholeOf(texts));
  const lead = Math.min(MARGIN_LINES, middle.oldFrom);
  const trail = Math.min(MARGIN_LINES, before.count - middle.oldTo);
  const from = { oldFrom: middle.oldFrom - lead, newFrom: middle.newFrom - lead };
  const stretch = { ...from, oldTo: middle.oldTo + trail, newTo: middle.newTo + trail };
  if (sizeOf(stretch) > PAIRED_LINES) return undefined;
  const [old, now] = numberedIn(texts, stretch);
  const forwards = mostPairs(old, now);
  const backwards = forwards && mostPairs(old.toReversed(), now.toReversed())?.reverse();
  if (!forwards || !backwards) return undefined;

  const agreed = forwards.map((line, at) => (backwards[at] === now.length - 1 - line ? line : UNPAIRED));
  // A change that can move through the whole margin may move further.
  const reaches = unpaired(stretch, agreed).map((reach) => ({
    ...reach,
    ...(reach.oldFrom === stretch.oldFrom && { oldFrom: 0, newFrom: 0 }),
    ...(reach.oldTo === stretch.oldTo && { oldTo: before.count, newTo: after.count }),
  }));
  return { changes: unpaired(stretch, forwards), reaches };
}

/** Follows any number of small changes in each stretch, but loses its way in one that is longer than a window. */
function byWindows(texts: Texts, stretches: Change[]): Change[] {
  const changes: Change[] = [];
  function add(change: Change): void {
    const last = changes.at(-1);
    if (last?.oldTo === change.oldFrom) Object.assign(last, { oldTo: change.oldTo, newTo: change.newTo });
    else if (sizeOf(change) > 0) changes.push(change);
  }
  let steps = 0;
  for (const stretch of stretches) {
    let rest = trimmed(texts, stretch);
    while (rest.oldFrom < rest.oldTo && rest.newFrom < rest.newTo && steps < WINDOW_STEPS) {
      const { oldFrom, newFrom } = rest;
      const oldTo = Math.min(rest.oldTo, oldFrom + WINDOW_LINES);
      const newTo = Math.min(rest.newTo, newFrom + WINDOW_LINES);
      const window = { oldFrom, oldTo, newFrom, newTo };
      const partners = mostPairs(...numberedIn(texts, window));
      const found = partners ? unpaired(window, partners) : [];
      steps += WINDOW_LINES + 2 * sizeOf(window) + found.reduce((sum, change) => sum + sizeOf(change), 0) ** 2;
      // Near a window's far edge the diff is an artefact of the cut.
      const sure = found.filter((change) => change.oldFrom + change.newFrom < oldFrom + newFrom + WINDOW_LINES);
      const last = sure.at(-1);
      if (!last) break;
      rest = trimmed(texts, { ...rest, oldFrom: last.oldTo, newFrom: last.newTo });
      sure.forEach(add);
    }
    add(rest);
  }
  return changes;
}

/** The runs of lines in a stretch that have no partner. */
function unpaired(stretch: Change, partners: Partners): Change[] {
  const changes: Change[] = [];
  let { oldFrom, newFrom } = stretch;
  function endAt(oldTo: number, newTo: number): void {
    if (oldFrom < oldTo || newFrom < newTo) changes.push({ oldFrom, oldTo, newFrom, newTo });
    oldFrom = oldTo + 1;
    newFrom = newTo + 1;
  }
  partners.forEach((partner, line) => {
    if (partner !== UNPAIRED) endAt(stretch.oldFrom + line, stretch.newFrom + partner);
  });
  endAt(stretch.oldTo, stretch.newTo);
  return changes;
}

function trimmed(texts: Texts, { oldFrom, oldTo, newFrom, newTo }: Change): Change {
  const isSame = (oldLine: number, newLine: number) =>
    oldFrom < oldTo && newFrom < newTo && textOf(texts, "before", oldLine) === textOf(texts, "after", newLine);
  for (; isSame(oldFrom, newFrom); newFrom++) oldFrom++;
  for (; isSame(oldTo - 1, newTo - 1); newTo--) oldTo--;
  return { oldFrom, oldTo, newFrom, newTo };
}

function numberedIn(texts: Texts, { oldFrom, oldTo, newFrom, newTo }: Change) {
  const listed = (side: "before" | "after", from: number, to: number) =>
    Array.from({ length: to - from }, (_, index) => textOf(texts, side, from + index));
  return numbered(listed("before", oldFrom, oldTo), listed("after", newFrom, newTo));
}

const textOf = (texts: Texts, side: "before" | "after", line: number) =>
  texts.endings === "ignored" ? texts[side].content(line) : texts[side].span(line, line + 1);

const wholeOf = ({ before, after }: Texts) => ({ oldFrom: 0, oldTo: before.count, newFrom: 0, newTo: after.count });
const sizeOf = ({ oldFrom, oldTo, newFrom, newTo }: Change) => oldTo - oldFrom + newTo - newFrom;
