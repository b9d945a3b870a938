import { setImmediate } from "node:timers/promises";
import { columnsInLong } from "./columns.ts";
import { keysByForm, privateKeys, type Span } from "./forms.ts";
import { type Known, placesOf } from "./known.ts";
import { isUnmistakable, type Password } from "./password-look.ts";
import { passwordsIn } from "./passwords.ts";
import { secretlintKeys } from "./secretlint.ts";

const WINDOW = 256 * 1024;
/** Longer than any key. */
export const MARGIN = 24 * 1024;

/** The keys in a text, in order, each as its parts. `known` keys are found by their value, whatever their form. */
export async function keysIn(text: string, known: readonly Known[]): Promise<Span[][]> {
  const keys: Span[][] = [];
  // A table's heading can be many windows above a row.
  const columns = await columnsInLong(text);
  let end = 0;
  for (let start = 0; start < text.length; start += WINDOW) {
    // The editor's other extensions share this thread.
    if (start) await setImmediate();
    const offset = Math.max(0, start - MARGIN);
    const piece = text.slice(offset, start + WINDOW + MARGIN);
    const ownColumns = columns
      .filter(({ span: [from, to] }) => from >= offset && to <= offset + piece.length)
      .map(({ span: [from, to], ...rest }): Password => ({ ...rest, span: [from - offset, to - offset] }));
    const found = keysInPiece(piece, known, ownColumns);
    // Of two that overlap, the one that starts first is taken, or else the longer. The other keeps its rest.
    for (const key of found.sort((one, other) => startOf(one) - startOf(other) || endOf(other) - endOf(one))) {
      const from = offset + startOf(key);
      if (from < start || from >= start + WINDOW || offset + endOf(key) <= end) continue;
      const spans = key.map(([from, to]): Span => [Math.max(end, offset + from), offset + to]);
      keys.push(spans.filter(([from, to]) => from < to));
      end = offset + endOf(key);
    }
  }
  return keys;
}

const startOf = (key: Span[]) => key[0]?.[0] ?? 0;
const endOf = (key: Span[]) => key.at(-1)?.[1] ?? 0;

/** For a text that is short enough to be searched at once. The keys are in no order, and may overlap. */
export function keysInPiece(text: string, known: readonly Known[], columns?: Password[]): Span[][] {
  const passwords = passwordsIn(text, columns);
  // A password that is named in one line can stand alone in another.
  const repeated = [...new Set(passwords.map(({ value }) => value).filter(isUnmistakable))];
  const tokens = [
    ...secretlintKeys(text),
    ...keysByForm(text),
    ...placesOf(known, text),
    ...passwords.map(({ span }) => span),
    ...placesOf(repeated, text),
  ];
  return [...privateKeys(text), ...tokens.map((span) => [span])];
}
