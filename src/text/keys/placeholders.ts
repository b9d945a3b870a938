import { createHmac, randomBytes } from "node:crypto";
import { keysIn } from "./finding.ts";
import type { Span } from "./forms.ts";
import type { Known } from "./known.ts";

/** A text with a placeholder for each key, or for each line of one. */
export interface Hidden {
  text: string;
  /** What each placeholder stands for. */
  parts: Map<string, string>;
  /** The keys that were looked for by their value. */
  known: readonly Known[];
}

export const PLACEHOLDER = /\[hidden-key:[0-9a-f]{12}(?:\.\d+)?\]/g;
const LIKE_PLACEHOLDER = /\[hidden-key[\w:.]{0,20}\]?|hidden.?key\W{1,2}[0-9a-f]{6,12}/gi;
const HASH = /(?<![0-9a-f])[0-9a-f]{12}(?![0-9a-f])/g;

export const SECRET_BYTES = 32;

/** With a plain hash, anyone who sees a placeholder could try guesses at a weak password until one fits. */
let secret: Uint8Array = randomBytes(SECRET_BYTES);

export function usePlaceholderSecret(kept: Uint8Array): void {
  secret = kept;
}

/** With a `range`, only that part of the text is given. A key that reaches into it has its whole placeholder there. */
export async function hiddenIn(original: string, known: readonly Known[] = [], range?: Span): Promise<Hidden> {
  const keys = await keysIn(original, known);
  const parts = new Map<string, string>();
  // A placeholder that the text already holds must not come to stand for a key.
  const owners = new Map(keys.length ? original.match(PLACEHOLDER)?.map((held) => [hashIn(held), ""]) : []);
  let [end, last] = range ?? [0, original.length];
  let text = "";
  for (const spans of keys) {
    const key = spans.map((span) => original.slice(...span)).join("\n");
    if (holdsPlaceholder(key)) continue;
    let hash = hashOf(key);
    while ((owners.get(hash) ?? key) !== key) hash = hashOf(hash + key);
    owners.set(hash, key);
    for (const [index, [from, to]] of spans.entries()) {
      if (to <= end || from >= last) continue;
      const placeholder = `[hidden-key:${hash}${spans.length > 1 ? `.${index + 1}` : ""}]`;
      parts.set(placeholder, original.slice(from, to));
      text += original.slice(end, from) + placeholder;
      end = to;
    }
  }
  return { text: text + original.slice(end, last), parts, known };
}

export const holdsPlaceholder = (text: string) => text.includes("[hidden-key");

/** The model's version of a hidden text, with the keys back in. Throws the remedy. */
export async function restoreKeys({ text, parts, known }: Hidden, edited: string): Promise<string> {
  const hashes = new Set(parts.keys().map(hashIn));
  const straysIn = (version: string) => {
    const rest = version.replace(PLACEHOLDER, (found) => (parts.has(found) ? " " : found));
    const loose = hashes.size ? rest.match(HASH)?.filter((hash) => hashes.has(hash)) : [];
    return [...(rest.match(LIKE_PLACEHOLDER) ?? []), ...(loose ?? [])];
  };
  const held = new Set(straysIn(text));
  const stray = straysIn(edited).find((found) => !held.has(found));
  if (stray) {
    throw new Error(
      `${stray} stands for no key of this file. Copy this file's placeholders exactly. A key from another file cannot be written here: leave that to the developer.`,
    );
  }
  if (!parts.size) return edited;

  const restored = edited.replace(PLACEHOLDER, (found) => parts.get(found) ?? found);
  // A key that is no longer known for one is damaged, or would be sent with the next request.
  const [written, found] = [placesIn(edited), placesIn((await hiddenIn(restored, known)).text)];
  const lost = parts.keys().find((part) => countIn(written, part) > countIn(found, part));
  if (lost) {
    throw new Error(
      `That breaks up the key at ${lost}. Keep all its placeholders in order, with its name and the text that touches them, or remove the whole key.`,
    );
  }
  return restored;
}

/** What the developer should know about the keys in the model's version of a hidden text. */
export function keyWarnings({ text, parts }: Hidden, edited: string): string[] {
  const [before, after] = [placesIn(text), placesIn(edited)];
  const isRemoved = parts.keys().some((part) => before.has(part) && !after.has(part));
  const isCopied = parts.keys().some((part) => countIn(after, part) > countIn(before, part));
  return [
    ...(isRemoved ? ["It removes a key that was hidden from the model."] : []),
    ...(isCopied ? ["It writes a key that was hidden from the model in a new place. See that it belongs there."] : []),
  ];
}

const countIn = (places: Map<string, string[]>, placeholder: string) => places.get(placeholder)?.length ?? 0;
const placesIn = (text: string) => Map.groupBy(text.match(PLACEHOLDER) ?? [], (found) => found);
const hashOf = (key: string) => createHmac("sha256", secret).update(key).digest("hex").slice(0, 12);
const hashIn = (placeholder: string) => placeholder.slice("[hidden-key:".length).slice(0, 12);
