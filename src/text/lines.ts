/** A text's lines as offsets into it, so that a huge file is not copied to look at a few of them. */
export interface Lines {
  text: string;
  count: number;
  /** `start(count)` is the end of the text. */
  start(line: number): number;
  /** The lines from `from` up to `to`, with their endings. */
  span(from: number, to: number): string;
  /** The line without its ending. */
  content(line: number): string;
  /** `\n`, `\r\n` or `\r`, as in the editor. Empty for an open last line and outside the text. */
  ending(line: number): string;
  lineAt(offset: number): number;
}

export function linesOf(text: string): Lines {
  const breaks = /\r\n?|\n/g;
  const starts: number[] = [];
  for (let at = 0; at < text.length; at = breaks.test(text) ? breaks.lastIndex : text.length) starts.push(at);

  const count = starts.length;
  const start = (line: number) => starts[line] ?? text.length;
  const span = (from: number, to: number) => text.slice(start(from), start(to));
  const content = (line: number) => text.slice(start(line), start(line + 1) - ending(line).length);

  function ending(line: number): string {
    if (line < 0 || line >= count) return "";
    const end = start(line + 1);
    if (text[end - 1] === "\n") return text[end - 2] === "\r" ? "\r\n" : "\n";
    return text[end - 1] === "\r" ? "\r" : "";
  }

  function lineAt(offset: number): number {
    let low = 0;
    for (let high = count; low < high; ) {
      const middle = (low + high) >>> 1;
      if (start(middle + 1) > offset || !ending(middle)) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  return { text, count, start, span, content, ending, lineAt };
}

export function withEndings(text: string, ending: string): string {
  return text.replace(ending === "\n" ? /\r\n?/g : /\r\n?|\n/g, ending);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export const sizeInWords = (bytes: number) =>
  bytes < 2 ** 30 ? `${Math.ceil(bytes / 2 ** 20)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
