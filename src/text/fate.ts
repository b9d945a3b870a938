import { changesBetween } from "./changes.ts";
import { type Lines, linesOf } from "./lines.ts";

// What has become of a change from `before` to `after`, in a file that has moved on to `now`.

/** Each of them is searched for in the whole file. */
const EXAMINED_CHANGES = 200;

/**
 * Whether a part of the change is `reverted`, so that its place reads as before, or only `altered`, as by a hand edit.
 * Spacing does not count, since formatters change it.
 */
export function fateOf(before: string, after: string, now: string): "in place" | "altered" | "reverted" {
  const [base, changed] = [linesOf(before), linesOf(after)];
  const current = `\0${dense(now)}\0`;
  let fate: "in place" | "altered" = "in place";
  for (const { oldFrom, oldTo, newFrom, newTo } of changesBetween(base, changed, "ignored").slice(
    0,
    EXAMINED_CHANGES,
  )) {
    if (current.includes(inPlace(changed, newFrom, newTo))) continue;
    if (current.includes(inPlace(base, oldFrom, oldTo))) return "reverted";
    if (!current.includes(dense(changed.span(newFrom, newTo)))) fate = "altered";
  }
  return fate;
}

/** These lines with a little of what surrounds them. A NUL stands for either end of the file. */
function inPlace(lines: Lines, from: number, to: number): string {
  const [start, end] = [Math.max(0, from - 2), Math.min(lines.count, to + 2)];
  return `${from < 2 ? "\0" : ""}${dense(lines.span(start, end))}${to + 2 > lines.count ? "\0" : ""}`;
}

const dense = (text: string) => text.replace(/\s+/g, "");
