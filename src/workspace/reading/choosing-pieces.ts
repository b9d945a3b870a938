import { type Piece, piecesOf, type Range } from "../../text/outline/pieces.ts";

/** How well a piece answers a request. */
export interface Match {
  piece: Piece;
  score: number;
  /** The request names it as code, or names the function or the short class that it is in. */
  isNamed: boolean;
  /** How many pieces have the rarest of its words that the request writes as code. Infinity if it has none. */
  codeWordIn: number;
}

/** How many pieces are shown for ordinary words alone. */
const PROSE_MATCHES = 6;
const END_CHARACTERS = 300;

/** The ranges of a long text that are worth showing, in order. Unless it `fills` the room, they often take much less. */
export function rangesToShow(
  text: string,
  room: number,
  matchesAmong: (pieces: Piece[]) => Match[],
  fills: boolean,
): Range[] {
  const { kind, pieces, newest } = piecesOf(text, room);
  const ranked = matchesAmong(pieces).sort((one, other) => other.score - one.score);
  const named = ranked.filter(({ isNamed }) => isNamed).map(({ piece }) => piece);
  const matching = strongAmong(ranked.filter(({ piece }) => piece.kind !== "import"));

  let ranges: Range[] = [];
  /** Adds the pieces that fit in `share`, each with the headers around it. A run ends at the first that does not. */
  function show(wanted: Piece[], share = room, isRun = false): void {
    const most = Math.min(room, sizeOf(ranges) + share);
    for (const piece of wanted) {
      const more = merged([...ranges, piece, ...piece.within.map(({ header }) => header)]);
      if (sizeOf(more) <= most) ranges = more;
      else if (isRun || most - sizeOf(ranges) < 50) return;
    }
  }

  if (kind === "changelog") {
    show(
      pieces.filter(({ from }) => from < newest),
      room * 0.8,
      true,
    );
    show(matching, room / 8);
  } else {
    const imports = importsAmong(pieces);
    const isBreak = (at: number) => at === 0 || at === text.length || text[at - 1] === "\n";
    const isWholeLines = ({ from, to }: Piece) => isBreak(from) && isBreak(to);
    const end = pieces.slice(pieces.findLastIndex(({ from }) => text.length - from >= END_CHARACTERS)).reverse();
    show(named.length ? named : matching.slice(0, 1));
    show(imports.length ? imports : pieces.slice(0, 1).filter(isWholeLines), room / 4, true);
    // Something new is most often added at the end.
    if (kind === "tests" || !named.length) show(end.every(isWholeLines) ? end : [], room / 3, true);
    show(matching);
    show(neighboursOf(matching, pieces), room / 6);
    if (!named.length && !matching.length) show(pieces, room / 2, true);
  }
  if (fills) show(byNearness(ranked));
  return ranges.length ? ranges : ranked.slice(0, 1).map(({ piece }) => piece);
}

/** With what stands between them, such as an import under a condition. */
function importsAmong(pieces: Piece[]): Piece[] {
  const isImport = (piece?: Piece) => piece?.kind === "import" && !piece.within.some(({ kind }) => kind === "function");
  const isBetween = (at: number) =>
    pieces[at]?.kind === "other" && isImport(pieces[at - 1]) && isImport(pieces[at + 1]);
  return pieces.filter((piece, at) => isImport(piece) || isBetween(at));
}

/** All pieces, the best first, where a match also counts for the pieces around it. */
function byNearness(matches: Match[]): Piece[] {
  const inOrder = matches.toSorted((one, other) => one.piece.from - other.piece.from);
  const near = (at: number) =>
    Math.max(...[-2, -1, 0, 1, 2].map((by) => (inOrder[at + by]?.score ?? 0) / (1 + Math.abs(by))));
  return inOrder
    .map(({ piece }, at) => ({ piece, score: near(at) }))
    .sort((one, other) => other.score - one.score)
    .map(({ piece }) => piece);
}

/** Those that come near the best match, or use a name from the request that few others use. */
function strongAmong(ranked: Match[]): Piece[] {
  const best = ranked[0]?.score ?? 0;
  const few = Math.max(3, ranked.length / 20);
  const isStrong = ({ score, codeWordIn }: Match, rank: number) =>
    codeWordIn <= few || (score > best / 2 && (rank < PROSE_MATCHES || codeWordIn < Infinity));
  return ranked.filter(isStrong).map(({ piece }) => piece);
}

/** A function or a section can be read alone, but a few lines need those around them. */
function neighboursOf(matching: Piece[], pieces: Piece[]): Piece[] {
  return matching.slice(0, PROSE_MATCHES).flatMap((piece) => {
    const at = pieces.indexOf(piece);
    const isInFunction = piece.within.some(({ kind }) => kind === "function");
    const isLoose = (each: Piece) => each.within === piece.within && (isInFunction || each.kind === "other");
    return isLoose(piece) ? pieces.slice(Math.max(0, at - 1), at + 2).filter(isLoose) : [];
  });
}

const sizeOf = (ranges: Range[]) => ranges.reduce((sum, { from, to }) => sum + to - from, 0);

function merged(ranges: Range[]): Range[] {
  const result: Range[] = [];
  for (const { from, to } of ranges.sort((one, other) => one.from - other.from)) {
    const last = result.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else if (to > from) result.push({ from, to });
  }
  return result;
}
