import { type Lines, linesOf } from "../lines.ts";
import { codeOutline } from "./code.ts";
import { documentOutline } from "./document.ts";
import type { Part } from "./part.ts";

/** Offsets into a text. */
export interface Range {
  from: number;
  to: number;
}

/** What an excerpt shows whole or not at all. */
export interface Piece extends Range {
  kind: Part["kind"];
  name?: string;
  /** The classes, sections or long functions that it is in, from the outside in. */
  within: Enclosing[];
}

export interface Enclosing extends Pick<Part, "kind" | "name"> {
  header: Range;
  size: number;
}

const RUN_CHARACTERS = 400;
const CLASS_CHARACTERS = 1500;
const SECTION_CHARACTERS = 3000;
const DEEPEST = 12;

/** Cuts a text with LF line endings into pieces. A function is cut only if it is longer than `room`. */
export function piecesOf(text: string, room: number) {
  const lines = linesOf(text);
  const { kind, parts, newest = 0 } = documentOutline(text) ?? codeOutline(text);
  const section = kind === "changelog" ? 0 : SECTION_CHARACTERS;
  const most = { function: room, section, class: CLASS_CHARACTERS, import: CLASS_CHARACTERS, other: CLASS_CHARACTERS };
  const pieces: Piece[] = [];

  function add(piece: Piece): void {
    const last = pieces.at(-1);
    const isRun = last?.within === piece.within && last.kind === piece.kind && isStatement(last) && isStatement(piece);
    if (isRun && piece.to - last.from <= RUN_CHARACTERS) last.to = piece.to;
    else if (piece.to > piece.from) pieces.push(piece);
  }

  function cut(part: Part, within: Enclosing[]): void {
    const { kind, name } = part;
    const [from, to] = [lines.start(part.from), lines.start(part.to)];
    const headers = within.reduce((sum, { header }) => sum + header.to - header.from, 0);
    const isShort = to - from <= Math.max(RUN_CHARACTERS, Math.min(most[kind], room - headers));
    const inner = isShort || within.length >= DEEPEST ? [] : part.inner();
    if (isShort) add({ from, to, kind, name, within });
    else if (!inner.length) for (const run of runsIn(lines, from, to)) add({ ...run, kind: "other", within });
    else {
      const body = lines.start(part.header[1]);
      const start = lines.start(part.header[0]);
      const header = { from: start, to: body - start > room / 4 ? start : body };
      const inside = [...within, { kind, name, header, size: to - from }];
      for (const run of runsIn(lines, from, body)) add({ ...run, kind: "other", within: inside });
      for (const each of inner) cut(kind === "import" ? { ...each, kind } : each, inside);
    }
  }

  const top: Enclosing[] = [];
  for (const part of parts) cut(part, top);
  return { kind, pieces, newest: lines.start(newest) };
}

const isStatement = ({ kind, name }: Piece) => !name && (kind === "other" || kind === "import");

/** A few lines at a time, for a text with no structure. Only a very long line is cut. */
function* runsIn(lines: Lines, start: number, end: number): Generator<Range> {
  for (let from = start; from < end; ) {
    const to = Math.min(end, lines.start(lines.lineAt(from + RUN_CHARACTERS) + 1), from + 3 * RUN_CHARACTERS);
    yield { from, to };
    from = to;
  }
}
