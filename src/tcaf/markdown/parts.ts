import { ticksAround } from "../../text/quoting.ts";
import { exactText } from "./exact.ts";
import { type Line, type Row, withoutBullet } from "./lines.ts";
import { withoutBold } from "./spans.ts";

/** A piece of a field's value. Depth 0 is running text, and list items start at 1. */
export interface Part {
  text: string;
  line: number;
  depth: number;
  /** Set on a fenced block, whose `text` has several lines. */
  language?: string;
  /** The text of an `exact` block. A block right under a list item belongs to that item. */
  exact?: string;
}

/** Turns lists, tables, subheadings and wrapped lines into one flat list of parts. */
export function partsOf(lines: Line[]): Part[] {
  const parts: Part[] = [];
  let indents: number[] = [];
  let underHeading = 0;
  let item: Part | undefined;
  for (const line of lines) {
    const text = withoutBold(line.kind === "heading" ? withoutBullet(line.text) : line.text);
    if (item && line.kind === "text" && !line.afterBlank) {
      item.text += ` ${text}`;
      continue;
    }
    const above = item;
    item = undefined;
    if (line.kind === "item") {
      while (indents.length && line.indent <= (indents.at(-1) ?? 0) + 1) indents.pop();
      indents.push(line.indent);
      if (text) item = { text, line: line.line, depth: Math.min(indents.length + underHeading, 8) };
      if (item) parts.push(item);
    } else if (line.kind === "fence") {
      const code = line.body.map((row) => row.slice(Math.min(line.indent, row.search(/\S|$/)))).join("\n");
      const exact = exactText(line.language, code);
      if (exact !== undefined && above) above.exact = exact;
      else if (exact !== undefined) parts.push({ text: "", line: line.line, depth: 0, exact });
      else if (code.trim()) parts.push({ text: code, line: line.line, depth: 0, language: line.language });
    } else if (line.kind === "table") {
      for (const row of tableItems(line.rows)) parts.push({ ...row, depth: 1 + underHeading });
    } else if (line.text) {
      indents = [];
      if (line.kind === "heading") underHeading = 1;
      parts.push({ text, line: line.line, depth: line.kind === "heading" ? 1 : underHeading * 2 });
    }
  }
  return parts;
}

export const isFence = (part: Part) => part.language !== undefined;

/** The part with the text of its `exact` block, if any, added to its own. */
export const withExactText = (part: Part): Part =>
  part.exact === undefined ? part : { ...part, text: [part.text, part.exact].filter(Boolean).join(" ") };

export function textOf(parts: Part[]): string {
  return parts
    .map(withExactText)
    .map(({ text, depth, language }, at) => {
      if (language !== undefined) {
        const fence = ticksAround(text).padEnd(3, "`");
        return `${fence}${language.replaceAll("`", "")}\n${text}\n${fence}`;
      }
      if (depth) return `${"  ".repeat(depth - 1)}- ${text}`;
      return parts[at - 1]?.depth ? `\n${text}` : text;
    })
    .join("\n");
}

/** The top items of a list, each with what is nested under it. Without a list, each line is one. */
export function itemsOf(parts: Part[]): string[] {
  const prose = parts.filter((part) => !isFence(part));
  const items: string[] = [];
  for (const [at, { text, depth }] of prose.entries()) {
    const introduces = depth === 0 && /[:：]$/.test(text) && prose[at + 1];
    const wrapped = depth === 0 && prose[at - 1]?.depth === 0 && /^\p{Ll}/u.test(text);
    if (items.length && depth > 1) items[items.length - 1] += `${prose[at - 1]?.text.endsWith(":") ? "" : ";"} ${text}`;
    else if (items.length && wrapped) items[items.length - 1] += ` ${text}`;
    else if (!introduces) items.push(text);
  }
  return items;
}

/** "none", "none expected", "nothing before approval." and their like. */
export function saysNone(text: string): boolean {
  return NONE.test(text.slice(0, 300));
}

const NONE =
  /^[(`*_"]{0,2}(?:(?:none|nothing|n\/a|not applicable|no (?:files?|changes?|edits?|modifications?|checks?))(?![\w/\\-]|\.\w)(?!.*\b(?:except|but|besides|other than|apart from|beyond|outside|unless)\b)|(?:[-–—]|\[\]|no|无)[.)`*_"]{0,2}$)/i;

const SUBJECT_COLUMN = /^\W*(?:(?:target|proposed|candidate) )?(?:files?|paths?|file ?(?:path|name)|commands?)\W*$/i;

function tableItems([header, ...rows]: Row[]) {
  const subject = header?.cells.findIndex((cell) => SUBJECT_COLUMN.test(cell.slice(0, 40))) ?? -1;
  return rows
    .map(({ cells, line }) => {
      const ordered = subject < 0 ? cells : [cells[subject] ?? "", ...cells.toSpliced(subject, 1)];
      const filled = ordered.filter((cell) => !/^\d{0,3}\.?$/.test(cell));
      return { text: filled.map(withoutBold).join(" — "), line };
    })
    .filter((row) => row.text);
}
