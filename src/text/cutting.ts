// Every cut of a text to a length goes through this file, so that none splits a character such as an emoji in two.
// Lengths are in UTF-16 units, like `text.length`.

const splitsPair = (text: string, at: number) => (text.codePointAt(at - 1) ?? 0) > 0xffff;

/** The text between two offsets. An offset inside a character moves to its start, so adjacent pieces lose nothing. */
export function pieceOf(text: string, from: number, to: number): string {
  const whole = (at: number) => Math.max(0, splitsPair(text, at) ? at - 1 : at);
  return text.slice(whole(from), whole(to)).toWellFormed();
}

export const firstChars = (text: string, most: number) => pieceOf(text, 0, most);

export function lastChars(text: string, most: number): string {
  const from = text.length - Math.floor(most);
  return pieceOf(text, splitsPair(text, from) ? from + 1 : from, text.length);
}

/** The start that fits in this many bytes of UTF-8. */
export const firstBytes = (text: string, most: number) =>
  firstChars(text, new TextEncoder().encodeInto(text, new Uint8Array(most)).read);

/** The start, followed by "…" if anything was cut. */
export const clipped = (text: string, most: number) => (text.length > most ? `${firstChars(text, most)}…` : text);

/** The start of a text whose keys are not hidden yet. A word that the cut would split is left out, as it may be a key. */
export function wholeWords(text: string, most: number): string {
  if (text.length <= most) return text;
  let end = most;
  // Chinese and some other scripts have no spaces, and no key is written in them.
  while (end > 0 && /[^\s\p{Lo}]{2}/u.test(text.slice(end - 1, end + 1))) end--;
  return clipped(text, end);
}
