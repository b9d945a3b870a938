import { changesBetween } from "./changes.ts";
import { type Lines, linesOf } from "./lines.ts";

/**
 * A run of changed lines: `oldCount` lines from `oldLine` on became `newCount` lines from `newLine` on. Lines count from
 * 1. Where a side has no lines, its number is that of the line after the place.
 */
export interface Hunk {
  oldLine: number;
  oldCount: number;
  newLine: number;
  newCount: number;
}

/** In order, with at least one unchanged line between two hunks. A line whose ending differs is a changed line. */
export function hunksOf(before: string, after: string): Hunk[] {
  return hunksIn(linesOf(before), linesOf(after));
}

/** `before` with only the hunks that `keep` chooses, byte for byte. It is asked about each of `hunksOf`, in order. */
export function withHunks(before: string, after: string, keep: (hunk: Hunk, index: number) => boolean): string {
  const [old, now] = [linesOf(before), linesOf(after)];
  return withEach(old, now, hunksIn(old, now).filter(keep));
}

/** The text of `old` with these hunks, which must be in order. */
export function withEach(old: Lines, now: Lines, hunks: Hunk[]): string {
  let text = "";
  let next = 0;
  for (const { oldLine, oldCount, newLine, newCount } of hunks) {
    text += old.span(next, oldLine - 1) + now.span(newLine - 1, newLine - 1 + newCount);
    next = oldLine - 1 + oldCount;
  }
  return text + old.span(next, old.count);
}

const hunksIn = (before: Lines, after: Lines): Hunk[] =>
  changesBetween(before, after, "compared").map(({ oldFrom, oldTo, newFrom, newTo }) => ({
    oldLine: oldFrom + 1,
    oldCount: oldTo - oldFrom,
    newLine: newFrom + 1,
    newCount: newTo - newFrom,
  }));

/** Where a line of `before` is in `after`. One that has been changed `isGone`, and gets the nearest place in its hunk. */
export function lineAfter(hunks: Hunk[], line: number): { line: number; isGone: boolean } {
  const hunk = hunks.findLast(({ oldLine }) => oldLine <= line);
  if (!hunk) return { line, isGone: false };
  const { oldLine, oldCount, newLine, newCount } = hunk;
  if (line >= oldLine + oldCount) return { line: line - oldLine - oldCount + newLine + newCount, isGone: false };
  return { line: newLine + Math.min(line - oldLine, Math.max(0, newCount - 1)), isGone: true };
}

/** The numbers of the lines that a hunk has put in. */
export const newLinesOf = ({ newLine, newCount }: Hunk) => Array.from({ length: newCount }, (_, at) => newLine + at);

/** The same or, if it only takes lines away, the place halfway between the two lines around it. */
export const newPlacesOf = (hunk: Hunk) => (hunk.newCount ? newLinesOf(hunk) : [hunk.newLine - 0.5]);
