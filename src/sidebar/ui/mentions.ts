/**
 * A text without the words that `@` typed for this chip: a file's path, a folder's with its slash, or a symbol's name.
 * A file that a request names is sent, so those words go when the chip is removed.
 */
export function withoutMention(text: string, chip: string): string {
  const padded = ` ${text} `;
  for (const words of [chip, `${chip}/`, chip.split(" in ", 1)[0] ?? chip]) {
    for (let at = padded.indexOf(words); at > 0; at = padded.indexOf(words, at + 1)) {
      const after = padded.slice(at + words.length);
      if (/\s/.test(padded.charAt(at - 1)) && /^[.,:;!?]?\s/.test(after))
        return text.slice(0, at - 1) + text.slice(at - 1 + words.length).replace(/^ /, "");
    }
  }
  return text;
}
