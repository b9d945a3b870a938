import { align, type Change } from "./align.ts";
import { type Lines, linesOf } from "./lines.ts";
import { pace } from "./pace.ts";

// A change from `before` to `after`, set against a file that has moved on to `now`.

/** Each of them is searched for in the whole file. */
const EXAMINED_CHANGES = 200;

/** The change made in `now` as well, or undefined where both touch the same lines. */
export async function overlaid(before: string, after: string, now: string): Promise<string | undefined> {
  const [base, proposed, current] = [await linesOf(before), await linesOf(after), await linesOf(now)];
  const sideOf = async (lines: Lines) =>
    (await align(base, lines, "compared")).map((change) => ({
      ...change,
      text: span(lines, change.newFrom, change.newTo),
    }));
  const changes = [...(await sideOf(current)), ...(await sideOf(proposed))].sort(
    (a, b) => a.oldFrom - b.oldFrom || a.oldTo - b.oldTo,
  );
  let text = "";
  let last: (Change & { text: string }) | undefined;
  for (const change of changes) {
    const isSamePlace = last?.oldFrom === change.oldFrom && last.oldTo === change.oldTo;
    if (isSamePlace && last?.text === change.text) continue;
    const between = span(base, last?.oldTo ?? 0, change.oldFrom);
    // Text that follows an open last line would be joined to it.
    const joins = last?.text && !/[\r\n]$/.test(last.text);
    if (isSamePlace || joins || change.oldFrom < (last?.oldTo ?? 0)) return undefined;
    text += between + change.text;
    last = change;
  }
  return text + span(base, last?.oldTo ?? 0, base.count);
}

/**
 * Whether a part of the change is `reverted`, so that its place reads as before, or only `altered`, as by a hand edit.
 * Spacing does not count, since formatters change it.
 */
export async function fateOf(before: string, after: string, now: string): Promise<"in place" | "altered" | "reverted"> {
  const [base, changed] = [await linesOf(before), await linesOf(after)];
  const current = `\0${dense(now)}\0`;
  let fate: "in place" | "altered" = "in place";
  for (const { oldFrom, oldTo, newFrom, newTo } of (await align(base, changed, "ignored")).slice(0, EXAMINED_CHANGES)) {
    await pace();
    if (current.includes(inPlace(changed, newFrom, newTo))) continue;
    if (current.includes(inPlace(base, oldFrom, oldTo))) return "reverted";
    if (!current.includes(dense(span(changed, newFrom, newTo)))) fate = "altered";
  }
  return fate;
}

/** These lines with a little of what surrounds them. A NUL stands for either end of the file. */
function inPlace(lines: Lines, from: number, to: number): string {
  const [start, end] = [Math.max(0, from - 2), Math.min(lines.count, to + 2)];
  return `${from < 2 ? "\0" : ""}${dense(span(lines, start, end))}${to + 2 > lines.count ? "\0" : ""}`;
}

const span = (lines: Lines, from: number, to: number) => lines.text.slice(lines.start(from), lines.start(to));

const dense = (text: string) => text.replace(/\s+/g, "");
