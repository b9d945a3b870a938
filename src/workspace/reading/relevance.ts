import { pieceOf } from "../../text/cutting.ts";
import { linesOf, withEndings } from "../../text/lines.ts";
import type { Sendable } from "../../text/sendable.ts";

/** The words to look for, in lower case, each with its weight. */
export type Terms = Map<string, number>;

export interface Passage {
  /** From 1. */
  first: number;
  last: number;
  text: string;
}

const MOST_TERMS = 24;
const BLOCK_CHARACTERS = 400;

const CODE_LIKE = /\p{Ll}\p{Lu}|_|\p{L}\d/u;

/** Words that any request might have, and that say nothing of where to look. */
const FILLER = new Set(
  `the and for not but are was its has have that this with from into when then than which what should must would can
  could does also only all any each every there they them their you your out now instead make add fix change use set
  create delete remove rename update return returns please file files function code new one about after before
  test tests testing fail fails failed failing failure failures pass passes passing broken bug bugs wrong work works
  two three four five six seven eight nine ten some several many few more still why how need needs want just these those
  something anything everything nothing since because been being were had did don doesn didn isn aren won will may might
  where who while very really again here other our seem seems find look looks see take help try tell explain review
  investigate figure sort suite problem problems issue issues today yesterday thanks`.split(/\s+/),
);

/** What is written as code weighs more than prose, and a word of prose also finds its other forms. */
export function termsOf(text: string): Terms {
  const terms: Terms = new Map();
  const said = text.slice(0, 20_000);
  // In a script without spaces, a name from the code touches the words around it.
  for (const { 0: word, index } of said.matchAll(/[\p{sc=Latin}\p{N}_]+|[^\P{L}\p{sc=Latin}]+/gu)) {
    const around = `${said[index - 1] ?? " "}${said[index + word.length] ?? " "}`;
    const isCode = CODE_LIKE.test(word) || /^[.`]|[(`]$/.test(around);
    const lower = word.toLowerCase();
    if (word.length < 3 || word.length > 80 || (!isCode && FILLER.has(lower))) continue;
    const term = isCode ? lower : lower.replace(/(?<=\p{L}{4})(?:ing|e[sd]|s)$/u, "");
    terms.set(term, Math.max(terms.get(term) ?? 0, isCode ? 3 : 1));
  }
  return new Map([...terms].sort(([, one], [, other]) => other - one).slice(0, MOST_TERMS));
}

/** The words that are written as names from the code, or introduced as such. File names and addresses are none. */
export function namesIn(text: string): string[] {
  const said = text.slice(0, 20_000).replace(/[\w.:-]*[/\\][\w./\\-]*/g, " ");
  const names = [...said.matchAll(/[\p{sc=Latin}_][\p{sc=Latin}\p{N}_]{2,79}/gu)].filter(({ 0: word, index }) => {
    const before = said.slice(Math.max(0, index - 10), index);
    const isIntroduced = /\b(?:function|method|class|constant|variable|rename) $/i.test(before);
    const isMarked = before.endsWith("`") || /[(`]/.test(said[index + word.length] ?? "");
    return CODE_LIKE.test(word) || isMarked || (isIntroduced && !FILLER.has(word.toLowerCase()));
  });
  return [...new Set(names.map(([word]) => word))].slice(0, MOST_TERMS);
}

/** Matches the longest term at each place. Terms have no special characters, so they need no escaping. */
export const patternOf = (terms: Terms) => [...terms.keys()].sort((one, other) => other.length - one.length).join("|");

/** A term counts for less the more places it occurs in. */
export const rarity = (having: number, all: number) => Math.log(1 + all / having);

/** The whole text if it fits `room`, or else the passages around its best matches, in order. */
export function passagesOf(text: Sendable, terms: Terms, room: number): Passage[] {
  const lines = linesOf(text);
  const passage = (from: number, to: number): Passage => ({
    first: lines.lineAt(from) + 1,
    last: lines.lineAt(Math.max(from, to - 1)) + 1,
    text: withEndings(pieceOf(text, from, to), "\n"),
  });
  if (text.length <= room) return [passage(0, text.length)];

  const pattern = new RegExp(patternOf(terms) || "$^", "giu");
  const blocks: { from: number; to: number; found: Set<string> }[] = [];
  const having = new Map<string, number>();
  for (let from = 0; from < text.length; ) {
    const to = Math.min(lines.start(lines.lineAt(from + BLOCK_CHARACTERS) + 1), from + 3 * BLOCK_CHARACTERS);
    const found = new Set(text.slice(from, to).toLowerCase().match(pattern));
    for (const term of found) having.set(term, (having.get(term) ?? 0) + 1);
    blocks.push({ from, to, found });
    from = to;
  }
  const own = blocks.map(({ found }) =>
    [...found].reduce(
      (sum, term) => sum + (terms.get(term) ?? 0) * rarity(having.get(term) ?? 1, blocks.length) ** 2,
      0,
    ),
  );
  // A match brings its surroundings, and the top of a file has its imports.
  const near = (at: number) =>
    Math.max(...[-3, -2, -1, 0, 1, 2, 3].map((by) => (own[at + by] ?? 0) / (1 + Math.abs(by))));
  const best = own.reduce((most, score) => Math.max(most, score), 1);
  const ranked = blocks
    .map((block, at) => ({ ...block, score: near(at) + (at === 0 ? best / 3 : 0) }))
    .sort((one, other) => other.score - one.score);

  let left = room;
  const chosen = ranked.filter(({ from, to }, rank) => {
    left -= to - from;
    return left >= 0 || rank === 0;
  });
  const spans: { from: number; to: number }[] = [];
  for (const { from, to } of chosen.sort((one, other) => one.from - other.from)) {
    const last = spans.at(-1);
    if (last?.to === from) last.to = to;
    else spans.push({ from, to });
  }
  return spans.map(({ from, to }) => passage(from, to));
}
