import { pieceOf } from "../../text/cutting.ts";
import { linesOf, withEndings } from "../../text/lines.ts";
import type { Piece } from "../../text/outline/pieces.ts";
import type { Sendable } from "../../text/sendable.ts";
import { type Match, rangesToShow } from "./choosing-pieces.ts";

/** The words to look for, in lower case, each with its weight. */
export type Terms = Map<string, number>;

export interface Passage {
  /** From 1. */
  first: number;
  last: number;
  text: string;
}

const MOST_TERMS = 24;
const CODE_WEIGHT = 3;
const USUAL_PIECE_CHARACTERS = 1000;
const NAMED_CLASS_CHARACTERS = 6000;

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

const stemOf = (word: string) => word.replace(/(?<=\p{L}{4})(?:ing|e[sd]|s)$/u, "");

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
    const term = isCode ? lower : stemOf(lower);
    terms.set(term, Math.max(terms.get(term) ?? 0, isCode ? CODE_WEIGHT : 1));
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

export interface ExcerptWish {
  /** Adds weaker matches until the room is used, for a model that cannot ask for more. */
  fills?: boolean;
  /** Lines that a failure or a diff points at, counted from 1. They count as named. */
  lines?: number[];
}

/** The whole text if it fits `room`, or else the functions or sections that `terms` are about, in order. */
export function passagesOf(given: Sendable, terms: Terms, room: number, wish: ExcerptWish = {}): Passage[] {
  const text = withEndings(given, "\n");
  const lines = linesOf(text);
  const places = (wish.lines ?? []).map((line) => lines.start(line - 1));
  const withPlaces = (match: Match): Match =>
    places.some((at) => at >= match.piece.from && at < match.piece.to)
      ? { ...match, isNamed: true, score: match.score + 1000 }
      : match;
  const ranges =
    text.length <= room
      ? [{ from: 0, to: text.length }]
      : rangesToShow(text, room, (pieces) => matchesAmong(pieces, text, terms).map(withPlaces), wish.fills ?? false);
  return ranges.map(({ from, to }) => ({
    first: lines.lineAt(from) + 1,
    last: lines.lineAt(Math.max(from, to - 1)) + 1,
    text: pieceOf(text, from, to),
  }));
}

function matchesAmong(pieces: Piece[], text: string, terms: Terms): Match[] {
  const pattern = new RegExp(patternOf(terms) || "(?!)", "gu");
  const termsIn = (words = "") => [...new Set(words.toLowerCase().match(pattern))];
  const found = pieces.map(({ from, to }) => termsIn(text.slice(from, to)));
  const having = new Map<string, number>();
  for (const term of found.flat()) having.set(term, (having.get(term) ?? 0) + 1);
  const worth = (some: string[]) =>
    some.reduce((sum, term) => sum + (terms.get(term) ?? 0) * rarity(having.get(term) ?? 1, pieces.length) ** 2, 0);

  const isCode = (word = "") => terms.get(word.toLowerCase().replace(/^`|(?:\(.*)?`?$/g, "")) === CODE_WEIGHT;
  const isSaid = (name = "") => isCode(name) || terms.has(stemOf(name.toLowerCase()));
  const isInSaid = ({ within }: Piece) => within.some(({ name }) => isSaid(name));
  // `Cart.total` means the `total` of that class, and not that of every class.
  const qualified = new Set(pieces.filter(isInSaid).map(({ name }) => name));
  const isNamed = (piece: Piece) =>
    (isCode(piece.name) && (isInSaid(piece) || !qualified.has(piece.name))) ||
    piece.within.some(
      ({ kind, name, size }) => isCode(name) && (kind === "function" || size <= NAMED_CLASS_CHARACTERS),
    );

  return pieces.map((piece, at) => {
    const isNamesake = isCode(piece.name) && !isNamed(piece);
    const others = (some: string[] = []) => some.filter((term) => !isNamesake || term !== piece.name?.toLowerCase());
    const own = others(found[at]);
    // A long piece has more words by chance.
    const inText = worth(own) / Math.max(1, (piece.to - piece.from) / USUAL_PIECE_CHARACTERS) ** 0.3;
    const inName = worth(others(termsIn(piece.name))) * (isSaid(piece.name) ? 3 : 1);
    return {
      piece,
      score: (inText + inName) * (isInSaid(piece) ? 1.5 : 1),
      isNamed: isNamed(piece),
      codeWordIn: Math.min(...own.filter((term) => isCode(term)).map((term) => having.get(term) ?? 1)),
    };
  });
}
