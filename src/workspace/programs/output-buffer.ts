import { stripVTControlCharacters } from "node:util";
import { CUT, EXPLAINING_LINES, isFailing, isPassing, LEADING_LINES } from "../../text/failing-lines.ts";

const START_CHARACTERS = 16_000;
const FAILING_CHARACTERS = 48_000;
const END_CHARACTERS = 160_000;
/** Longer than any key. */
const PIECE_CHARACTERS = 24_000;

/** Where an endless line has to be cut, the word at the cut may be part of a key. */
const FIRST_WORD = /^\S{0,2000}/;
const withoutLastWord = (text: string) => text.slice(0, -2000) + text.slice(-2000).replace(/\S+$/, "");

const KEY_EDGE = /(BEGIN|END) [A-Z ]{0,20}PRIVATE KEY/g;
const KEY_BODY = /^[ \t]*[A-Za-z\d+/=]{40,}\s*$/;

interface Piece {
  text: string;
  number: number;
  startsLine: boolean;
}

/**
 * Holds the start, the failing lines and the end of an output of any length.
 * Keys are hidden later, and half of one would not be recognised. So it cuts between lines, and not in a private key.
 */
export class OutputBuffer {
  private readonly kept: Piece[] = [];
  private recent: Piece[] = [];
  private recentSize = 0;
  private leading: Piece[] = [];
  private startRoom = START_CHARACTERS;
  private failingRoom = FAILING_CHARACTERS;
  private explaining = 0;
  private open: Piece = { text: "", number: 0, startsLine: true };
  private line = "";
  private isInKey = false;

  add(text: string): void {
    for (const part of text.match(/[^\n]{1,2000}\n?|\n/g) ?? []) {
      this.line += part;
      const isWhole = part.endsWith("\n");
      if (!isWhole && this.line.length < PIECE_CHARACTERS) continue;
      const edge = this.line.match(KEY_EDGE)?.at(-1);
      if (edge) this.isInKey = edge.startsWith("BEGIN");
      this.open.text += this.line;
      if (this.open.text.length >= PIECE_CHARACTERS || !(this.isInKey || KEY_BODY.test(this.line))) this.close();
      this.line = "";
    }
  }

  text(): string {
    this.trim();
    const pieces = [...this.kept, ...this.recent, { ...this.open, text: this.open.text + this.line }];
    const parts = pieces.map(({ text, number, startsLine }, at) => {
      const followsCut = number !== (pieces[at - 1]?.number ?? -1) + 1;
      const precedesCut = number + 1 !== (pieces[at + 1]?.number ?? number + 1);
      const rest = followsCut && !startsLine ? text.replace(FIRST_WORD, "") : text;
      const whole = precedesCut && !text.endsWith("\n") ? `${withoutLastWord(rest)}\n` : rest;
      return followsCut ? CUT + whole : whole;
    });
    return parts.join("").toWellFormed();
  }

  private close(): void {
    const piece = this.open;
    this.open = { text: "", number: piece.number + 1, startsLine: piece.text.endsWith("\n") };
    this.isInKey = false;
    if (this.startRoom > 0) {
      this.startRoom -= piece.text.length;
      this.kept.push(piece);
      return;
    }
    this.recent.push(piece);
    this.recentSize += piece.text.length;
    if (this.recentSize > 2 * END_CHARACTERS) this.trim();
  }

  private trim(): void {
    let gone = 0;
    for (const piece of this.recent) {
      if (this.recentSize <= END_CHARACTERS) break;
      this.recentSize -= piece.text.length;
      gone++;
      if (this.failingRoom > 0) this.keepIfFailing(piece);
    }
    this.recent = this.recent.slice(gone);
  }

  private keepIfFailing(piece: Piece): void {
    const plain = stripVTControlCharacters(piece.text);
    if (isFailing(plain)) this.explaining = EXPLAINING_LINES + 1;
    else if (isPassing(plain)) this.explaining = 0;
    if (!this.explaining) {
      this.leading = [...this.leading, piece].slice(-LEADING_LINES);
      return;
    }
    this.explaining--;
    for (const each of [...this.leading.splice(0), piece]) {
      if (each.text.length > this.failingRoom) continue;
      this.failingRoom -= each.text.length;
      this.kept.push(each);
    }
  }
}
