import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Span } from "./forms.ts";

/** As much of secretlint's interface as its scanners use. Its own engine keeps a profile of every run, for ever. */
interface Scanner {
  meta: { id: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

/**
 * A comment that quiets a linter is no consent to send the key. The rules for addresses and private keys miss many and
 * take code for others, so `forms.ts` has our own.
 */
const UNUSED = /-(?:filter-comments|basicauth|database-connection-string|privatekey)$/;
const scanners = (rules as unknown as Scanner[]).filter(({ meta }) => !UNUSED.test(meta.id));

/** The tokens that secretlint's recommended rules know. */
export function secretlintKeys(content: string): Span[] {
  const keys: Span[] = [];
  const context = {
    createTranslator: () => (_id: string, facts: object) => Object.values(facts)[0],
    report({ message: key, range }: { message: string; range: Span }) {
      // Some ranges start at the key's name, and have the key's length.
      const at = content.indexOf(key, range[0]);
      if (at >= 0) keys.push([at, at + key.length]);
    },
  };
  for (const scanner of scanners) scanner.create(context, {}).file({ content });
  return keys;
}
