import { createHash } from "node:crypto";
import { keysIn } from "./secretlint.ts";

/** A text with a placeholder for each key, or for each line of one. */
export interface Hidden {
  text: string;
  /** What each placeholder stands for. */
  parts: Map<string, string>;
}

const PLACEHOLDER = /\[hidden-key:[0-9a-f]{12}(?:\.\d+)?\]/g;
const LIKE_PLACEHOLDER = /\[hidden-key[\w:.]{0,20}\]?|hidden.?key\W{1,2}[0-9a-f]{6,12}/gi;
const HASH = /(?<![0-9a-f])[0-9a-f]{12}(?![0-9a-f])/g;

/** For any text on its way to the model. Give it whole: a key that is cut is no longer known for one. */
export async function hideKeys(text: string): Promise<string> {
  return (await hiddenIn(text)).text;
}

export async function hiddenIn(original: string): Promise<Hidden> {
  const keys = await keysIn(original);
  const parts = new Map<string, string>();
  // A placeholder that the text already holds must not come to stand for a key.
  const owners = new Map(keys.length ? original.match(PLACEHOLDER)?.map((held) => [hashIn(held), ""]) : []);
  let text = "";
  let end = 0;
  for (const spans of keys) {
    const key = spans.map((span) => original.slice(...span)).join("\n");
    if (key.includes("[hidden-key:")) continue;
    let hash = hashOf(key);
    while ((owners.get(hash) ?? key) !== key) hash = hashOf(hash + key);
    owners.set(hash, key);
    for (const [index, [from, to]] of spans.entries()) {
      const placeholder = `[hidden-key:${hash}${spans.length > 1 ? `.${index + 1}` : ""}]`;
      parts.set(placeholder, original.slice(from, to));
      text += original.slice(end, from) + placeholder;
      end = to;
    }
  }
  return { text: text + original.slice(end), parts };
}

/** The model's version of a hidden text, with the keys back in. Throws the remedy. */
export async function restoreKeys({ text, parts }: Hidden, edited: string): Promise<string> {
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
  const [written, known] = [placesIn(edited), placesIn(await hideKeys(restored))];
  const lost = parts.keys().find((part) => (written.get(part)?.length ?? 0) > (known.get(part)?.length ?? 0));
  if (lost) {
    throw new Error(
      `That breaks up the key at ${lost}. Keep all its placeholders in order, with its name and the text that touches them, or remove the whole key.`,
    );
  }
  return restored;
}

export function dropsKey({ parts }: Hidden, edited: string): boolean {
  const written = placesIn(edited);
  return parts.keys().some((part) => !written.has(part));
}

const placesIn = (text: string) => Map.groupBy(text.match(PLACEHOLDER) ?? [], (found) => found);
const hashOf = (key: string) => createHash("sha256").update(key).digest("hex").slice(0, 12);
const hashIn = (placeholder: string) => placeholder.slice("[hidden-key:".length).slice(0, 12);
