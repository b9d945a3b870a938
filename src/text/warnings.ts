import { messageOf } from "../errors.ts";
import type { Change } from "./changes.ts";
import { firstChars } from "./cutting.ts";
import { type Lines, plural } from "./lines.ts";
import { codePointOf, printable } from "./printable.ts";

interface Difference {
  path: string;
  before: Lines;
  after: Lines;
  changes: Change[];
  added: number;
  removed: number;
}

const COMMENT = /(?:^|\s)(?:\/\/+|#+|\{?\/\*+|<!--|--|;+|%+)(.*)|^\s*((?:[[(<]\s*)?(?:\.{3}|…)\s.*|\[.*(?:\.{3}|…)\])$/;
const ELLIPSIS = /\.{3}|…/;
const ELIDED = /\b(rest|remain\w*|existing|unchanged|same|previous|original|other|omitted|more|etc|as before)\b/i;
const STANDS_IN =
  /^\W*((the )?(rest|remainder) of (the )?\w+( (is |remains? |stays? |goes )?(unchanged|the same|as before|here|omitted))?|(keep )?(your )?(existing|remaining|previous|original|other) (code|content|implementation|methods|functions|imports|tests|lines)( (are |is |remains? |stays? |goes )?(unchanged|the same|here|omitted))?|unchanged|same as before)\W*$|\b(omitted|truncated) for brevity/i;

/** Joiners and variation selectors after a character beyond ASCII are how emoji and several scripts are spelled. */
const INVISIBLE =
  /(?![\t\n\f\r]|(?<=\P{ASCII})[\u200c\u200d]|(?<=\p{Emoji})[\ufe0e\ufe0f])[\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029]/gu;
const UNUSUAL = /[^\t\n\r -~]/;

/** What a reviewer could easily miss in a diff. */
export function warningsFor(difference: Difference): string[] {
  const checks = [placeholder, largeDeletion, invisibles, fenced, escapedBreaks, brokenJson];
  return checks.flatMap((check) => check(difference) ?? []);
}

function fenced({ before, after }: Difference): string | undefined {
  const isFenced = ({ text }: Lines) => text.trimStart().startsWith("```") && text.trimEnd().endsWith("```");
  if (!isFenced(after) || isFenced(before)) return undefined;
  return "The whole text is inside a code fence, which would be written into the file.";
}

function escapedBreaks({ before, after }: Difference): string | undefined {
  const isEscaped = ({ text, count }: Lines) => count === 1 && text.includes("\\n");
  // One line of code may well print a line break.
  if (!isEscaped(after) || isEscaped(before) || (before.count < 2 && after.ending(0))) return undefined;
  return "The text is one line, with a literal \\n where its line breaks should be.";
}

function brokenJson({ path, before, after }: Difference): string | undefined {
  const faultIn = (text: string) => {
    try {
      return void JSON.parse(text);
    } catch (error) {
      return messageOf(error);
    }
  };
  const fault = /\.(?:json|ipynb)$/i.test(path) && faultIn(after.text);
  if (!fault || (before.text && faultIn(before.text))) return undefined;
  return `The result is not valid JSON: ${printable(firstChars(fault, 200))}`;
}

function placeholder({ before, after, changes, removed }: Difference): string | undefined {
  let searches = 0;
  for (const { newFrom, newTo } of changes) {
    for (let line = newFrom; line < newTo; line++) {
      const content = after.content(line);
      if (content.length > 200 || !isPlaceholder(content)) continue;
      // One that the file had already was only moved or indented.
      if (searches++ < 3 && before.text.includes(content.trim())) continue;
      const loss = removed ? `, and ${plural(removed, "line")} ${removed === 1 ? "is" : "are"} removed` : "";
      return `Line ${line + 1} looks like a placeholder for code left out${loss}: ${printable(content.trim())}`;
    }
  }
  return undefined;
}

function isPlaceholder(line: string): boolean {
  const match = COMMENT.exec(line);
  const remark = match?.[1] ?? match?.[2];
  if (!remark) return false;
  if (STANDS_IN.test(remark)) return true;
  if (!ELLIPSIS.test(remark) || /\.{3}\w+\s*[,\])}]/.test(remark)) return false;
  return ELIDED.test(remark) || (/^\W*$/.test(remark) && !/\w/.test(line));
}

function largeDeletion({ before, added, removed }: Difference): string | undefined {
  const lost = removed - added;
  if (lost < 100 && (lost < 10 || lost * 2 < before.count)) return undefined;
  return `A large deletion: ${removed} of the file's ${before.count} lines are removed, and ${added} added.`;
}

function invisibles({ before, after, changes }: Difference): string | undefined {
  const characters = new Set<string>();
  let first: number | undefined;
  for (const { oldFrom, oldTo, newFrom, newTo } of changes) {
    const now = invisiblesIn(after, newFrom, newTo);
    if (now.size === 0) continue;
    const earlier = invisiblesIn(before, oldFrom, oldTo);
    for (const [character, { count, offset }] of now) {
      if (count <= (earlier.get(character)?.count ?? 0)) continue;
      characters.add(character);
      first ??= after.lineAt(offset) + 1;
    }
  }
  if (first === undefined) return undefined;
  const names = [...characters].slice(0, 5).map(codePointOf).join(", ");
  return `Invisible or bidirectional control characters are added (${names}), first on line ${first}. The text may not do what it appears to.`;
}

function invisiblesIn(lines: Lines, from: number, to: number) {
  const found = new Map<string, { count: number; offset: number }>();
  const text = lines.span(from, to);
  if (!UNUSUAL.test(text)) return found;
  for (const { 0: character, index } of text.matchAll(INVISIBLE)) {
    const entry = found.get(character) ?? { count: 0, offset: lines.start(from) + index };
    entry.count++;
    found.set(character, entry);
  }
  return found;
}
