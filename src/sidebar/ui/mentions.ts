/** Words that `@` typed, and where they stand. The same words, typed by the developer, are not a mention. */
export interface Mention {
  at: number;
  words: string;
}

/** The mentions after one edit, which ended at `caret`. One that the edit touched is the developer's text from now on. */
export function afterEdit(mentions: Mention[], before: string, after: string, caret: number): Mention[] {
  const shortest = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (tail < Math.min(shortest, after.length - caret) && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  while (start < shortest - tail && before[start] === after[start]) start++;
  return standingIn(before, mentions).flatMap(({ at, words }) => {
    if (at + words.length <= start) return { at, words };
    return at >= before.length - tail ? { at: at + after.length - before.length, words } : [];
  });
}

/**
 * A file that a request names is sent, so the words that `@` typed for a chip go when the chip is removed. They stay if
 * one of the `others` goes by the same words.
 */
export function withoutChip(text: string, mentions: Mention[], chip: string, others: string[]) {
  const isOwn = ({ words }: Mention) => standsFor(words, chip) && !others.some((other) => standsFor(words, other));
  let rest = { text, mentions: standingIn(text, mentions) };
  for (let own = rest.mentions.find(isOwn); own; own = rest.mentions.find(isOwn)) {
    const shorter = rest.text.slice(0, own.at) + rest.text.slice(own.at + own.words.length).replace(/^ /, "");
    const kept = rest.mentions.filter((mention) => mention !== own);
    rest = { text: shorter, mentions: afterEdit(kept, rest.text, shorter, own.at) };
  }
  return rest;
}

const standingIn = (text: string, mentions: Mention[]) =>
  mentions.filter(({ at, words }) => text.startsWith(words, at));

/** `@` types a file's path, a folder's with its slash, or a symbol's name. The second chip of a name has a number. */
const standsFor = (words: string, chip: string) =>
  [chip, chip.replace(/ \(\d+\)$/, "")].some((name) => [name, `${name}/`, name.split(" in ", 1)[0]].includes(words));
