import { rewrite } from "./edits.ts";
import { type Hunk, hunksOf, newPlacesOf, withEach } from "./hunks.ts";
import { type Lines, linesOf } from "./lines.ts";

/** A formatter may change a line that is at most this far from one of the model's. */
const NEAR = 3;

export interface Formatting {
  /** The file as it is in the project, the draft, and what the formatter made of the draft. */
  base: string;
  draft: string;
  formatted: string;
  /** The places in the draft that the developer settled: lines, counted from 1, and halves where they took lines away. */
  settled: Set<number>;
  /** The formatter reported an error, so it may have left the file half written. */
  hasFailed?: boolean;
}

/**
 * The draft with the formatter's edits to the model's lines, in the draft's own line endings. Undefined if those edits
 * cannot be separated from the others.
 */
export function withFormatting({ base, draft, formatted, settled, hasFailed }: Formatting): string | undefined {
  const [was, is] = [linesOf(draft), linesOf(rewrite(draft, formatted))];
  const own = hunksOf(base, draft).flatMap(newPlacesOf);
  const models = new Set(own.filter((place) => !settled.has(place)));
  const isWithin = (place: number, distance: number) =>
    !settled.has(place) &&
    Array.from({ length: 4 * distance + 1 }, (_, at) => place - distance + at / 2).some((near) => models.has(near));
  const isAllowed = (edit: Hunk) => placesOf(edit).every((place) => isWithin(place, NEAR));
  const touchesModels = (edit: Hunk) => placesOf(edit).some((place) => isWithin(place, 0.5));

  const edits = hunksOf(draft, is.text).flatMap((edit) => (isAllowed(edit) ? edit : lineByLine(was, is, edit)));
  const wanted = edits.every(isAllowed) ? edits : edits.filter(touchesModels);
  if (!wanted.every(isAllowed)) return undefined;
  const result = withEach(was, is, wanted);
  // A formatter that misreads the encoding damages just these characters.
  if (sorted(draft, /\P{ASCII}/gu) !== sorted(result, /\P{ASCII}/gu) || (draft.trim() && !result.trim()))
    return undefined;
  if (wanted.length === edits.length && !hasFailed) return result;

  // Half of a moved import, of a pair of brackets or quotes, or of a new indentation would break the file.
  const isWhole = sorted(draft, WORD) === sorted(result, WORD) && openBrackets(draft) === openBrackets(result);
  const splitsString = wanted.some((edit) => openQuotes(oldText(was, edit)) !== openQuotes(newText(is, edit)));
  const sharesIndentation =
    wanted.some((edit) => indents(was, is, edit) && !linesUp(was, is, edit)) &&
    edits.some((edit) => !touchesModels(edit) && indents(was, is, edit));
  return isWhole && !splitsString && !sharesIndentation ? result : undefined;
}

const WORD = /[\p{L}\p{N}_]+/gu;

/** The lines that an edit changes or, if it only inserts, the place between two lines. */
const placesOf = ({ oldLine, oldCount }: Hunk) =>
  oldCount ? Array.from({ length: oldCount }, (_, at) => oldLine + at) : [oldLine - 0.5];

const oldText = (was: Lines, { oldLine, oldCount }: Hunk) => was.span(oldLine - 1, oldLine - 1 + oldCount);
const newText = (is: Lines, { newLine, newCount }: Hunk) => is.span(newLine - 1, newLine - 1 + newCount);

/** Old slips that lie next to the model's are in one edit with it. At its ends, a line that is only tidied is an edit of its own. */
function lineByLine(was: Lines, is: Lines, { oldLine, oldCount, newLine, newCount }: Hunk): Hunk[] {
  const bare = (line: string) => line.replace(/\s+/g, "").replaceAll("'", '"');
  const pair = (oldLine: number, newLine: number) => ({ oldLine, oldCount: 1, newLine, newCount: 1 });
  const fromTop = (at: number) => pair(oldLine + at, newLine + at);
  const fromEnd = (at: number) => pair(oldLine + oldCount - 1 - at, newLine + newCount - 1 - at);
  function isTidied(edit: Hunk): boolean {
    const [before, after] = [bare(oldText(was, edit)), bare(newText(is, edit))];
    // To take a semicolon away is safe only together with what the formatter does to the next line.
    return after === before || after === `${before};`;
  }
  const most = Math.min(oldCount, newCount);
  const [top, end]: [Hunk[], Hunk[]] = [[], []];
  while (top.length < most && isTidied(fromTop(top.length))) top.push(fromTop(top.length));
  while (top.length + end.length < most && isTidied(fromEnd(end.length))) end.push(fromEnd(end.length));
  const paired = top.length + end.length;
  const rest = { ...fromTop(top.length), oldCount: oldCount - paired, newCount: newCount - paired };
  return [...top, ...(rest.oldCount + rest.newCount ? [rest] : []), ...end.reverse()];
}

/** The indentation of each line that is not blank. */
const indentsIn = (text: string): string[] => text.match(/^[ \t]*(?=\S)/gm) ?? [];

function indents(was: Lines, is: Lines, edit: Hunk): boolean {
  const [before, after] = [indentsIn(oldText(was, edit)), indentsIn(newText(is, edit))];
  const left = new Set(after);
  return before.length > 0 && after.length > 0 && (before[0] !== after[0] || before.some((each) => !left.has(each)));
}

/** Whether an edit's lines are all of one depth, and it indents them like the code beside it, which the formatter leaves as it is. */
function linesUp(was: Lines, is: Lines, edit: Hunk): boolean {
  const [indent] = indentsIn(newText(is, edit));
  const isLike = (oldLine: number, newLine: number) => {
    const line = was.span(oldLine - 1, oldLine);
    // What is inside a long string is never indented anew, so it says nothing.
    return line === is.span(newLine - 1, newLine) && indentsIn(line)[0] === indent && !/"""|'''|`/.test(line);
  };
  const { oldLine, oldCount, newLine, newCount } = edit;
  const isFlat = new Set(indentsIn(oldText(was, edit))).size === 1;
  return (
    isFlat && Boolean(indent) && (isLike(oldLine - 1, newLine - 1) || isLike(oldLine + oldCount, newLine + newCount))
  );
}

const sorted = (text: string, pattern: RegExp) => (text.match(pattern) ?? []).sort().join(" ");

const openBrackets = (text: string) =>
  ["()", "[]", "{}"].map(([open = "", close = ""]) => text.split(open).length - text.split(close).length).join();

/** Whether a text begins or ends a string that goes on over other lines, for each kind of quote. */
const openQuotes = (text: string) => ["'", '"', "`"].map((quote) => text.split(quote).length % 2).join();
