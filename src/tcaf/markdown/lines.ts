import MarkdownIt, { type Token } from "markdown-it";
import { withoutThoughts } from "../../text/thoughts.ts";

interface Position {
  /** 0-based. */
  line: number;
  indent: number;
  afterBlank: boolean;
}

export type Row = { cells: string[]; line: number };

/** One line of a reply, or one whole fence or table. These two and a rule have an empty `text`. */
export type Line = Position & { text: string } & (
    | { kind: "text" | "rule" }
    | { kind: "item"; number?: string }
    | { kind: "heading"; level: number }
    | { kind: "fence"; language: string; body: string[]; closed: boolean }
    | { kind: "table"; rows: Row[] }
  );

export const LINE_BREAK = /\r\n|[\r\n\u2028\u2029]/;

export const linesOf = (text: string) => readLines(sourceLines(text));

/**
 * The block structure of a text. Inline Markdown is left alone, since it would eat the marks in `__init__.py` and
 * `src\a.ts`. Lists nest by indentation, since CommonMark folds the field after a list into its last item.
 */
export function readLines(source: string[], firstLine = 0): Line[] {
  const bare = source.map((text) => text.trim());
  const tokens = parser.parse(bare.map((text) => text.replace(BEFORE_FENCE, "")).join("\n"), {});
  const starts = new Map(tokens.flatMap(({ map, level }, index) => (map && !level ? [[map[0], index]] : [])));

  const lines: Line[] = [];
  for (let at = 0; at < source.length; at++) {
    const text = bare[at];
    if (!text) continue;
    const place = { line: firstLine + at, indent: indentOf(source[at] ?? ""), afterBlank: !bare[at - 1] };
    const index = starts.get(at) ?? -1;
    const token = tokens[index];
    if (token?.type === "fence" && token.map) {
      const label = BEFORE_FENCE.exec(text)?.[1];
      if (label) lines.push(proseLine(label, place));
      const end = token.map[1];
      const closed = end - 1 > at && FENCE_END.test(bare[end - 1] ?? "") && !!bare[end - 1]?.startsWith(token.markup);
      const language = token.info.trim().split(/\s/, 1)[0]?.toLowerCase() ?? "";
      const body = source.slice(at + 1, closed ? end - 1 : end);
      lines.push({ kind: "fence", text: "", language, closed, body, ...place });
      at = end - 1;
    } else if (token?.type === "table_open") {
      const rows = rowsOf(tokens, index, bare, firstLine);
      lines.push({ kind: "table", text: "", rows, ...place });
      at += rows.length;
    } else if (token?.type === "heading_open") {
      lines.push({ kind: "heading", text: tokens[index + 1]?.content ?? "", level: token.markup.length, ...place });
    } else if (token?.type === "hr" || UNDERLINE.test(text)) {
      lines.push({ kind: "rule", text: "", ...place });
    } else {
      lines.push(proseLine(text, place));
    }
  }
  return lines;
}

/** Splits a text into lines, without quotation marks, colour codes, odd spaces or a model's thoughts. */
export function sourceLines(text: string): string[] {
  const plain = text.replace(/^\uFEFF+/, "").replace(COLOUR_CODE, "");
  const answer = withoutThoughts(plain);
  // The thoughts' line breaks stay, so that lines keep their numbers.
  const lines = (plain.slice(0, plain.length - answer.length).replace(/[^\r\n]+/g, "") + answer)
    .split(LINE_BREAK)
    .map((line) => (VERBATIM.test(line) ? line : line.replace(/[\u00A0\u202F]/g, " ")));
  // After a backslash, `>` is a shell's redirection.
  return lines.map((line, at) => (lines[at - 1]?.endsWith("\\") ? line : line.replace(QUOTE, "")));
}

export function proseLine(text: string, place: Position): Line {
  const bullet = BULLET.exec(text)?.[0];
  if (!bullet) return { kind: "text", text, ...place };
  return { kind: "item", text: withoutBullet(text), number: /\d+/.exec(bullet)?.[0], ...place };
}

export const withoutBullet = (text: string) => text.replace(BULLET, "");

export function indentOf(text: string): number {
  return text.slice(0, text.length - text.trimStart().length).replaceAll("\t", "    ").length;
}

const BULLET = /^(?:(?:[-*+–—]|\d{1,3}[.)]|\(\d{1,3}\))(?:\s+|$)|(?:[•◦▪‣・]|\d{1,3}[、）])\s*)(?:\[[ xX]\]\s+)?/;
// Models open a fence on the line of its bullet or label, where CommonMark sees none.
const BEFORE_FENCE = /^(?:(?:[-*+]|\d{1,3}[.)]) +(?=```\w+$)|([^`]{1,60}[:：]\*{0,2}) *(?=`{3,}\w*$))/;
const FENCE_END = /^(?:`+|~+)$/;
// The forms in which we print a path or a command letter for letter.
const VERBATIM = /` \(exact path\)| \(command: `/;
const UNDERLINE = /^={3,}$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: text copied from a terminal holds them.
const COLOUR_CODE = /\u001B\[[\d;]*m/g;
const QUOTE = /^ {0,3}(?:> ?){1,8}/;

const parser = new MarkdownIt("zero").enable(["table", "fence", "hr", "heading"]).disable(["inline", "text_join"]);

function rowsOf(tokens: Token[], start: number, bare: string[], firstLine: number): Row[] {
  const rows: Row[] = [];
  const edged = bare[tokens[start]?.map?.[0] ?? 0]?.startsWith("|");
  for (let at = start; at < tokens.length; at++) {
    const token = tokens[at];
    if (!token || token.type === "table_close") break;
    if (token.type === "inline") rows.at(-1)?.cells.push(token.content);
    if (token.type !== "tr_open" || !token.map) continue;
    // A table runs on to the next blank line, and would take the following fields as rows.
    const text = bare[token.map[0]] ?? "";
    if (edged ? !text.startsWith("|") : !text.includes("|")) break;
    rows.push({ cells: [], line: firstLine + token.map[0] });
  }
  return rows;
}
