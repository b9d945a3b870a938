import { type Check, COMMAND, MANUAL, readChecks } from "./checks.ts";
import { type Contract, type Entry, type Field, parseContract } from "./contract.ts";
import { readEntries } from "./entries.ts";
import { continuesField, DENYING } from "./fields.ts";
import { canonicalName, FILE_FIELDS, REQUIRED_FIELDS, readLabel } from "./labels.ts";
import { readLines, sourceLines, splitBullet } from "./lines.ts";
import { partsOf } from "./parts.ts";
import { EXACT } from "./paths.ts";
import { toSpan, withoutBold } from "./spans.ts";

/** The plain form, which `parseContract` reads back. */
export function printContract(contract: Pick<Contract, "fields">): string {
  return contract.fields.map((field, at) => printField(field, contract.fields[at - 1])).join("");
}

/** The contract with exactly these files, which keep what it said about them, and these unresolved entries. */
export function withFiles(text: string, paths: string[], unresolved: string[]): string {
  const { fields, entries } = parseContract(text);
  const items = [...paths.map((path) => fileItem(path, noteOn(path, entries))), ...unresolved.map(oneLine)];
  return printContract({ fields: withList(fields, FILE_FIELDS, items) });
}

/** A contract for the files that a bootstrap or adopt reply names. */
export function contractFor(goal: string, type: string, paths: string[]): string {
  const values = {
    "Task ID": oneLine(type).replaceAll("_", "-"),
    Type: oneLine(type),
    Goal: oneLine(goal),
    Inspect: "the project's code and documents",
    Modify: listOf(paths.map((path) => fileItem(path))),
    Allowed: "write these documents as the reviewed reply describes them",
    Forbidden: "changes to application code; dropping what an existing document says",
    "Check mode": "MANUAL",
    Checks: "- Each document is true of the project",
    Stop: "when the last document is written",
  };
  return printContract({ fields: Object.entries(values).map(([name, value]) => ({ name, value, line: 0 })) });
}

/** Puts one list, named as the first of `names`, in place of all the fields with those names. */
export function withList(fields: Field[], names: string[], items: string[]): Field[] {
  const [name = ""] = names;
  const later = REQUIRED_FIELDS.slice(REQUIRED_FIELDS.indexOf(name) + 1 || REQUIRED_FIELDS.length);
  let at = fields.findIndex((field) => names.includes(field.name));
  if (at < 0) at = fields.findIndex((field) => later.includes(field.name));
  const others = fields.filter((field) => !names.includes(field.name));
  return others.toSpliced(at < 0 ? others.length : at, 0, { name, value: listOf(items), line: 0 });
}

/** The plainest item that reads back as exactly this file. */
export function fileItem(path: string, note?: string): string {
  if (LINE_BREAK.test(path)) throw new Error("A contract can't name a file with a line break in its name. Rename it.");
  const forms = [toSpan(path), `${toSpan(path)} ${EXACT}`];
  const readsBack = (item: string) => {
    const entries = readEntries(partsOfItem(item));
    return entries.length === 1 && entries[0]?.path === path;
  };
  return [...(note ? forms.map((form) => `${form} — ${note}`) : []), ...forms].find(readsBack) ?? toSpan(path);
}

/** The plainest item that reads back as exactly this check. */
export function checkItem({ text, command }: Check): string {
  if (command && LINE_BREAK.test(command))
    throw new Error("A check's command must be one line. Join its lines with &&.");
  const label = withoutBold(oneLine(text)) || "Check";
  const readsBack = (item: string) => {
    const checks = readChecks(partsOfItem(item));
    return checks.length === 1 && checks[0]?.command === (command || undefined);
  };
  if (!command) return readsBack(label) ? label : label + MANUAL;
  const plain = text === command || !text.trim() ? toSpan(command) : label;
  const stated = (name: string) => `${name.trim() || "Check"}${COMMAND}${toSpan(command)})`;
  return [plain, stated(label), stated(label.replace(/[`"()[\]{}]/g, ""))].find(readsBack) ?? stated("Check");
}

const LINE_BREAK = /[\r\n\u2028\u2029]/;

function printField({ name, value }: Field, previous?: Field): string {
  const [first = "", ...rest] = value.split("\n");
  // Indented under an empty label, a line that looks like a field stays part of the value.
  const inline =
    !splitBullet(first)?.text && !/^`{3,}[^`]*$/.test(first) && !rest.some((line) => readLabel(line)?.known);
  let fence = "";
  const lines = (inline ? rest : [first, ...rest]).map((line) => {
    const isItem = !fence && /^ *- /.test(line);
    if (fence) fence = line === fence ? "" : fence;
    else fence = /^`{3,}(?=[^`]*$)/.exec(line)?.[0] ?? "";
    return isItem || !line ? `${line}\n` : `  ${line}\n`;
  });
  // Only as a heading does such a field stand apart from the one before.
  const absorbed =
    (previous?.value === "" && FILE_FIELDS.includes(name) && DENYING.includes(previous.name)) ||
    continuesField(previous?.name ?? "", { name, known: !!canonicalName(name), rest: first });
  return `${absorbed ? "## " : ""}${name}:${inline && first ? ` ${first}` : ""}\n${lines.join("")}`;
}

function partsOfItem(item: string) {
  const lines = readLines(sourceLines(`- ${item}`));
  return lines.length === 1 ? partsOf(lines) : [];
}

function noteOn(path: string, entries: Entry[]): string | undefined {
  const isBareName = (entry: Entry) =>
    entry.path && (path.endsWith(`/${entry.path}`) || entry.path.endsWith(`/${path}`));
  return (entries.find((entry) => entry.path === path) ?? entries.find(isBareName))?.note;
}

function listOf(items: string[]): string {
  return items.length ? items.map((item) => `- ${item}`).join("\n") : "none";
}

function oneLine(text: string): string {
  return text
    .split(LINE_BREAK)
    .map((line) => line.trim())
    .filter(Boolean)
    .join(" ");
}
