import type { FileChange } from "../contract/contract.ts";
import { clipped } from "./cutting.ts";
import { PLACEHOLDER } from "./keys/placeholders.ts";
import { linesOf, withEndings } from "./lines.ts";

export interface Replaced {
  /** With LF line endings. */
  text: string;
  /** A sentence for each whole-word replacement that left its text inside longer words. */
  left: string[];
  /** A sentence for each replacement that also changed what an earlier one wrote, as the second half of a swap does. */
  clashes: string[];
}

/** In these languages `$total` is a name of its own. In a shell script, PHP or Kotlin it is a use of `total`. */
const DOLLAR_IN_NAMES = /\.(?:[cm]?[jt]sx?|vue|astro|html?|java)$/i;
const NAMED_WORDS = 5;

/** Makes each replacement in turn. Throws if one of them finds nothing. */
export function replaced(path: string, original: string, replace: NonNullable<FileChange["replace"]>): Replaced {
  const letter = `[\\p{L}\\p{N}\\p{M}_${DOLLAR_IN_NAMES.test(path) ? "$" : ""}]`;
  let text = withEndings(original, "\n");
  /** Has a "+" for each character of `text` that a replacement wrote. */
  let marks = " ".repeat(text.length);
  const spared: { find: string; words: Set<string> }[] = [];
  const clashes: string[] = [];

  for (const [turn, each] of replace.entries()) {
    const [find, fresh] = [withEndings(each.find, "\n"), withEndings(each.with, "\n")];
    const { places, words } = placesOf(text, find, each.wholeWord ? letter : undefined);
    if (!places.length)
      throw new Error(`${path} does not have ${each.wholeWord ? "the word " : ""}${quoted(find)} to replace.`);
    spared.push({ find, words });

    // One that finds only what was written is the last step of a swap through a temporary name.
    const rewritten = places.filter((at) => !marks.slice(at, at + find.length).includes(" ")).length;
    const reverses = replace.slice(0, turn).some((earlier) => earlier.find === each.with && earlier.with === each.find);
    if (rewritten && (reverses || rewritten < places.length))
      clashes.push(`In ${path}, replacing ${quoted(find)} also changes what an earlier replacement wrote.`);

    const around = (whole: string) =>
      [-find.length, ...places].map((at, index) => whole.slice(at + find.length, places[index]));
    [text, marks] = [around(text).join(fresh), around(marks).join("+".repeat(fresh.length))];
  }
  return { text, clashes, left: spared.flatMap(({ find, words }) => stillIn(text, find, words)) };
}

/** Where `find` is to be replaced. With a pattern for a word's `letter`, also the longer words in which it is not. */
function placesOf(text: string, find: string, letter?: string) {
  const hidden = new Uint8Array(text.length + 1);
  for (const { index, 0: found } of text.matchAll(PLACEHOLDER)) hidden.fill(1, index + 1, index + found.length);
  // `total(` ends where it ends, whatever follows it.
  const has = (edge: string) => letter !== undefined && new RegExp(edge, "u").test(find);
  const lead = has(`^${letter}`) ? new RegExp(`(?<=(${letter}{0,100}))`, "uy") : undefined;
  const tail = has(`${letter}$`) ? new RegExp(`(${letter}{0,100})`, "uy") : undefined;
  const lettersAt = (pattern: RegExp | undefined, lastIndex: number) =>
    (pattern && Object.assign(pattern, { lastIndex }).exec(text)?.[1]) ?? "";

  const places: number[] = [];
  const words = new Set<string>();
  for (let at = find ? text.indexOf(find) : -1; at >= 0; ) {
    const end = at + find.length;
    const word = hidden[at] || hidden[end] ? undefined : lettersAt(lead, at) + find + lettersAt(tail, end);
    if (word === find) places.push(at);
    else if (word) words.add(word);
    at = text.indexOf(find, word === find ? end : at + 1);
  }
  return { places, words };
}

/** A later replacement may have taken care of a word that an earlier one spared. */
function stillIn(text: string, find: string, words: Set<string>): string[] {
  const left: string[] = [];
  for (const word of words) if (text.includes(word) && left.push(word) > NAMED_WORDS) break;
  if (!left.length) return [];
  const { lineAt } = linesOf(text);
  const named = left.slice(0, NAMED_WORDS).map((word) => `${quoted(word)} (line ${lineAt(text.indexOf(word)) + 1})`);
  const more = left.length > NAMED_WORDS ? " and others" : "";
  return [`${quoted(find)} is not replaced inside longer words: ${named.join(", ")}${more}.`];
}

const quoted = (text: string) => JSON.stringify(clipped(text, 200));
