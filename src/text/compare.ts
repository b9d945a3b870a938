import { type Change, changesBetween } from "./changes.ts";
import { firstChars } from "./cutting.ts";
import { type Lines, linesOf, plural } from "./lines.ts";
import { warningsFor } from "./warnings.ts";

export interface Comparison {
  added: number;
  removed: number;
  /** A unified diff with `\n` endings, for reading. Empty when nothing differs. */
  patch: string;
  warnings: string[];
}

/** Changes that lie close together, and the lines that they span with their context. */
interface Hunk extends Change {
  changes: Change[];
}

const CONTEXT = 3;
const WIDE_CONTEXT = 10;
const PATCH_CHARACTERS = 60_000;
const LINE_CHARACTERS = 4000;

export function compare(path: string, beforeText: string, afterText: string): Comparison {
  if (beforeText === afterText) return { added: 0, removed: 0, patch: "", warnings: [] };
  const { hunks, ...difference } = differenceOf(beforeText, afterText, CONTEXT);
  const { before, after, added, removed } = difference;
  let patch = `--- a/${path}\n+++ b/${path}\n`;
  for (const row of rowsOf(hunks, before, after)) {
    if (patch.length + row.length > PATCH_CHARACTERS) {
      patch += `[The diff is cut here. In all, ${added} lines are added and ${removed} removed.]\n`;
      break;
    }
    patch += `${row}\n`;
  }
  return { added, removed, patch, warnings: warningsFor({ path, ...difference }) };
}

/** Both texts cut down to the lines around their changes. A line that is the same on each side stands for each cut. */
export function changedParts(beforeText: string, afterText: string): [before: string, after: string] {
  const { before, after, hunks } = differenceOf(beforeText, afterText, WIDE_CONTEXT);
  const cut = (lines: number, next: string) => (lines ? `⋯ ${plural(lines, "unchanged line")}${next} ⋯\n` : "");
  let left = "";
  let right = "";
  let shown = 0;
  for (const { oldFrom, oldTo, newFrom, newTo } of hunks) {
    const gap = cut(newFrom - shown, `, then line ${newFrom + 1}`);
    left += gap + before.span(oldFrom, oldTo);
    right += gap + after.span(newFrom, newTo);
    shown = newTo;
  }
  const rest = cut(after.count - shown, "");
  return [left + rest, right + rest];
}

function differenceOf(beforeText: string, afterText: string, context: number) {
  const before = linesOf(beforeText);
  const after = linesOf(afterText);
  const changes = changesBetween(before, after, "compared");
  const hunks: Hunk[] = [];
  let added = 0;
  let removed = 0;
  for (const change of changes) {
    added += change.newTo - change.newFrom;
    removed += change.oldTo - change.oldFrom;
    const lead = Math.min(context, change.oldFrom);
    const trail = Math.min(context, before.count - change.oldTo);
    const end = { oldTo: change.oldTo + trail, newTo: change.newTo + trail };
    const hunk = hunks.at(-1);
    if (hunk && change.oldFrom - lead <= hunk.oldTo) Object.assign(hunk, end).changes.push(change);
    else hunks.push({ oldFrom: change.oldFrom - lead, newFrom: change.newFrom - lead, ...end, changes: [change] });
  }
  return { before, after, changes, hunks, added, removed };
}

/** The patches of `diff` know no lone CR as a line ending, and would be built whole only to be cut. */
function* rowsOf(hunks: Hunk[], before: Lines, after: Lines): Generator<string> {
  for (const hunk of hunks) {
    yield `@@ -${range(hunk.oldFrom, hunk.oldTo)} +${range(hunk.newFrom, hunk.newTo)} @@`;
    let line = hunk.oldFrom;
    for (const change of hunk.changes) {
      yield* marked(" ", before, line, change.oldFrom);
      yield* marked("-", before, change.oldFrom, change.oldTo);
      yield* marked("+", after, change.newFrom, change.newTo);
      line = change.oldTo;
    }
    yield* marked(" ", before, line, hunk.oldTo);
  }
}

function* marked(sign: string, lines: Lines, from: number, to: number): Generator<string> {
  for (let line = from; line < to; line++) {
    const content = lines.content(line);
    const cut = content.length > LINE_CHARACTERS;
    yield sign + (cut ? `${firstChars(content, LINE_CHARACTERS)}[the line is cut here]` : content);
    if (!lines.ending(line)) yield "\\ No newline at end of file";
  }
}

function range(from: number, to: number): string {
  return `${to === from ? from : from + 1},${to - from}`;
}
