/** The start of a text whose keys are not hidden yet. A word that the cut would split is left out, as it may be a key. */
export function wholeWords(text: string, most: number): string {
  if (text.length <= most) return text;
  let end = most;
  // Chinese and some other scripts have no spaces, and no key is written in them.
  while (end > 0 && /[^\s\p{Lo}]{2}/u.test(text.slice(end - 1, end + 1))) end--;
  return `${text.slice(0, end).toWellFormed()}…`;
}
