import { align, type Change } from "./align.ts";
import { type Lines, linesOf } from "./lines.ts";
import { inSlices } from "./pace.ts";
import { warningsFor } from "./warnings.ts";

export interface Comparison {
  added: number;
  removed: number;
  /** A unified diff with `\n` endings, for reading. Empty when nothing differs. */
  patch: string;
  warnings: string[];
}

const CONTEXT = 3;
const PATCH_CHARACTERS = 60_000;
const LINE_CHARACTERS = 4000;

export async function compare(path: string, beforeText: string, afterText: string): Promise<Comparison> {
  if (beforeText === afterText) return { added: 0, removed: 0, patch: "", warnings: [] };
  const before = await linesOf(beforeText);
  const after = await linesOf(afterText);
  const changes = await align(before, after, "compared");

  const hunks: Change[][] = [];
  let added = 0;
  let removed = 0;
  await inSlices(changes.length, (from, to) => {
    for (const change of changes.slice(from, to)) {
      added += change.newTo - change.newFrom;
      removed += change.oldTo - change.oldFrom;
      const hunk = hunks.at(-1);
      if (hunk && change.oldFrom - (hunk.at(-1)?.oldTo ?? 0) <= 2 * CONTEXT) hunk.push(change);
      else hunks.push([change]);
    }
  });

  let patch = `--- a/${path}\n+++ b/${path}\n`;
  for (const row of rowsOf(hunks, before, after)) {
    if (patch.length + row.length > PATCH_CHARACTERS) {
      patch += `[The diff is cut here. In all, ${added} lines are added and ${removed} removed.]\n`;
      break;
    }
    patch += `${row}\n`;
  }
  return { added, removed, patch, warnings: await warningsFor({ before, after, changes, added, removed }) };
}

function* rowsOf(hunks: Change[][], before: Lines, after: Lines): Generator<string> {
  for (const hunk of hunks) {
    const first = hunk[0];
    const last = hunk.at(-1);
    if (!first || !last) continue;
    const lead = Math.min(CONTEXT, first.oldFrom);
    const trail = Math.min(CONTEXT, before.count - last.oldTo);
    yield `@@ -${range(first.oldFrom - lead, last.oldTo + trail)} +${range(first.newFrom - lead, last.newTo + trail)} @@`;
    let line = first.oldFrom - lead;
    for (const change of hunk) {
      yield* marked(" ", before, line, change.oldFrom);
      yield* marked("-", before, change.oldFrom, change.oldTo);
      yield* marked("+", after, change.newFrom, change.newTo);
      line = change.oldTo;
    }
    yield* marked(" ", before, line, line + trail);
  }
}

function* marked(sign: string, lines: Lines, from: number, to: number): Generator<string> {
  for (let line = from; line < to; line++) {
    const content = lines.content(line);
    const cut = content.length > LINE_CHARACTERS;
    yield sign + (cut ? `${content.slice(0, LINE_CHARACTERS).toWellFormed()}[the line is cut here]` : content);
    if (!lines.ending(line)) yield "\\ No newline at end of file";
  }
}

function range(from: number, to: number): string {
  return `${to === from ? from : from + 1},${to - from}`;
}
