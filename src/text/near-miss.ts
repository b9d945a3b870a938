import type { Lines } from "./lines.ts";
import { codePointOf } from "./printable.ts";

const LOOKALIKES: [RegExp, string][] = [
  [/[‘’‚′]/g, "'"],
  [/[“”„″]/g, '"'],
  [/[\u00a0\u2000-\u200a\u202f\u3000]/g, " "],
  [/[\u2010-\u2015\u2212]/g, "-"],
];

/** Keeps every offset, so a place in the result is a place in the text. */
const folded = (text: string) => LOOKALIKES.reduce((rest, [pattern, plain]) => rest.replace(pattern, plain), text);

/** For a text that is not in the file: the nearest lines that are, and the first difference. It only ever advises. */
export function adviceFor(file: Lines, sought: string): string {
  const wanted = sought.trimEnd().split("\n", 30);
  const text = folded(file.text);
  for (const [index, line] of [wanted.join("\n"), ...wanted].entries()) {
    const clue = folded(line).trim();
    const at = clue ? text.indexOf(clue) : -1;
    if (at < 0 || (index > 0 && text.includes(clue, at + 1))) continue;
    const first = Math.max(0, file.lineAt(at) - Math.max(0, index - 1));
    const actual = file.span(first, first + wanted.length);
    if (actual.length > 2000) continue;
    const lookalike = differenceOf(line.trim(), file.text.slice(at, at + clue.length));
    return `${lookalike}Copy it exactly, with its spaces. From line ${first + 1} the file has:\n${actual}\n`;
  }
  return "Copy it exactly from the file's current text, with its spaces and without line numbers.";
}

function differenceOf(written: string, actual: string): string {
  const at = written.split("").findIndex((character, index) => character !== actual[index]);
  const named = (text: string) => `"${text.charAt(at)}" (${codePointOf(text.charAt(at))})`;
  return at < 0 ? "" : `You wrote ${named(written)} where the file has ${named(actual)}. `;
}
