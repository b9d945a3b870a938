import { diffArrays } from "diff";
import type { Lines } from "./lines.ts";

/** The lines from `oldFrom` up to `oldTo` became those from `newFrom` up to `newTo`. */
export interface Change {
  oldFrom: number;
  oldTo: number;
  newFrom: number;
  newTo: number;
}

/** The exact diff takes hundreds of bytes for each line, and time that is quadratic in the lines that it must place. */
const EXACT_LINES = 2_000_000;
const WINDOW_LINES = 400;
const WINDOW_STEPS = 40_000_000;
const patienceMs = (lines: number) => 500 + lines / 400;

/**
 * What differs between two texts, in order. Lines outside the changes are always equal. Where the exact diff costs too
 * much, a change may take in equal lines too.
 */
export function changesBetween(before: Lines, after: Lines, endings: "compared" | "ignored"): Change[] {
  const textOf = (lines: Lines, line: number) =>
    endings === "ignored" ? lines.content(line) : lines.span(line, line + 1);
  const listed = (lines: Lines, from: number, to: number) =>
    Array.from({ length: to - from }, (_, index) => textOf(lines, from + index));

  function trimmed({ oldFrom, oldTo, newFrom, newTo }: Change): Change {
    const isSame = (oldLine: number, newLine: number) =>
      oldFrom < oldTo && newFrom < newTo && textOf(before, oldLine) === textOf(after, newLine);
    for (; isSame(oldTo - 1, newTo - 1); newTo--) oldTo--;
    for (; isSame(oldFrom, newFrom); newFrom++) oldFrom++;
    return { oldFrom, oldTo, newFrom, newTo };
  }

  /** Undefined if it runs out of time. */
  function exactly(
    { oldFrom, oldTo, newFrom, newTo }: Change,
    timeout = Number.POSITIVE_INFINITY,
  ): Change[] | undefined {
    const parts = diffArrays(listed(before, oldFrom, oldTo), listed(after, newFrom, newTo), { timeout });
    if (!parts) return undefined;
    const changes: Change[] = [];
    for (const { added, removed, count } of parts) {
      const end = { oldTo: added ? oldFrom : oldFrom + count, newTo: removed ? newFrom : newFrom + count };
      const last = changes.at(-1);
      if (added && last?.oldTo === oldFrom) Object.assign(last, end);
      else if (added || removed) changes.push({ oldFrom, newFrom, ...end });
      [oldFrom, newFrom] = [end.oldTo, end.newTo];
    }
    return changes;
  }

  /** Follows any number of small changes, but loses its way in one that is longer than a window. */
  function byWindows(stretch: Change): Change[] {
    const changes: Change[] = [];
    let steps = 0;
    for (let rest = stretch; sizeOf(rest) > 0; ) {
      const { oldFrom, newFrom } = rest;
      const oldTo = Math.min(rest.oldTo, oldFrom + WINDOW_LINES);
      const newTo = Math.min(rest.newTo, newFrom + WINDOW_LINES);
      const found = exactly({ oldFrom, oldTo, newFrom, newTo }) ?? [];
      steps += found.reduce((sum, change) => sum + sizeOf(change), 0) ** 2;
      // Near a window's far edge the diff is an artefact of the cut.
      const sure = found.filter((change) => change.oldFrom + change.newFrom < oldFrom + newFrom + WINDOW_LINES);
      const last = sure.at(-1);
      if (!last || steps > WINDOW_STEPS) return [...changes, rest];
      changes.push(...sure);
      rest = trimmed({ ...rest, oldFrom: last.oldTo, newFrom: last.newTo });
    }
    return changes;
  }

  const middle = trimmed({ oldFrom: 0, oldTo: before.count, newFrom: 0, newTo: after.count });
  const size = sizeOf(middle);
  return (size <= EXACT_LINES && exactly(middle, patienceMs(size))) || byWindows(middle);
}

const sizeOf = ({ oldFrom, oldTo, newFrom, newTo }: Change) => oldTo - oldFrom + newTo - newFrom;
