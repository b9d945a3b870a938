import { limits } from "../limits.ts";
import { type Check, readChecks } from "./checks/checks.ts";
import { headlineOf } from "./fields/headline.ts";
import { canonicalName, FILE_FIELDS, REQUIRED_FIELDS } from "./fields/labels.ts";
import { partsNamed, readSections, replyLines, type Section } from "./fields/sections.ts";
import { readEntries, type WrittenEntry } from "./files/entries.ts";
import type { Line } from "./markdown/lines.ts";
import { itemsOf, type Part, partsOf, textOf } from "./markdown/parts.ts";
import { splitOutside } from "./markdown/spans.ts";

const CHECK_MODES = ["DEVELOPER_RUN", "AGENT_RUN", "CI", "MANUAL", "MIXED"] as const;
type CheckMode = (typeof CHECK_MODES)[number];

/** "<one sentence>" or "<short-name>" as a whole value or item, but not "<div>". */
const BLANK = /^(?:- )?<[^<>\n -]{1,40}[ -][^<>\n=]{1,160}>$/m;

interface Field {
  name: string;
  value: string;
  line: number;
}

/** A contract as it is written. Lines are 0-based. */
export interface ContractText {
  fields: Field[];
  entries: WrittenEntry[];
  checks: Check[];
  checkMode: CheckMode;
  criteria: string[];
  problems: { line: number; message: string }[];
  /** What stands before the first field. */
  prose?: string;
}

/** Reads whatever is there and lists what is wrong with it, so that a faulty contract can still be shown. */
export function parseContract(text: string): ContractText {
  const lines = replyLines(text);
  const all = readSections(lines).filter(({ name }) => name !== "Next action");
  const { sections, second } = firstContract(withoutForeword(all));
  const mode = sections.find(({ name }) => name === "Check mode");
  const checkMode = checkModeOf(textOf(mode?.parts ?? []));
  const contract: ContractText = {
    fields: sections.map(({ name, parts, line }) => ({ name, value: textOf(parts), line })),
    entries: entriesOf(sections),
    checks: readChecks(partsNamed(sections, "Checks")),
    checkMode: checkMode ?? "DEVELOPER_RUN",
    criteria: criteriaOf(partsNamed(sections, "Acceptance criteria")),
    problems: [],
    prose: proseBefore(lines, sections[0]?.line ?? 0),
  };
  const report = (line: number, message: string) => contract.problems.push({ line, message });

  const top = sections[0]?.line ?? 0;
  // TCAF's fields are asked only of a contract that has set out to be one of TCAF's.
  const isTcaf = fieldOf(contract, "Task ID") !== undefined || fieldOf(contract, "Type") !== undefined;
  for (const name of isTcaf ? REQUIRED_FIELDS : ["Goal", "Modify"]) {
    if (fieldOf(contract, name) || (name === "Modify" && contract.entries.length)) continue;
    if (name === "Stop" && fieldOf(contract, "Stop conditions")) continue;
    const empty = sections.find((section) => section.name === name);
    report(empty?.line ?? top, empty ? `"${name}" is empty.` : `"${name}" is missing.`);
  }
  for (const { name, value, line } of contract.fields) {
    if (BLANK.test(value)) report(line, `"${name}" still holds the form's placeholder.`);
  }
  if (mode?.parts.length && !checkMode) {
    report(mode.line, `"Check mode" is none of ${CHECK_MODES.join(", ")}, so DEVELOPER_RUN applies.`);
  }
  for (const { text, line } of contract.entries.filter((entry) => !entry.path).slice(0, limits.filesPerContract)) {
    report(line, `"${text.slice(0, 120)}" is not the path of one file, so it authorizes nothing. Name each file.`);
  }
  const excess = contract.entries[limits.filesPerContract];
  if (excess) report(excess.line, `A contract can name at most ${limits.filesPerContract} files. Split the task.`);
  if (second) report(second.line, "A second contract starts here and is not read. Keep only the one that you want.");
  return contract;
}

/** A field's value. One that is given several times has all its values, a line each. */
export function fieldOf(contract: Pick<ContractText, "fields">, name: string): string | undefined {
  const wanted = canonicalName(name) ?? name;
  const values = contract.fields.filter((field) => field.name === wanted).map((field) => field.value);
  return values.length ? values.filter(Boolean).join("\n") : undefined;
}

function proseBefore(lines: Line[], first: number): string {
  return textOf(partsOf(lines.filter((line) => line.line < first && !headlineOf(line))));
}

/** A model's analysis may list "Files to modify" before the contract settles on fewer. */
function withoutForeword(sections: Section[]): Section[] {
  const start = sections.findIndex(({ name }) => name === "Task ID");
  if (start < 0 || !sections.slice(start).some(({ name }) => name === "Modify")) return sections;
  return sections.filter(({ name }, at) => at >= start || ![...FILE_FIELDS, "Checks"].includes(name));
}

/** Two contracts in one text are never merged: that would authorize the files of both. */
function firstContract(sections: Section[]): { sections: Section[]; second?: Section } {
  const lastList = sections.findLastIndex(({ name }) => FILE_FIELDS.includes(name));
  const seen = new Set<string>();
  let start = 0;
  let filled = false;
  for (const [at, section] of sections.entries()) {
    const restarts = ["Task ID", "Goal"].includes(section.name) && seen.has(section.name);
    if (restarts && at < lastList && FILE_FIELDS.some((name) => seen.has(name))) {
      if (filled) return { sections: sections.slice(start, at), second: section };
      // The blank form, repeated before the answer.
      start = at;
      seen.clear();
    }
    seen.add(section.name);
    filled ||= FILE_FIELDS.includes(section.name) && section.parts.length > 0;
  }
  return { sections: sections.slice(start) };
}

function entriesOf(sections: Section[]): WrittenEntry[] {
  const entries = new Map<string, WrittenEntry>();
  for (const { name, parts } of sections) {
    if (!FILE_FIELDS.includes(name)) continue;
    for (const entry of readEntries(parts)) {
      if (entry.path && name !== "Modify") entry.note = [name.toLowerCase(), entry.note].filter(Boolean).join(": ");
      const key = entry.path ?? `\n${entry.text}`;
      if (!entries.has(key)) entries.set(key, entry);
    }
  }
  return [...entries.values()];
}

export function checkModeOf(value: string): CheckMode | undefined {
  const words = value
    .slice(0, 80)
    .toUpperCase()
    .replace(/[^A-Z]+/g, "_");
  return CHECK_MODES.find((mode) => new RegExp(`^_?${mode}(?:_|$)`).test(words));
}

function criteriaOf(parts: Part[]): string[] {
  const items = itemsOf(parts);
  const listed = parts.some((part) => part.depth > 0);
  const criteria = listed ? items : items.flatMap((item) => splitOutside(item, /[;；]/g).map((piece) => piece.text));
  return /^(?:none|n\/a|-)\.?$/i.test(criteria.join()) ? [] : criteria;
}
