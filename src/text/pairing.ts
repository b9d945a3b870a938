import { diffArrays } from "diff";
import { type ILCSResult, LCS } from "node-diff3";

// Which line of one text is which line of another. Work is counted and never timed, so load changes no result.

/** For each old line, the index of the new line that it is, or `UNPAIRED`. The indexes rise. */
export type Partners = Int32Array;
export const UNPAIRED = -1;

/** Pairing takes hundreds of bytes for each line. This is for both texts together. */
export const PAIRED_LINES = 2_000_000;

/** The time is quadratic in the lines that are moved or repeated. A line that only one text has costs nothing. */
const EDITS = 4000;
const comparisonsFor = (lines: number) => EDITS ** 2 / 2 + 8 * lines;

/** Equal lines get equal numbers, none of which is above the count of old lines. */
export function numbered(before: string[], after: string[]): [number[], number[]] {
  const numbers = new Map<string, number>();
  const old = before.map((line) => {
    const known = numbers.get(line);
    if (known === undefined) numbers.set(line, numbers.size);
    return known ?? numbers.size - 1;
  });
  return [old, after.map((line) => numbers.get(line) ?? before.length)];
}

/** Pairs as many lines as can be, and prefers early ones. Undefined if that takes too much work. */
export function mostPairs(before: number[], after: number[]): Partners | undefined {
  const [inBefore, inAfter] = [countsOf(before, before.length), countsOf(after, before.length)];
  const old = indexesOf(before, (line) => inAfter[line] !== 0);
  const now = indexesOf(after, (line) => inBefore[line] !== 0);
  let comparisons = comparisonsFor(old.length + now.length);
  const comparator = (one: number, other: number) => --comparisons >= 0 && before[one] === after[other];
  const parts = diffArrays(old, now, { comparator, maxEditLength: EDITS });
  if (!parts || comparisons < 0) return undefined;

  const partners = new Int32Array(before.length).fill(UNPAIRED);
  let next = 0;
  for (const { added, removed, count, value } of parts) {
    if (removed) next += count;
    else if (!added) for (const line of value) partners[old[next++] as number] = line;
  }
  return partners;
}

/** Pairs only lines that each text has once, which is quick however far they have moved. */
export function uniquePairs(before: number[], after: number[]): Partners {
  const [inBefore, inAfter] = [countsOf(before, before.length), countsOf(after, before.length)];
  const isUnique = (line: number) => inBefore[line] === 1 && inAfter[line] === 1;
  const [old, now] = [indexesOf(before, isUnique), indexesOf(after, isUnique)];
  const partners = new Int32Array(before.length).fill(UNPAIRED);
  let pair: ILCSResult = LCS(before.filter(isUnique), after.filter(isUnique));
  for (; pair.chain; pair = pair.chain) partners[old[pair.buffer1index] as number] = now[pair.buffer2index] as number;
  return partners;
}

function countsOf(lines: number[], highest: number): Int32Array {
  const counts = new Int32Array(highest + 1);
  for (const line of lines) counts[line] = (counts[line] ?? 0) + 1;
  return counts;
}

function indexesOf(lines: number[], isWanted: (line: number) => boolean): number[] {
  const indexes: number[] = [];
  for (const [index, line] of lines.entries()) if (isWanted(line)) indexes.push(index);
  return indexes;
}
