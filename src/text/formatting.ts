import { rewrite } from "./edits.ts";
import { type Hunk, hunksOf, newLinesOf, withHunks } from "./hunks.ts";
import { linesOf } from "./lines.ts";

/** A formatter may change a line that is at most this far from one of the model's. */
const NEAR = 3;

export interface Formatting {
  /** The file as it is in the project, the draft, and what the formatter made of the draft. */
  base: string;
  draft: string;
  formatted: string;
  /** The lines of the draft that the developer typed, counted from 1. */
  typed: Set<number>;
  /** The formatter reported an error, so it may have left the file half written. */
  hasFailed?: boolean;
}

/**
 * The draft with the formatter's edits to the model's lines, in the draft's own line endings. Undefined if those edits
 * cannot be separated from the others.
 */
export function withFormatting({ base, draft, formatted: given, typed, hasFailed }: Formatting): string | undefined {
  const formatted = rewrite(draft, given);
  const edits = hunksOf(draft, formatted);
  // A place where the model only took lines away lies halfway between two lines.
  const own = hunksOf(base, draft).flatMap((hunk) => (hunk.newCount ? newLinesOf(hunk) : hunk.newLine - 0.5));
  const models = new Set(own.filter((line) => !typed.has(line)));
  const isWithin = (line: number, distance: number) =>
    Array.from({ length: 4 * distance + 1 }, (_, at) => line - distance + at / 2).some((near) => models.has(near));
  const isAllowed = (edit: Hunk) => placesOf(edit).every((line) => !typed.has(line) && isWithin(line, NEAR));

  const wanted = edits.every(isAllowed)
    ? edits
    : edits.filter((edit) => placesOf(edit).some((line) => isWithin(line, 0.5)));
  if (!wanted.every(isAllowed)) return undefined;
  const taken = new Set(wanted.map(({ oldLine }) => oldLine));
  const result = withHunks(draft, formatted, ({ oldLine }) => taken.has(oldLine));
  // A formatter that misreads the encoding damages just these characters.
  if (sorted(draft, /\P{ASCII}/gu) !== sorted(result, /\P{ASCII}/gu) || (draft.trim() && !result.trim()))
    return undefined;
  if (wanted.length === edits.length && !hasFailed) return result;

  // Half of a moved import, of a pair of brackets or of a new indentation would break the file.
  const [was, is] = [linesOf(draft), linesOf(formatted)];
  const indents = ({ oldLine, oldCount, newLine, newCount }: Hunk) =>
    oldCount > 0 && newCount > 0 && indentOf(was.content(oldLine - 1)) !== indentOf(is.content(newLine - 1));
  const sharesIndentation = wanted.some(indents) && edits.some((edit) => !taken.has(edit.oldLine) && indents(edit));
  const isWhole = sorted(draft, WORD) === sorted(result, WORD) && openBrackets(draft) === openBrackets(result);
  return isWhole && !sharesIndentation ? result : undefined;
}

const WORD = /[\p{L}\p{N}_]+/gu;

/** The lines that an edit changes or, if it only inserts, the place between two lines. */
const placesOf = ({ oldLine, oldCount }: Hunk) =>
  oldCount ? Array.from({ length: oldCount }, (_, at) => oldLine + at) : [oldLine - 0.5];

const sorted = (text: string, pattern: RegExp) => (text.match(pattern) ?? []).sort().join(" ");

const indentOf = (line: string) => /^\s*/.exec(line)?.[0];

const openBrackets = (text: string) =>
  ["()", "[]", "{}"].map(([open = "", close = ""]) => text.split(open).length - text.split(close).length).join();
