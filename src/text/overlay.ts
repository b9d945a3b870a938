import { type Change, changesBetween } from "./changes.ts";
import { type Lines, linesOf } from "./lines.ts";

// A change from `before` to `after`, set against a file that has moved on to `now`.

/** Each of them is searched for in the whole file. */
const EXAMINED_CHANGES = 200;

/** The change made in `now` as well, or undefined where both touch the same lines. */
export function overlaid(before: string, after: string, now: string): string | undefined {
  const [base, proposed, current] = [linesOf(before), linesOf(after), linesOf(now)];
  const sideOf = (lines: Lines) =>
    changesBetween(base, lines, "compared").map((change) => ({
      ...change,
      text: lines.span(change.newFrom, change.newTo),
    }));
  const changes = [...sideOf(current), ...sideOf(proposed)].sort((a, b) => a.oldFrom - b.oldFrom || a.oldTo - b.oldTo);
  let text = "";
  let last: (Change & { text: string }) | undefined;
  for (const change of changes) {
    const isSamePlace = last?.oldFrom === change.oldFrom && last.oldTo === change.oldTo;
    if (isSamePlace && last?.text === change.text) continue;
    const between = base.span(last?.oldTo ?? 0, change.oldFrom);
    // Text that follows an open last line would be joined to it.
    const joins = last?.text && !/[\r\n]$/.test(last.text);
    if (isSamePlace || joins || change.oldFrom < (last?.oldTo ?? 0)) return undefined;
    text += between + change.text;
    last = change;
  }
  return text + base.span(last?.oldTo ?? 0, base.count);
}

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
