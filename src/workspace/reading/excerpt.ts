import { pieceOf } from "../../text/cutting.ts";
import { linesOf, plural, withEndings } from "../../text/lines.ts";
import type { Sendable } from "../../text/sendable.ts";

/**
 * Lines `first` to `last` of a text under a heading, within `room` characters. They carry no numbers and end in `\n`,
 * so whatever a model copies from them matches as `old_text`.
 */
export function excerptOf(path: string, text: Sendable, room: number, first = 1, last?: number): string {
  const lines = linesOf(text);
  if (lines.count === 0) return `${heading(path)}\nThe file is empty.`;
  if (first > lines.count) return `${heading(path)}\nThe file has only ${plural(lines.count, "line")}.`;

  const wanted = Math.min(last ?? lines.count, lines.count);
  const start = lines.start(first - 1);
  const end = Math.min(wanted, Math.max(first, lines.lineAt(start + room)));
  const span = lines.start(end) - start;
  const body = withEndings(pieceOf(text, start, start + Math.min(span, room)), "\n");

  const range = first === 1 && end === lines.count ? plural(end, "line") : `lines ${first}-${end} of ${lines.count}`;
  const rows = [
    heading(`${path} (${range}${lines.ending(end - 1) ? "" : ", no final newline"})`),
    body.replace(/\n$/, ""),
  ];
  if (span > room) rows.push(`[Line ${end} is too long and is cut.]`);
  if (end < wanted)
    rows.push(`[Cut. To read on, call read_files with start_line ${end + 1}, or search to narrow down.]`);
  return rows.join("\n");
}

export function heading(title: string): string {
  return `==> ${title} <==`;
}
