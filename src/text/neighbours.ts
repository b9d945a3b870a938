import { type Change, exactChanges } from "./changes.ts";
import { linesOf } from "./lines.ts";

/**
 * Two changes to `base` made together, where they may be on neighbouring lines. A three-way merge calls that a conflict,
 * since the result may make no sense. It is right for taking apart two changes that have stood side by side already.
 * Undefined where they share a line, or their order is not certain.
 */
export function sideBySide(base: string, one: string, other: string): string | undefined {
  const lines = linesOf(base);
  const [first, second] = [one, other].map(linesOf).map((side) => {
    const found = exactChanges(lines, side);
    const withText = (change: Change) => ({ ...change, text: side.span(change.newFrom, change.newTo) });
    return found && { reaches: found.reaches, changes: found.changes.map(withText) };
  });
  if (!first || !second) return undefined;
  // Two insertions at one place each lie before the other.
  const isApart = (a: Change, b: Change) => a.oldTo <= b.oldFrom !== b.oldTo <= a.oldFrom;
  if (!first.reaches.every((a) => second.reaches.every((b) => isApart(a, b)))) return undefined;
  const changes = [...first.changes, ...second.changes].sort((a, b) => a.oldFrom - b.oldFrom || a.oldTo - b.oldTo);
  const pieces = changes
    .flatMap(({ oldFrom, text }, at) => [lines.span(changes[at - 1]?.oldTo ?? 0, oldFrom), text])
    .concat(lines.span(changes.at(-1)?.oldTo ?? 0, lines.count))
    .filter(Boolean);
  // Text that follows an open last line would be joined to it.
  return pieces.slice(0, -1).every((piece) => /[\r\n]$/.test(piece)) ? pieces.join("") : undefined;
}
