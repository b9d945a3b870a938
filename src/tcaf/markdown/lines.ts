import MarkdownIt, { type Token } from "markdown-it";
import { withoutThoughts } from "../../replies/thoughts.ts";

interface Place {
  /** 0-based. */
  line: number;
  indent: number;
  afterBlank: boolean;
}

/** One line of a reply, or one whole fence or table. */
export type Line = Place &
  (
    | { kind: "text"; text: string }
    | { kind: "item"; text: string; bullet: string }
    | { kind: "heading"; text: string; level: number }
    | { kind: "fence"; language: string; body: string[]; closed: boolean }
    | { kind: "table"; rows: { cells: string[]; line: number }[] }
    | { kind: "rule" }
  );

/**
 * The block structure of a text. Inline Markdown is left alone, since it would eat the marks in `__init__.py` and
 * `src\a.ts`. Lists nest by indentation, since CommonMark folds the field after a list into its last item.
 */
export function readLines(source: string[], firstLine = 0): Line[] {
  const bare = source.map((text) => text.trim());
  const tokens = blocks().parse(bare.map((text) => text.replace(BEFORE_FENCE, "")).join("\n"), {});
  const starts = new Map<number, number>();
  tokens.forEach((token, index) => {
    if (token.map && token.level === 0 && token.type !== "paragraph_open") starts.set(token.map[0], index);
  });

  const lines: Line[] = [];
  for (let at = 0; at < source.length; at++) {
    const text = bare[at];
    if (!text) continue;
    const place = { line: firstLine + at, indent: indentOf(source[at] ?? ""), afterBlank: !bare[at - 1] };
    const index = starts.get(at) ?? -1;
    const token = index < 0 ? undefined : tokens[index];
    if (token?.type === "fence" && token.map) {
      const label = BEFORE_FENCE.exec(text)?.[1];
      if (label) lines.push(proseLine(label, place));
      const end = token.map[1];
      const closed = end - 1 > at && FENCE_END.test(bare[end - 1] ?? "") && !!bare[end - 1]?.startsWith(token.markup);
      const language = token.info.trim().split(/\s/, 1)[0]?.toLowerCase() ?? "";
      lines.push({ kind: "fence", language, closed, body: source.slice(at + 1, closed ? end - 1 : end), ...place });
      at = end - 1;
    } else if (token?.type === "table_open") {
      const rows = rowsOf(tokens, index, bare).map((row) => ({ cells: row.cells, line: firstLine + row.line }));
      lines.push({ kind: "table", rows, ...place });
      at += rows.length;
    } else if (token?.type === "heading_open") {
      lines.push({ kind: "heading", text: tokens[index + 1]?.content ?? "", level: token.markup.length, ...place });
    } else if (token?.type === "hr" || UNDERLINE.test(text)) {
      lines.push({ kind: "rule", ...place });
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
    .split(/\r\n|[\r\n\u2028\u2029]/)
    .map((line) => (VERBATIM.test(line) ? line : line.replace(/[\u00A0\u202F]/g, " ")));
  // After a backslash, `>` is a shell's redirection.
  return lines.map((line, at) => (lines[at - 1]?.endsWith("\\") ? line : line.replace(QUOTE, "")));
}

export function proseLine(text: string, place: Place): Line {
  const item = splitBullet(text);
  return item ? { kind: "item", ...item, ...place } : { kind: "text", text, ...place };
}

export function splitBullet(text: string): { bullet: string; text: string } | undefined {
  const match = BULLET.exec(text);
  return match ? { bullet: match[1] ?? match[2] ?? "-", text: text.slice(match[0].length).trimStart() } : undefined;
}

export function indentOf(text: string): number {
  return text.slice(0, text.length - text.trimStart().length).replaceAll("\t", "    ").length;
}

const BULLET = /^(?:([-*+–—]|\d{1,3}[.)]|\(\d{1,3}\))(?:\s+|$)|([•◦▪‣・]|\d{1,3}[、）])\s*)(?:\[[ xX]\]\s)?/;
// Models open a fence on the line of its bullet or label, where CommonMark sees none.
const BEFORE_FENCE = /^(?:(?:[-*+]|\d{1,3}[.)]) +(?=```\w+$)|([^`]{1,60}[:：]\*{0,2}) *(?=`{3,}\w*$))/;
const FENCE_END = /^(?:`+|~+)$/;
// The forms in which we print a path or a command letter for letter.
const VERBATIM = /` \(exact path\)| \(command: `/;
const UNDERLINE = /^={3,}$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: text copied from a terminal holds them.
const COLOUR_CODE = /\u001B\[[\d;]*m/g;
const QUOTE = /^ {0,3}(?:> ?){1,8}/;

let parser: ReturnType<typeof MarkdownIt> | undefined;

function blocks() {
  parser ??= new MarkdownIt("zero").enable(["table", "fence", "hr", "heading"]).disable(["inline", "text_join"]);
  return parser;
}

function rowsOf(tokens: Token[], start: number, bare: string[]) {
  const rows: { cells: string[]; line: number }[] = [];
  const edged = bare[tokens[start]?.map?.[0] ?? 0]?.startsWith("|");
  for (let at = start; at < tokens.length; at++) {
    const token = tokens[at];
    if (!token || token.type === "table_close") break;
    if (token.type === "inline") rows.at(-1)?.cells.push(token.content);
    if (token.type !== "tr_open" || !token.map) continue;
    // A table runs on to the next blank line, and would take the following fields as rows.
    const text = bare[token.map[0]] ?? "";
    if (edged ? !text.startsWith("|") : !text.includes("|")) break;
    rows.push({ cells: [], line: token.map[0] });
  }
  return rows;
}
