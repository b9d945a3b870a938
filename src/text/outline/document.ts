import type { Outline, Part } from "./part.ts";

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const UNDERLINE = /^([=~^*+"#-])\1{2,}\s*$/;
const CODE =
  /^(?:(?:def|class|fn|func|function|import|export|use|package) \S|from \S+ import |[\w.]+ ?= ?\S|[})]|#include|\/[/*])/;
const RELEASE = /\d+\.\d+|\d{4}-\d\d-\d\d|unreleased/i;
/** Such as `2.1 Setup`, which numbers a chapter. */
const CHAPTER = /^\d+(?:\.\d+)+\.? +\p{L}/u;
const ITEM = /^(?:[-*+]|\d+\.)\s/;

interface Heading {
  line: number;
  body: number;
  level: number;
  name: string;
}

/** The sections of a text in Markdown or reStructuredText. Undefined for any other text. */
export function documentOutline(text: string): Outline | undefined {
  const lines = text.split("\n");
  const { headings, breaks, codeLines } = marksIn(lines);
  // A comment in Python or a shell script looks like a heading.
  if (headings.length < 2 || headings.length <= 3 * codeLines) return undefined;

  function paragraphs(from: number, to: number): Part[] {
    const starts = [from];
    for (let at = from + 1; at < to; at++) if (breaks.has(at)) starts.push(at);
    return (from < to ? starts : []).map((start, at) => ({
      kind: "other",
      from: start,
      to: starts[at + 1] ?? to,
      header: [start, start],
      inner: () => [],
    }));
  }

  function partsIn(from: number, to: number, inside: Heading[]): Part[] {
    const parts = paragraphs(from, inside[0]?.line ?? to);
    for (let at = 0; at < inside.length; ) {
      const { line, body, level, name } = inside[at] as Heading;
      const first = ++at;
      while ((inside[at]?.level ?? 0) > level) at++;
      const [end, below] = [inside[at]?.line ?? to, inside.slice(first, at)];
      const inner = () => partsIn(body, end, below);
      parts.push({ kind: "section", name, from: line, to: end, header: [line, body], inner });
    }
    return parts;
  }

  const parts = partsIn(0, lines.length, headings);
  const releases = headings.filter(({ name }) => RELEASE.test(name) && !CHAPTER.test(name));
  if (releases.length < Math.max(3, headings.length / 6)) return { kind: "document", parts };
  // An empty "Unreleased" does not show how an entry is written.
  const hasEntries = (from: number, to: number) => lines.slice(from, to).some((line) => /^\s*[^\s#]/.test(line));
  const next = releases.find(({ line }, at) => at > 0 && hasEntries(releases[at - 1]?.body ?? line, line));
  return { kind: "changelog", parts, newest: next?.line ?? lines.length };
}

/** The headings, and the lines at which a paragraph or a list's item starts. Fenced code has neither. */
function marksIn(lines: string[]) {
  const headings: Heading[] = [];
  const breaks = new Set<number>();
  const underlines: string[] = [];
  let codeLines = 0;
  let fence: string | undefined;
  for (let at = 0; at < lines.length; at++) {
    const [above = "", line = "", below = ""] = [lines[at - 1], lines[at], lines[at + 1]];
    const hashes = /^(#{1,6}) +(\S.*)/.exec(line);
    const underline = UNDERLINE.exec(below)?.[1];
    if (fence) {
      if (line.trim().startsWith(fence)) fence = undefined;
    } else if (hashes && (!above.trim() || hashes[1] !== "#")) {
      headings.push({ line: at, body: at + 1, level: hashes[1]?.length ?? 1, name: hashes[2] ?? "" });
    } else if (underline && /^[^\s#].*/.test(line) && !FENCE.test(line) && (!above.trim() || above === below)) {
      // In reStructuredText, the order in which the marks first appear gives their levels.
      if (!underlines.includes(underline)) underlines.push(underline);
      headings.push({ line: at, body: at + 2, level: underlines.indexOf(underline) + 1, name: line });
      at++;
    } else {
      if (!(UNDERLINE.test(line) && lines[at + 2] === line)) fence = FENCE.exec(line)?.[1];
      if (CODE.test(line)) codeLines++;
      if (ITEM.test(line) || (/^\S/.test(line) && !above.trim())) breaks.add(at);
    }
  }
  return { headings, breaks, codeLines };
}
