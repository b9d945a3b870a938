import { namedChecks, type Revision, tickedFiles } from "../contract/revision.ts";
import { FORMAT_FIELD, TERM_FIELDS } from "./fields/labels.ts";
import { type Field, listOf, printField } from "./printing/field.ts";
import { checkItem, fileItem, formatOf, oneLine, withDeletion } from "./printing/items.ts";
import { losslessField } from "./printing/lossless.ts";

const ORDER =
  "Task ID|Type|Title|Goal|Findings|Inspect|Modify|Allowed|Forbidden|Acceptance criteria|Check mode|Format command|Checks|Stop".split(
    "|",
  );

/** Printing is slow, since it reads each item back, and an open tab asks for the text whenever the task changes. */
const printed = new WeakMap<Revision, string>();

/** The text for the developer to edit. Reading it gives the same contract, so only what they edit changes. */
export function contractText(revision: Revision): string {
  const text = revision.text ?? printed.get(revision) ?? printLosslessly(revision);
  printed.set(revision, text);
  return text;
}

const printLosslessly = (revision: Revision) =>
  printedFields(revision)
    .map((field, at, all) => losslessField(revision, field, all[at - 1]))
    .join("");

/** TCAF's plain form, for a model. It reads back with the same files and commands, but puts each item on one line. */
export const printContract = (revision: Revision, omitted: string[] = []) =>
  printedFields(revision)
    .filter(({ name }) => !omitted.includes(name))
    .map((field, at, all) => printField(field, all[at - 1]))
    .join("");

/** Everything that a revision says, under TCAF's names and in TCAF's order. */
export function printedFields(revision: Revision): Field[] {
  const { contract, unresolved, fields } = revision;
  const ticked = tickedFiles(revision).flatMap(withDeletion);
  const files = [...ticked.map(fileItem), ...unresolved.map(({ text }) => oneLine(text))];
  const rank = ({ name }: Field) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);
  const own = [
    ...Object.entries(TERM_FIELDS).map(([name, key]) => ({ name, value: contract[key] ?? "" })),
    { name: "Modify", value: listOf(files) || "none" },
    { name: "Acceptance criteria", value: listOf((contract.criteria ?? []).map(oneLine)) },
    { name: FORMAT_FIELD, value: listOf(formatOf(contract).map(checkItem)) },
    { name: "Checks", value: listOf(namedChecks(contract).map(checkItem)) || "none" },
  ];
  return [...own.filter(({ value }) => value), ...fields].sort((one, other) => rank(one) - rank(other));
}
