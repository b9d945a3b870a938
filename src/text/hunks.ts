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
  let text = "";
  let next = 0;
  for (const { oldLine, oldCount, newLine, newCount } of hunksIn(old, now).filter(keep)) {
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

/**
 * The hunks that the editor's diff shows as one run at this line of `after`, by their indexes. The editor joins long hunks
 * that only a blank line or a bracket parts, and may put added lines a little earlier among lines that repeat.
 */
export function hunksAt(before: string, after: string, line: number): number[] {
  const lines = linesOf(after);
  const hunks = hunksIn(linesOf(before), lines);
  const runs: { first: number; end: number; size: number; indexes: number[] }[] = [];
  for (const [index, { oldCount, newLine, newCount }] of hunks.entries()) {
    const run = { first: newLine, end: newLine + newCount, size: oldCount + newCount, indexes: [index] };
    const last = runs.at(-1);
    const gap = last && lines.span(last.end - 1, newLine - 1).replace(/\s/g, "");
    if (last && gap !== undefined && gap.length <= 4 && Math.max(last.size, run.size) > 5)
      Object.assign(last, { end: run.end, size: last.size + run.size, indexes: [...last.indexes, index] });
    else runs.push(run);
  }
  const reaches = ({ first, end, size }: (typeof runs)[number]) => {
    // Lines that were only taken out lie between two lines, and either one stands for them.
    if (first === end) return line === first || line === first - 1;
    const by = first - line;
    return size === end - first && by > 0 && lines.span(line - 1, first - 1) === lines.span(end - 1 - by, end - 1);
  };
  return (runs.find(({ first, end }) => line >= first && line < end) ?? runs.findLast(reaches))?.indexes ?? [];
}
