import { isWellKnownFile } from "../files/paths.ts";
import { indentOf, type Line, linesOf, proseLine, readLines } from "../markdown/lines.ts";
import { type Part, partsOf } from "../markdown/parts.ts";
import { headlineOf } from "./headline.ts";
import { DENYING_FIELDS, FILE_FIELDS, type Label, labelOf, readLabel } from "./labels.ts";

export interface Section {
  name: string;
  line: number;
  parts: Part[];
}

interface Draft extends Label {
  opener: Line;
  lines: Line[];
}

/** Sorts the lines of a reply under their labels. */
export function readSections(lines: Line[]): Section[] {
  const drafts: Draft[] = [];
  const seen = new Set<string>();
  let current: Draft | undefined;
  for (const line of lines.flatMap(spreadFieldTable)) {
    const label = labelOf(line);
    if (label && (label.known || !headlineOf(line)) && opensField(label, line, current, seen)) {
      const value = YAML_BLOCK.test(label.rest) ? "" : label.rest.replace(STRAY_FENCE, "");
      current = { ...label, opener: line, lines: value ? [valueLine(value, line.line, line.indent)] : [] };
      // Before the first field, "Priority: high" is a field and "Here is my plan: …" is prose.
      if (label.known || seen.size || (label.rest && !SENTENCE.test(label.name))) drafts.push(current);
      if (label.known) seen.add(label.name);
    } else if (current && endsField(line, current)) current = undefined;
    else current?.lines.push(line);
  }
  if (current) dropClosingWords(current);
  return drafts
    .map(({ name, known, opener, lines }) => ({ name, known, line: opener.line, parts: partsOf(lines) }))
    .filter((section) => section.known || section.parts.length);
}

/** The lines of a reply, with the fences that merely wrap it opened. Samples and commands stay fenced. */
export const replyLines = (text: string) => unwrap(linesOf(text), 2);

export function partsNamed(sections: Section[], name: string): Part[] {
  return sections.filter((section) => section.name === name).flatMap((section) => section.parts);
}

export const PROSE_LANGUAGE = /^(?:|te?xt|plain(?:text)?|md|markdown|ya?ml|tcaf|contract)$/;
const SENTENCE = / .* |^(?:here|my|i|we|the|this|sure|ok(?:ay)?)\b/i;
const STRAY_FENCE = /^`{3,9} ?(?=[^`]+$)/;
const YAML_BLOCK = /^[|>]-?$/;

function unwrap(lines: Line[], depth: number): Line[] {
  if (!depth || !lines.some((line) => line.kind === "fence")) return lines;
  const hasModify = lines.some((line) => labelOf(line)?.name === "Modify");
  return lines.flatMap((line, at): Line[] => {
    if (line.kind !== "fence" || !PROSE_LANGUAGE.test(line.language)) return [line];
    const inner = readLines(line.body, line.line + 1);
    const known = inner.map(labelOf).flatMap((label) => (label?.known ? [label.name] : []));
    if (hasModify && known.some((name) => FILE_FIELDS.includes(name))) return [line];
    const before = lines[at - 1];
    const owner = before && before.kind !== "heading" ? labelOf(before) : undefined;
    const isValue = owner?.known && !owner.rest;
    // A fence inside a fence closes the outer one early, whose own end then opens a stray one.
    const stray = !line.closed && !line.language;
    const wraps = known.length > (isValue ? 1 : 0) || (inner[0] && headlineOf(inner[0])) || (stray && !isValue);
    const edge: Line = { kind: "rule", text: "", line: line.line, indent: 0, afterBlank: true };
    return wraps ? [edge, ...unwrap(inner, depth - 1), edge] : [line];
  });
}

/** Whether a label starts a field, or belongs to the value of the current one. */
function opensField(label: Label, line: Line, current: Draft | undefined, seen: Set<string>): boolean {
  if (!current) return label.known || line.kind !== "item";
  const { name, opener, lines } = current;
  const underHeading = opener.kind === "heading" && !(line.kind === "heading" && line.level <= opener.level);
  const awaitsValue = !lines.length && line.kind !== "heading";
  // "Modify: x" inside Forbidden says what is forbidden.
  const grants = FILE_FIELDS.includes(label.name);
  if (grants && DENYING_FIELDS.includes(name) && (underHeading || awaitsValue) && seen.has("Modify")) return false;

  const deeper = line.indent > opener.indent + 1;
  const mayHoldFields = label.known && !seen.has(label.name) && (!current.known || name === "Next action");
  if (line.kind === "item") return (opener.kind === "item" && !deeper && !continuesField(name, label)) || mayHoldFields;
  if (line.kind === "heading") return label.known || !underHeading || !current.known;
  if (deeper) return mayHoldFields || (label.known && !!current.rest && lines.at(-1)?.kind === "text");
  return !continuesField(name, label);
}

/** "Makefile: a new target" under Modify, and "Lint: `npm run lint`" under Checks, only look like fields. */
export function continuesField(field: string, { name, known, rest }: Label): boolean {
  if (FILE_FIELDS.includes(field)) return isWellKnownFile(name) || /^existing(?: files?)?$/i.test(name);
  return field === "Checks" && !known && (rest.startsWith("`") || /^manual/i.test(name));
}

function endsField(line: Line, { name, opener, lines }: Draft): boolean {
  if (line.kind === "rule") return lines.length > 0;
  if (line.kind === "heading") return !(opener.kind === "heading" && line.level > opener.level);
  if (line.kind !== "text" || line.indent > opener.indent + 1) return false;
  return name === "Next action" ? line.afterBlank : CLOSING_LINE.test(line.text);
}

const CLOSING_LINE =
  /^\W{0,3}(?:no (?:task )?contract (?:was )?generated|stop before generating|task contract\W{1,5}amendment|developer task view\W*$|AI execution constraints\W*$)/i;

/** "Let me know if…" after the last field is no part of it. */
function dropClosingWords({ opener, lines }: Draft): void {
  const end = lines.findIndex(
    (line, at) => at > 0 && line.kind === "text" && line.afterBlank && line.indent <= opener.indent,
  );
  if (end > 0) lines.length = end;
}

function valueLine(text: string, line: number, indent: number): Line {
  const place = { line, indent, afterBlank: false };
  // A lone dash is a value, and means none.
  return text.length > 1 ? proseLine(text, place) : { kind: "text", text, ...place };
}

/** A table with a row for each field reads as the plain form. */
function spreadFieldTable(line: Line): Line[] {
  if (line.kind !== "table") return [line];
  const rows = line.rows.map((row) => ({ ...row, label: readLabel(row.cells[0] ?? "", true) }));
  if (rows.filter(({ label }) => label?.known && !FILE_FIELDS.includes(label.name)).length < 2) return [line];
  return rows.flatMap(({ label, cells, line: at }, index) => {
    if (!label || (index === 0 && !label.known)) return [];
    const values = (cells[1] ?? "").split(/<br ?\/?>/i).filter((value) => value.trim());
    return [
      valueLine(`${label.name}:`, at, line.indent),
      ...values.map((value) => valueLine(value.trim(), at, line.indent + 2 + indentOf(value))),
    ];
  });
}
