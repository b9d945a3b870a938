import type { FileChange } from "../../contract/contract.ts";
import { type NamedCheck, namedChecks, type Outline, type Revision, tickedFiles } from "../../contract/revision.ts";
import { EXACT_COMMAND, EXACT_MANUAL } from "../checks/checks.ts";
import { FORMAT_FIELD, TERM_FIELDS } from "../fields/labels.ts";
import { exactBlock } from "../markdown/exact.ts";
import { readOutline } from "../outline.ts";
import { type Field, listOf, printField } from "./field.ts";
import { checkItem, fileItem, formatOf, oneLine, withDeletion } from "./items.ts";

// Each text is printed in its plain form and read back. If that changed it, it goes in an `exact` block instead.

/** Prints one of the revision's fields so that reading it gives the same value. */
export function losslessField(revision: Revision, field: Field, previous?: Field): string {
  const { name, value } = field;
  const items = itemsUnder(name, revision);
  if (items.length) return `${name}:\n${listOf(items)}\n`;
  const plain = printField(field, previous);
  const term = TERM_FIELDS[name];
  return !term || readAlone(plain)?.terms[term] === value ? plain : `${name}:\n${exactBlock(value)}\n`;
}

function itemsUnder(name: string, revision: Revision): string[] {
  const { contract, unresolved } = revision;
  if (name === "Checks") return namedChecks(contract).map(losslessCheck);
  if (name === FORMAT_FIELD) return formatOf(contract).map(losslessCheck);
  if (name === "Acceptance criteria") return (contract.criteria ?? []).map(losslessCriterion);
  if (name !== "Modify") return [];
  const files = tickedFiles(revision).flatMap(withDeletion);
  return [...files.map(losslessFile), ...unresolved.map(({ text }) => oneLine(text))];
}

function losslessFile(file: FileChange): string {
  const plain = fileItem(file);
  if (!file.change) return plain;
  const [read] = readAlone(`Modify:\n- ${plain}\n`)?.entries ?? [];
  const isSame = read?.change === file.change && read.action === file.action;
  return isSame ? plain : `${fileItem({ ...file, change: "" })}\n${exactBlock(file.change)}`;
}

function losslessCheck(check: NamedCheck): string {
  const { text, command } = check;
  const plain = checkItem(check);
  // A block has no place for a command's label. Only a written contract gives labels, and its checks read back.
  if (command !== undefined && command !== text) return plain;
  const [read] = namedChecks(readAlone(`Checks:\n- ${plain}\n`)?.terms);
  const isSame = read?.text === text && read.command === command;
  return isSame ? plain : `${command === undefined ? EXACT_MANUAL : EXACT_COMMAND}\n${exactBlock(text)}`;
}

function losslessCriterion(text: string): string {
  const [read] = readAlone(`Acceptance criteria:\n- ${text}\n`)?.terms.criteria ?? [];
  return read === text ? text : `\n${exactBlock(text)}`;
}

/** Reads one printed field. Undefined if it would affect the fields around it, as an unclosed code block does. */
function readAlone(field: string): Outline | undefined {
  // The reader drops everything before such a tag, as a model's reasoning.
  if (field.includes("</think")) return undefined;
  const outline = readOutline(`${field}Stop: here\n`);
  return outline.fields.at(-1)?.value === "here" ? outline : undefined;
}
