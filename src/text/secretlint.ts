import { setImmediate } from "node:timers/promises";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export type Span = [from: number, to: number];

/** As much of secretlint's interface as its scanners use. Its own engine keeps a profile of every run, for ever. */
interface Scanner {
  meta: { id: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

/** A comment that quiets a linter is no consent to send the key. */
const scanners = (rules as unknown as Scanner[]).filter(({ meta }) => !meta.id.endsWith("filter-comments"));

const WINDOW = 256 * 1024;
/** Longer than any key. */
const MARGIN = 24 * 1024;

/** Secretlint passes over a private key that is encrypted, commented out or joined from strings. */
const PRIVATE_KEY = /(?<=PRIVATE KEY(?: BLOCK)?-----)(?:(?!-----).){40,20000}(?=-----+END)/gs;
const BASE64 = /(?<!\\)[A-Za-z0-9+/=]{4,}/g;
const PASSWORD = /^([\w:+]+\/\/[^:/]*:)([^@]+)@/;

/** The keys in a text, in order, each as its parts. No part holds a line break. */
export async function keysIn(text: string): Promise<Span[][]> {
  const keys: Span[][] = [];
  let end = 0;
  for (let start = 0; start < text.length; start += WINDOW) {
    // The editor's other extensions share this thread.
    if (start) await setImmediate();
    const offset = Math.max(0, start - MARGIN);
    const found = scan(text.slice(offset, start + WINDOW + MARGIN));
    for (const key of found.sort((one, other) => (one[0]?.[0] ?? 0) - (other[0]?.[0] ?? 0))) {
      const parts = key.map(([from, to]): Span => [offset + from, offset + to]);
      const from = parts[0]?.[0] ?? -1;
      if (from < Math.max(start, end) || from >= start + WINDOW) continue;
      keys.push(parts);
      end = parts.at(-1)?.[1] ?? end;
    }
  }
  return keys;
}

function scan(content: string): Span[][] {
  const keys: Span[][] = [];
  const base64In = (body: string, at: number) =>
    [...body.matchAll(BASE64)].map(({ 0: run, index }): Span => [at + index, at + index + run.length]);
  const context = {
    createTranslator: () => (_id: string, facts: object) => Object.values(facts)[0],
    report({ message: key, range }: { message: string; range: Span }) {
      // Some ranges start at the key's name, and have the key's length.
      const at = content.indexOf(key, range[0]);
      const body = key.startsWith("-----") && /(?<=-----)[^-]+(?=-----END)/.exec(key);
      // An address is reported with whatever follows it, up to the next space.
      const [, lead = "", secret = key] = PASSWORD.exec(key) ?? [];
      if (body) keys.push(base64In(body[0], at + body.index));
      else if (at >= 0) keys.push([[at + lead.length, at + lead.length + secret.length]]);
    },
  };
  for (const scanner of scanners) scanner.create(context, {}).file({ content });
  for (const { 0: body, index } of content.includes("PRIVATE KEY") ? content.matchAll(PRIVATE_KEY) : []) {
    const parts = base64In(body, index);
    const encoded = parts.reduce((sum, [from, to]) => sum + (to - from >= 40 ? to - from : 0), 0);
    if (encoded > body.length / 3) keys.push(parts);
  }
  return keys;
}
