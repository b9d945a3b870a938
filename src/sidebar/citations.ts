// A citation is a file and a line, such as src/a.js:2. By its looks alone, db.local:5432 would be one too, and a path
// can hold brackets and spaces. So the page finds the line numbers, and the project's files decide what they belong to.

const LINE = /(?<=[^\s:])(?::|#L)(\d{1,7})(?:[-–:]L?\d{1,7})?(?![\p{L}\d])/gu;
const LONGEST_PATH = 250;

export interface LineNumber {
  /** The text before the number, which may end in a path. */
  lead: string;
  line: number;
  /** Where the number stands in the text, with its colon. */
  start: number;
  end: number;
}

export function lineNumbersIn(text: string): LineNumber[] {
  let from = 0;
  return [...text.matchAll(LINE)].map(({ 0: number, 1: line, index: start }) => {
    const lead = text.slice(Math.max(from, start - LONGEST_PATH), start);
    from = start + number.length;
    return { lead, line: Number(line), start, end: from };
  });
}

/** The ends of a lead that could be a path, the longest first. One starts at a word, or after a bracket or a quote. */
export function pathsEnding(lead: string): string[] {
  const starts = lead.matchAll(/(?<=^|[\s(["'“‘«<*=,;—–、，（：])\S|(?<=[\p{sc=Han}\p{sc=Hiragana}])\w/gu);
  return [...starts].map(({ index }) => lead.slice(index)).filter((path) => !path.includes("://"));
}
