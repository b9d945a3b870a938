import { diff3Merge } from "node-diff3";
import { type Change, exactChanges } from "./changes.ts";
import { type Lines, linesOf } from "./lines.ts";

/** What one text has done to the base. */
interface Side {
  lines: Lines;
  changes: Change[];
  reaches: Change[];
}

/**
 * A three-way merge: `now` with the change from `base` to `changed` made in it too. It is `now` itself if that holds the
 * change already. Undefined is a conflict: both change the same or neighbouring lines, both add the same code in
 * different places, or it is not certain where a change belongs.
 */
export function overlaid(base: string, changed: string, now: string): string | undefined {
  if (now === base) return changed;
  if (changed === base || changed === now) return now;
  return merged(base, changed, now) ?? (holdsButForLastBreak(base, changed, now) ? now : undefined);
}

function merged(baseText: string, changed: string, now: string): string | undefined {
  const base = linesOf(baseText);
  const one = sideOf(base, changed);
  const other = one && sideOf(base, now);
  if (!one || !other || repeats(one, other) || repeats(other, one)) return undefined;
  const text = byChanges(base, one, other);
  return text === byReaches(base, one, other) ? text : undefined;
}

function sideOf(base: Lines, text: string): Side | undefined {
  const lines = linesOf(text);
  const found = exactChanges(base, lines);
  return found && { lines, ...found };
}

/**
 * The library's own diff has no bound on its work, and is quadratic in repeated lines. So it is given whole pieces that
 * cannot repeat: a piece of the base is the number of its first line, and new text starts with its place.
 */
function byChanges(base: Lines, one: Side, other: Side): string | undefined {
  const edges = [...one.changes, ...other.changes].flatMap(({ oldFrom, oldTo }) => [oldFrom, oldTo]);
  const starts = [...new Set([0, ...edges])].filter((line) => line < base.count).sort((a, b) => a - b);
  const ends = new Map(starts.map((line, index) => [line, starts[index + 1] ?? base.count]));
  function piecesOf({ lines, changes }: Side): (number | string)[] {
    const pieces: (number | string)[] = [];
    let line = 0;
    const keepUntil = (end: number) => {
      for (; line < end; line = ends.get(line) ?? end) pieces.push(line);
    };
    for (const { oldFrom, oldTo, newFrom, newTo } of changes) {
      keepUntil(oldFrom);
      if (newFrom < newTo) pieces.push(`${oldFrom}:${lines.span(newFrom, newTo)}`);
      line = oldTo;
    }
    keepUntil(base.count);
    return pieces;
  }
  const textOf = (piece: number | string) =>
    typeof piece === "number" ? base.span(piece, ends.get(piece) ?? piece) : piece.slice(piece.indexOf(":") + 1);
  const regions = diff3Merge<number | string>(piecesOf(one), starts, piecesOf(other));
  if (regions.some(({ conflict }) => conflict)) return undefined;
  return regions.flatMap(({ ok = [] }) => ok.map(textOf)).join("");
}

/** The merge that holds wherever in its reach each change lies. Undefined if two different changes may overlap. */
function byReaches(base: Lines, ...sides: Side[]): string | undefined {
  const reaches = sides
    .flatMap(({ lines, reaches }) => reaches.map((each) => ({ ...each, text: lines.span(each.newFrom, each.newTo) })))
    .sort((a, b) => a.oldFrom - b.oldFrom || a.oldTo - b.oldTo);
  let text = "";
  let last: (typeof reaches)[number] | undefined;
  for (const reach of reaches) {
    const isSamePlace = last?.oldFrom === reach.oldFrom && last.oldTo === reach.oldTo;
    if (isSamePlace && last?.text === reach.text) continue;
    if (isSamePlace || reach.oldFrom < (last?.oldTo ?? 0)) return undefined;
    text += base.span(last?.oldTo ?? 0, reach.oldFrom) + reach.text;
    last = reach;
  }
  return text + base.span(last?.oldTo ?? 0, base.count);
}

/**
 * Whether one side inserts what the other has added in another place, such as an import or a function. Git would
 * write it twice. A short indented statement does not count, since two functions may well both need it.
 */
function repeats(one: Side, other: Side): boolean {
  const apart = (side: Side, from: Side) => {
    const places = new Set(from.changes.map(({ oldFrom }) => oldFrom));
    return side.changes.filter(({ oldFrom }) => !places.has(oldFrom));
  };
  const wordyLines = ({ lines }: Side, { newFrom, newTo }: Change) =>
    Array.from({ length: newTo - newFrom }, (_, index) => lines.content(newFrom + index).trimEnd()).filter((line) =>
      /[\p{L}\p{N}]/u.test(line),
    );
  const added = new Set(apart(other, one).flatMap((change) => wordyLines(other, change)));
  return apart(one, other).some((change) => {
    const lines = change.oldFrom === change.oldTo ? wordyLines(one, change) : [];
    return (lines.length > 2 || lines.some((line) => /^\S/.test(line))) && lines.every((line) => added.has(line));
  });
}

/** Text that is pasted at the end of a file often loses or gains its last line break. */
function holdsButForLastBreak(...texts: [base: string, changed: string, now: string]): boolean {
  const isOpen = (text: string) => /[^\r\n]/.test(text.slice(-1));
  if (isOpen(texts[1]) === isOpen(texts[2])) return false;
  const ending = /\r\n$|[\r\n]$/.exec(texts[isOpen(texts[1]) ? 2 : 1].slice(-2))?.[0] ?? "\n";
  const [base = "", changed = "", now = ""] = texts.map((text) => (isOpen(text) ? text + ending : text));
  if (merged(base, changed, now) !== now) return false;
  // If the last lines are the base's own, the line break may be the very thing that was to change.
  const lines = linesOf(base);
  return isOpen(texts[0]) === isOpen(texts[1]) || sideOf(lines, changed)?.changes.at(-1)?.oldTo === lines.count;
}
