import type { FileChange } from "../contract/contract.ts";
import { type NamedCheck, namedChecks, type Revision, tickedFiles } from "../contract/revision.ts";
import { code } from "../text/quoting.ts";
import { COMMAND, MANUAL, readChecks } from "./checks/checks.ts";
import { canonicalName, DENYING_FIELDS, FILE_FIELDS, readLabel, TERM_FIELDS } from "./fields/labels.ts";
import { continuesField, PROSE_LANGUAGE } from "./fields/sections.ts";
import { ACTION_NOTE, readEntries, SPECIAL_NOTE } from "./files/entries.ts";
import { EXACT } from "./files/paths.ts";
import { LINE_BREAK, linesOf, withoutBullet } from "./markdown/lines.ts";
import { partsOf } from "./markdown/parts.ts";
import { withoutBold } from "./markdown/spans.ts";

type Field = Revision["fields"][number];

const ORDER =
  "Task ID|Type|Title|Goal|Findings|Inspect|Modify|Allowed|Forbidden|Acceptance criteria|Check mode|Checks|Stop".split(
    "|",
  );

/** Printing reads each item back, and an open tab asks at every change of the task. */
const printed = new WeakMap<Revision, string>();

/** The text that a revision was read from, or else its plain form. */
export function contractText(revision: Revision): string {
  const text = revision.text ?? printed.get(revision) ?? printContract(revision);
  printed.set(revision, text);
  return text;
}

/** TCAF's plain form, which reads back with the same files and commands. */
export const printContract = (revision: Revision, omitted: string[] = []) =>
  printedFields(revision)
    .filter(({ name }) => !omitted.includes(name))
    .map((field, at, all) => printField(field, all[at - 1]))
    .join("");

/** Everything that a revision says, under TCAF's names and in TCAF's order. */
export function printedFields(revision: Revision): Field[] {
  const { contract, unresolved, fields } = revision;
  const files = [...tickedFiles(revision).map(fileItem), ...unresolved.map(({ text }) => oneLine(text))];
  const rank = ({ name }: Field) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);
  const own = [
    ...Object.entries(TERM_FIELDS).map(([name, key]) => ({ name, value: contract[key] ?? "" })),
    { name: "Modify", value: listOf(files) || "none" },
    { name: "Acceptance criteria", value: listOf((contract.criteria ?? []).map(oneLine)) },
    { name: "Checks", value: listOf(namedChecks(contract).map(checkItem)) || "none" },
  ];
  return [...own.filter(({ value }) => value), ...fields].sort((one, other) => rank(one) - rank(other));
}

/** The plainest item that reads back as exactly this file. */
function fileItem({ path, action, change, from, command }: FileChange): string {
  if (LINE_BREAK.test(path)) throw new Error("A contract can't name a file with a line break in its name. Rename it.");
  const special = from ? `move from ${code(from)}` : command && `generate with ${code(command)}`;
  const verb = special || (action !== "edit" || ACTION_NOTE.test(change) || SPECIAL_NOTE.test(change) ? action : "");
  const note = [verb, oneLine(change)].filter(Boolean).join(": ");
  const forms = [code(path), `${code(path)} ${EXACT}`];
  const readsBack = (item: string) => {
    const entries = readEntries(partsOfItem(item));
    return entries.length === 1 && entries[0]?.path === path;
  };
  return [...(note ? forms.map((form) => `${form} — ${note}`) : []), ...forms].find(readsBack) ?? code(path);
}

/** The plainest item that reads back as exactly this check. */
function checkItem({ text, command }: NamedCheck): string {
  if (command && LINE_BREAK.test(command))
    throw new Error("A check's command must be one line. Join its lines with &&.");
  const label = withoutBold(oneLine(text)) || "Check";
  const readsBack = (item: string) => {
    const checks = readChecks(partsOfItem(item));
    return checks.length === 1 && checks[0]?.command === (command || undefined);
  };
  if (!command) return readsBack(label) ? label : label + MANUAL;
  const plain = text === command || !text.trim() ? code(command) : label;
  const stated = (name: string) => `${name.trim() || "Check"}${COMMAND}${code(command)})`;
  return [plain, stated(label), stated(label.replace(/[`"()[\]{}]/g, ""))].find(readsBack) ?? stated("Check");
}

function printField({ name, value }: Field, previous?: Field): string {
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
  // Only as a heading does such a field stand apart from the one before.
  const absorbed =
    (previous?.value === "" && FILE_FIELDS.includes(name) && DENYING_FIELDS.includes(previous.name)) ||
    continuesField(previous?.name ?? "", { name, known: !!canonicalName(name), rest: first });
  return `${absorbed ? "## " : ""}${name}:${inline && first ? ` ${first}` : ""}\n${lines.join("")}`;
}

function partsOfItem(item: string) {
  const lines = linesOf(`- ${item}`);
  return lines.length === 1 ? partsOf(lines) : [];
}

const listOf = (items: string[]) => items.map((item) => `- ${item}`).join("\n");

function oneLine(text: string): string {
  const lines = text.split(LINE_BREAK).map((line) => line.trim());
  return lines.filter(Boolean).join(" ");
}
