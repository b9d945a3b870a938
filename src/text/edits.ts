import { limits } from "../limits.ts";
import { changesBetween } from "./changes.ts";
import { type Lines, linesOf, withEndings } from "./lines.ts";
import { adviceFor } from "./near-miss.ts";

/** The fields are named as the model gives them. */
export interface Edit {
  old_text: string;
  new_text: string;
  replace_all?: boolean;
}

interface Match {
  number: number;
  from: number;
  to: number;
  replacement: string;
}

const BOM = "\ufeff";
const OTHER_ENDINGS: Record<string, RegExp> = { "\n": /\r/, "\r\n": /\r(?!\n)|(?<!\r)\n/, "\r": /\n/ };

/** Every edit matches the original, exactly, whatever its line endings, and once unless it says otherwise. All apply, or none does. */
export function applyEdits(original: string, edits: Edit[]): string {
  const most = Math.floor(limits.searchedCharacters / original.length);
  if (edits.length > most)
    throw refusal(`A file of this size takes at most ${most} edits. Merge those that are close.`);
  const lines = linesOf(original);
  const plain = original.includes("\r") ? linesOf(withEndings(original, "\n")) : lines;
  const matches = edits.flatMap((edit, index) => matchesOf(plain, edit, index + 1));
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
    pieces.push(inEndingsOf(original.slice(from, inOriginal(match.to)), replacement, ending));
    previous = match;
  }
  pieces.push(original.slice(inOriginal(previous?.to ?? 0)));
  return joined(pieces);
}

/** Whole new content in the original's line endings: unchanged lines keep their own, new ones take their neighbours'. */
export function rewrite(original: string, content: string): string {
  return inEndingsOf(original, withoutBom(content, original));
}

function matchesOf(plain: Lines, edit: Edit, number: number): Match[] {
  const written = withEndings(edit.old_text, "\n");
  const sought = written.startsWith(BOM) && plain.text.includes(BOM) ? written : withoutBom(written, "");
  if (!sought && plain.text) {
    throw refusal(
      `Edit ${number}: the text to find is empty. To insert, quote a line next to the place and repeat it in the new text.`,
    );
  }
  const from = plain.text.indexOf(sought);
  if (from < 0) throw refusal(`Edit ${number}: the text to find is not in the file. ${adviceFor(plain, sought)}`);
  const at = (from: number) => ({ number, from, to: from + sought.length, replacement: edit.new_text });
  if (!sought) return [at(from)];
  if (edit.replace_all) {
    const matches: Match[] = [];
    for (let next = from; next >= 0; next = plain.text.indexOf(sought, next + sought.length)) matches.push(at(next));
    return matches;
  }
  const again = plain.text.indexOf(sought, from + 1);
  if (again >= 0) {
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

function inEndingsOf(original: string, content: string, fallback?: string): string {
  const usual = /\r\n?|\n/.exec(original)?.[0] ?? fallback;
  if (!usual) return content;
  if (!OTHER_ENDINGS[usual]?.test(original)) return withEndings(content, usual);

  const before = linesOf(original);
  const after = linesOf(content);
  const changes = changesBetween(before, after, "ignored");
  const pieces: string[] = [];
  let next = 0;
  let shift = 0;
  for (let line = 0; line < after.count; line++) {
    let change = changes[next];
    for (; change && change.newTo <= line; change = changes[++next]) shift = change.oldTo - change.newTo;
    const source = Math.max(
      0,
      change && change.newFrom <= line ? Math.min(line + shift, change.oldTo - 1) : line + shift,
    );
    pieces.push(
      after.content(line),
      after.ending(line) && (before.ending(source) || before.ending(source - 1) || usual),
    );
  }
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
