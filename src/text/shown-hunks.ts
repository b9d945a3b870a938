import { DefaultLinesDiffComputer } from "vscode-diff";
import { type Hunk, hunksOf } from "./hunks.ts";
import { type Lines, linesOf } from "./lines.ts";

// Hunks as the developer sees them. The editor pairs lines differently from git, so this uses the editor's algorithm.

/** Past these, that algorithm takes seconds. It also compares the characters of each hunk. */
const MOST_CHANGED_LINES = 5000;
const MOST_REWRITTEN_CHARS = 15_000;

/**
 * Gives a function that finds the hunk at a line of `after`. By default the editor does not mark a line in which only
 * white space has changed. Such lines count to the hunk that they touch, or else are a hunk of their own.
 */
export function shownHunks(before: string, after: string): (line: number) => Hunk | undefined {
  const [old, now] = [linesOf(before), linesOf(after)];
  const hunks = marked(old, now);
  const differs = (oldLine: number, newLine: number) =>
    old.span(oldLine - 1, oldLine) !== now.span(newLine - 1, newLine);
  const holds = ({ newLine, newCount }: Hunk, line: number) => line >= newLine && line < newLine + newCount;

  function widened(hunk: Hunk): Hunk {
    const { oldLine, oldCount, newLine, newCount } = hunk;
    const end = newLine + newCount;
    const above = hunks.findLast((other) => other !== hunk && other.newLine + other.newCount <= newLine);
    const below = hunks.find((other) => other !== hunk && other.newLine >= end);
    const [top, bottom] = [above ? above.newLine + above.newCount : 1, below?.newLine ?? now.count + 2];
    let [up, down] = [0, 0];
    while (newLine - up > top && differs(oldLine - up - 1, newLine - up - 1)) up++;
    while (end + down < bottom && differs(oldLine + oldCount + down, end + down)) down++;
    const more = up + down;
    return { oldLine: oldLine - up, oldCount: oldCount + more, newLine: newLine - up, newCount: newCount + more };
  }

  return (line) => {
    // Lines that were only taken out lie between two lines, and either one stands for them.
    const found =
      hunks.find((hunk) => holds(hunk, line)) ??
      hunks.findLast(({ newLine, newCount }) => !newCount && (line === newLine || line === newLine - 1));
    if (found) return widened(found);
    const last = hunks.findLast(({ newLine }) => newLine <= line);
    const oldLine = last ? line - last.newLine - last.newCount + last.oldLine + last.oldCount : line;
    return differs(oldLine, line) ? widened({ oldLine, oldCount: 1, newLine: line, newCount: 1 }) : undefined;
  };
}

/** `after` with the lines of `before` in place of a hunk's, byte for byte. */
export function withoutHunk(before: string, after: string, { oldLine, oldCount, newLine, newCount }: Hunk): string {
  const [old, now] = [linesOf(before), linesOf(after)];
  const rest = now.span(newLine - 1 + newCount, now.count);
  return now.span(0, newLine - 1) + old.span(oldLine - 1, oldLine - 1 + oldCount) + rest;
}

function marked(old: Lines, now: Lines): Hunk[] {
  const plain = hunksOf(old.text, now.text);
  const isLong = ({ oldLine, oldCount, newLine, newCount }: Hunk) =>
    oldCount * newCount > 0 && charsIn(old, oldLine, oldCount) + charsIn(now, newLine, newCount) > MOST_REWRITTEN_CHARS;
  const changed = plain.reduce((sum, { oldCount, newCount }) => sum + oldCount + newCount, 0);
  if (!old.text || !now.text || changed > MOST_CHANGED_LINES || plain.some(isLong)) return plain;
  const [left, right] = [old.text.split(/\r\n?|\n/), now.text.split(/\r\n?|\n/)];
  const options = { ignoreTrimWhitespace: true, maxComputationTimeMs: 0, computeMoves: false };
  return new DefaultLinesDiffComputer().computeDiff(left, right, options).changes.map(({ original, modified }) => ({
    oldLine: original.startLineNumber,
    oldCount: original.length,
    newLine: modified.startLineNumber,
    newCount: modified.length,
  }));
}

const charsIn = (lines: Lines, first: number, count: number) => lines.start(first - 1 + count) - lines.start(first - 1);
