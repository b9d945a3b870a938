import { inSlices, pace } from "./pace.ts";

/** A text's lines as offsets, since millions of small strings would stall the garbage collector. */
export interface Lines {
  text: string;
  count: number;
  /** `start(count)` is the end of the text. */
  start(line: number): number;
  /** The line without its ending. */
  content(line: number): string;
  /** `\n`, `\r\n` or `\r`, as in the editor. Empty for an open last line and outside the text. */
  ending(line: number): string;
  lineAt(offset: number): number;
}

export async function linesOf(text: string): Promise<Lines> {
  const breaks = /\r\n?|\n/g;
  let starts = new Int32Array(16);
  let count = 0;
  for (let at = 0; at < text.length; ) {
    at = breaks.test(text) ? breaks.lastIndex : text.length;
    if (++count === starts.length) {
      const larger = new Int32Array(count * 2);
      larger.set(starts);
      starts = larger;
    }
    starts[count] = at;
    if (count % 4096 === 0) await pace();
  }

  const start = (line: number) => (line < count ? (starts[line] ?? 0) : text.length);
  const ending = (line: number) => {
    if (line < 0 || line >= count) return "";
    const end = start(line + 1);
    if (text[end - 1] === "\n") return text[end - 2] === "\r" ? "\r\n" : "\n";
    return text[end - 1] === "\r" ? "\r" : "";
  };
  return {
    text,
    count,
    start,
    ending,
    content: (line) => text.slice(start(line), start(line + 1) - ending(line).length),
    lineAt: (offset) => firstWhere(count, (line) => start(line + 1) > offset || !ending(line)),
  };
}

export async function withEndings(text: string, ending: string): Promise<string> {
  if (ending === "\n" && !text.includes("\r")) return text;
  let result = "";
  await inSlices(
    text.length,
    (from, to) => {
      const splitPair = text[from] === "\n" && text[from - 1] === "\r";
      // `replace` would return a rope of one piece per line, to be flattened later in a single long pause.
      result += text
        .slice(splitPair ? from + 1 : from, to)
        .split(/\r\n?|\n/)
        .join(ending);
    },
    1 << 15,
  );
  return result;
}

/** Binary search: the first index below `count` that passes, or `count`. */
export function firstWhere(count: number, passes: (index: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
