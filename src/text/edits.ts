import type { Edit } from "../replies/write-call.ts";
import { align } from "./align.ts";
import { type Finder, finderIn } from "./finder.ts";
import { type Lines, linesOf, withEndings } from "./lines.ts";
import { adviceFor } from "./near-miss.ts";
import { inSlices, pace } from "./pace.ts";

interface Match {
  number: number;
  from: number;
  to: number;
  replacement: string;
}

const BOM = "\ufeff";
const OTHER_ENDINGS: Record<string, RegExp> = { "\n": /\r/, "\r\n": /\r(?!\n)|(?<!\r)\n/, "\r": /\n/ };

/** Every edit matches the original, exactly, whatever its line endings, and once unless it says otherwise. All apply, or none does. */
export async function applyEdits(original: string, edits: Edit[]): Promise<string> {
  const lines = await linesOf(original);
  const plain = original.includes("\r") ? await linesOf(await withEndings(original, "\n")) : lines;
  const matches: Match[] = [];
  const find = await finderIn(plain.text, edits.length);
  for (const [index, edit] of edits.entries()) {
    for (const match of await matchesOf(plain, find, edit, index + 1)) matches.push(match);
    await pace();
  }
  matches.sort((one, other) => one.from - other.from);

  const inOriginal = (offset: number) => {
    const line = plain.lineAt(offset);
    return lines.start(line) + offset - plain.start(line);
  };
  const pieces: string[] = [];
  let previous: Match | undefined;
  for (const match of matches) {
    if (previous && match.from < previous.to) {
      throw refusal(`Edits ${previous.number} and ${match.number} overlap. Merge them into one edit.`);
    }
    const from = inOriginal(match.from);
    const line = lines.lineAt(from);
    const ending = lines.ending(line) || lines.ending(line - 1) || "\n";
    const replacement = from === 0 ? withoutBom(match.replacement, original) : match.replacement;
    pieces.push(original.slice(inOriginal(previous?.to ?? 0), from));
    pieces.push(await inEndingsOf(original.slice(from, inOriginal(match.to)), replacement, ending));
    previous = match;
    await pace();
  }
  pieces.push(original.slice(inOriginal(previous?.to ?? 0)));
  return joined(pieces);
}

/** Whole new content in the original's line endings: unchanged lines keep their own, new ones take their neighbours'. */
export function rewrite(original: string, content: string): Promise<string> {
  return inEndingsOf(original, withoutBom(content, original));
}

async function matchesOf(plain: Lines, find: Finder, edit: Edit, number: number): Promise<Match[]> {
  const written = await withEndings(edit.old_text, "\n");
  const sought = written.startsWith(BOM) && plain.text.includes(BOM) ? written : withoutBom(written, "");
  if (!sought && plain.text) {
    throw refusal(
      `Edit ${number}: the text to find is empty. To insert, quote a line next to the place and repeat it in the new text.`,
    );
  }
  const [from, again] = sought ? find(sought) : [0];
  if (from === undefined)
    throw refusal(`Edit ${number}: the text to find is not in the file. ${adviceFor(plain, sought)}`);
  const at = (from: number) => ({ number, from, to: from + sought.length, replacement: edit.new_text });
  if (edit.replace_all && sought) {
    const matches: Match[] = [];
    for (const next of find(sought)) if (next >= (matches.at(-1)?.to ?? 0)) matches.push(at(next));
    return matches;
  }
  if (again !== undefined) {
    throw refusal(
      `Edit ${number}: the text to find matches more than once (lines ${plain.lineAt(from) + 1} and ${plain.lineAt(again) + 1}). ` +
        "Add neighbouring lines until it matches only once. In a tool call, replace_all changes every match.",
    );
  }
  return [at(from)];
}

/** A model without tools knows the fields by other names, so a reason describes them. */
function refusal(reason: string): Error {
  return new Error(`${reason}${reason.endsWith("\n") ? "" : " "}No edit was applied: send them all again.`);
}

async function inEndingsOf(original: string, content: string, fallback?: string): Promise<string> {
  const usual = /\r\n?|\n/.exec(original)?.[0] ?? fallback;
  if (!usual) return content;
  if (!OTHER_ENDINGS[usual]?.test(original)) return withEndings(content, usual);

  const before = await linesOf(original);
  const after = await linesOf(content);
  const changes = await align(before, after, "ignored");
  const pieces: string[] = [];
  let next = 0;
  let shift = 0;
  await inSlices(after.count, (from, to) => {
    const slice: string[] = [];
    for (let line = from; line < to; line++) {
      let change = changes[next];
      for (; change && change.newTo <= line; change = changes[++next]) shift = change.oldTo - change.newTo;
      const source = Math.max(
        0,
        change && change.newFrom <= line ? Math.min(line + shift, change.oldTo - 1) : line + shift,
      );
      slice.push(
        after.content(line),
        after.ending(line) && (before.ending(source) || before.ending(source - 1) || usual),
      );
    }
    pieces.push(joined(slice));
  });
  return joined(pieces);
}

/** A lone CR that came to stand before an LF would fuse with it into one ending, and a line would vanish. */
function joined(pieces: string[]): string {
  return pieces
    .filter(Boolean)
    .map((piece, index, all) => (piece[0] === "\n" && all[index - 1]?.endsWith("\r") ? `\n${piece}` : piece))
    .join("");
}

/** The encoding supplies the BOM. One that is in the original's text is a second one, and so is content. */
function withoutBom(text: string, original: string): string {
  return text.startsWith(BOM) && !original.startsWith(BOM) ? text.slice(1) : text;
}
