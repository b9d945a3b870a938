import type { Revision } from "../../contract/revision.ts";
import { canonicalName, DENYING_FIELDS, FILE_FIELDS, readLabel } from "../fields/labels.ts";
import { continuesField, PROSE_LANGUAGE } from "../fields/sections.ts";
import { LINE_BREAK, withoutBullet } from "../markdown/lines.ts";

export type Field = Revision["fields"][number];

/** Prints a field so that nothing in its value is read as another field. */
export function printField({ name, value }: Field, previous?: Field): string {
  const [first = "", ...rest] = value.split(LINE_BREAK);
  // Indented under an empty label, a line that looks like a field stays part of the value.
  const holdsField = rest.some((line) => readLabel(line)?.known);
  const isList = ![first, ""].includes(withoutBullet(first));
  const inline = !isList && !/^`{3,}[^`]*$/.test(first) && !holdsField;
  let fence = "";
  const lines = (inline ? rest : [first, ...rest]).map((line) => {
    const isItem = !fence && /^ *- /.test(line);
    if (fence) fence = line === fence ? "" : fence;
    else fence = /^`{3,}(?=[^`]*$)/.exec(line)?.[0] ?? "";
    // A plain fence around what looks like a field would be read as a wrapper of the contract.
    if (holdsField && fence && line.startsWith(fence) && PROSE_LANGUAGE.test(line.slice(fence.length).trim()))
      return `  ${fence}sample\n`;
    return isItem || !line ? `${line}\n` : `  ${line}\n`;
  });
  // The reader would take such a field for a part of the one before, unless it is a heading.
  const absorbed =
    (previous?.value === "" && FILE_FIELDS.includes(name) && DENYING_FIELDS.includes(previous.name)) ||
    continuesField(previous?.name ?? "", { name, known: !!canonicalName(name), rest: first });
  return `${absorbed ? "## " : ""}${name}:${inline && first ? ` ${first}` : ""}\n${lines.join("")}`;
}

export const listOf = (items: string[]) => items.map((item) => `- ${item}`).join("\n");
