import { limits } from "../limits.ts";
import { wholeWords } from "../text/cutting.ts";
import { headlineOf } from "./fields/headline.ts";
import { FILE_FIELDS, REQUIRED_FIELDS } from "./fields/labels.ts";
import { readSections, replyLines, type Section } from "./fields/sections.ts";
import { entryOf, keyOf, listedUnder, readEntries, type WrittenEntry } from "./files/entries.ts";
import { partsOf, textOf } from "./markdown/parts.ts";

type Field = Section & { value: string };
type Problem = { line: number; message: string };

/** A contract as it is written, with the 0-based line of everything in it. */
export interface ContractText {
  fields: Field[];
  entries: WrittenEntry[];
  problems: Problem[];
  /** What stands before the first field. */
  prose: string;
}

/** Reads whatever is there and lists what is wrong with it, so that a faulty contract can still be shown. */
export function parseContract(text: string): ContractText {
  const lines = replyLines(text);
  const all = readSections(lines).filter(({ name }) => name !== "Next action");
  const { sections, second } = firstContract(withoutForeword(all));
  const fields = sections.map((section) => ({ ...section, value: textOf(section.parts) }));
  const entries = entriesOf(sections);
  const prose = lines.filter((line) => line.line < (fields[0]?.line ?? 0) && !headlineOf(line));
  return { fields, entries, problems: problemsOf(fields, entries, second), prose: textOf(partsOf(prose)) };
}

/** A field's value. One that is given several times has all its values, a line each. */
export const valueIn = (fields: { name: string; value: string }[], name: string) =>
  fields.flatMap((field) => (field.name === name && field.value) || []).join("\n");

const CHECK_MODES = ["DEVELOPER_RUN", "AGENT_RUN", "CI", "MANUAL", "MIXED"];

export function checkModeOf(value = ""): string | undefined {
  const words = value.slice(0, 80).replace(/[^a-z]+/gi, "_");
  return CHECK_MODES.find((mode) => new RegExp(`^_?${mode}(?:_|$)`, "i").test(words));
}

/** "<one sentence>" or "<short-name>" as a whole value or item, but not "<div>". */
const BLANK = /^(?:- )?<[^<>\n -]{1,40}[ -][^<>\n=]{1,160}>$/m;

function problemsOf(fields: Field[], entries: WrittenEntry[], second?: Section): Problem[] {
  const problems: Problem[] = [];
  const report = (line: number, message: string) => problems.push({ line, message });
  const first = (name: string) => fields.find((field) => field.name === name);

  // Require all of TCAF's fields only if the contract has a Task ID or a Type, and so is meant as one of TCAF's.
  for (const name of first("Task ID") || first("Type") ? REQUIRED_FIELDS : ["Goal", "Modify"]) {
    if (valueIn(fields, name) || (name === "Modify" && entries.length)) continue;
    if (name === "Stop" && valueIn(fields, "Stop conditions")) continue;
    report((first(name) ?? fields[0])?.line ?? 0, `"${name}" is ${first(name) ? "empty" : "missing"}.`);
  }
  for (const { name, value, line } of fields) {
    if (BLANK.test(value)) report(line, `"${name}" still holds the form's placeholder.`);
  }
  const mode = first("Check mode");
  if (mode?.value && !checkModeOf(mode.value)) {
    report(mode.line, `"Check mode" is none of ${CHECK_MODES.join(", ")}, so DEVELOPER_RUN applies.`);
  }
  for (const { text, line } of entries.filter((entry) => !entry.path).slice(0, limits.filesPerContract)) {
    report(line, `"${wholeWords(text, 120)}" is not the path of one file, so it authorizes nothing. Name each file.`);
  }
  const excess = entries[limits.filesPerContract];
  if (excess) report(excess.line, `A contract can name at most ${limits.filesPerContract} files. Split the task.`);
  if (second) report(second.line, "A second contract starts here and is not read. Keep only the one that you want.");
  return problems;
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
    for (const entry of readEntries(parts).map((each) => listedUnder(name, each))) {
      const first = entries.get(keyOf(entry));
      // A file's first entry is the one that counts, but a file may be deleted and another then moved to its path.
      if (!first) entries.set(keyOf(entry), entry);
      else if (entryOf(first).action === "delete" && entryOf(entry).action === "move")
        entries.set(`${keyOf(entry)}\nreplaced`, entry);
    }
  }
  return [...entries.values()];
}
