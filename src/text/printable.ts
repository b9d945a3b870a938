/** Characters that can hide or reorder the text around them. */
export const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Cs}\u2028\u2029]/u;

export function printable(text: string): string {
  return text.replace(new RegExp(UNPRINTABLE, "gu"), (found) => `<${codePointOf(found)}>`);
}

export function codePointOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
