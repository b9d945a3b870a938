import { type Check, readChecks } from "./checks.ts";
import { type Entry, type Field, fieldOf, parseContract } from "./contract.ts";
import { readSections, replyLines, type Section } from "./fields.ts";
import { amendFiles } from "./file-delta.ts";
import { AMENDMENT_FIELDS, CONTRACT_FIELDS, canonicalName, FILE_FIELDS } from "./labels.ts";
import { itemsOf, type Part, saysNone, textOf } from "./parts.ts";
import { checkItem, fileItem, printContract, withList } from "./print.ts";

/** The contract that results from an amendment. It is a delta, so what it doesn't mention stays. */
export function amend(contractText: string, amendmentText: string): string {
  const contract = parseContract(contractText);
  const sections = readSections(replyLines(amendmentText));
  const changes = changesOf(sections);
  const request = itemsOf(sections.find(({ name }) => name === "Requested change")?.parts ?? []).join(" ");
  let { fields } = contract;

  const entries = amendFiles(
    contract.entries,
    changes.filter(({ name }) => FILE_FIELDS.includes(name)),
    request,
  );
  if (entries) fields = withList(fields, FILE_FIELDS, entries.map(entryItem));

  const checks = addedChecks(
    contract.checks,
    changes.filter(({ name }) => name === "Checks"),
  );
  if (checks.length) fields = withList(fields, ["Checks"], [...contract.checks, ...checks].map(checkItem));

  const named = (name: string) => changes.filter((change) => change.name === name).flatMap((change) => change.parts);
  for (const name of new Set(changes.map((change) => change.name))) {
    if (![...FILE_FIELDS, "Checks", "Task ID"].includes(name))
      fields = amendField(fields, name, named(name), contract.criteria);
  }
  if (request && !saysNone(request)) {
    const number = fields.filter(({ name }) => /^Amendment \d+$/.test(name)).length + 1;
    fields = [...fields, { name: `Amendment ${number}`, value: request, line: 0 }];
  }
  return printContract({ fields });
}

function entryItem({ path, note, text }: Entry): string {
  return path ? fileItem(path, note) : text;
}

type Change = Pick<Section, "name" | "parts">;

function changesOf(sections: Section[]): Change[] {
  let restating = false;
  return sections.flatMap((section): Change[] => {
    const { name, parts } = section;
    if (AMENDMENT_FIELDS.includes(name)) restating = /unchanged|completed/.test(name);
    if (name === "Checks added or repeated") return [{ name: "Checks", parts }];
    if (name === "Contract fields changed") return listedChanges(parts);
    return CONTRACT_FIELDS.includes(name) && !restating ? [section] : [];
  });
}

const FIELD_NAME = `(?:${CONTRACT_FIELDS.toSorted((a, b) => b.length - a.length).join("|")})`;
const NAMED_CHANGE = new RegExp(`^[\`*]{0,2}(${FIELD_NAME})(?![\\w./-])[\`*]{0,2}(?: (?:field|list|surface))?`, "i");
const NEXT_CHANGE = new RegExp(
  `[;,.] (?:and )?(?=\`?${FIELD_NAME}\`?(?:$|[:,;.]| [(+—–-]| (?:now|adds?|gains|and)\\b))`,
);

/** "Modify: add x", "`Modify` now includes x" or "Modify (add x), Checks", each with what is nested under it. */
function listedChanges(parts: Part[]): Change[] {
  const changes: (Change & { depth: number })[] = [];
  for (const part of parts) {
    const owner = changes.at(-1);
    if (owner && (part.language !== undefined || (owner.depth > 0 && part.depth > owner.depth))) {
      owner.parts.push({ ...part, depth: Math.max(0, part.depth - owner.depth) });
      continue;
    }
    for (const clause of part.text.split(NEXT_CHANGE)) {
      const match = NAMED_CHANGE.exec(clause);
      const name = canonicalName(match?.[1] ?? "");
      const said = clause
        .slice(match?.[0].length)
        .replace(/^ ?(?:[:：.]|[-–—] )/, "")
        .trim();
      const text = said.replace(/^\((.*)\)\.?$/, "$1");
      if (name) changes.push({ name, depth: part.depth, parts: text ? [{ ...part, text, depth: 0 }] : [] });
      else if (owner?.depth === 0) owner.parts.push({ ...part, text: clause });
      else if (/\bModify\b/.test(clause))
        changes.push({ name: "Modify", depth: 1, parts: [{ ...part, text: clause }] });
    }
  }
  return changes;
}

const ADDS = /^(?:\+|add(?:s|ed)?|also|new|repeat(?:ed)?|re-?run):? (?=\S)/i;
const NO_CHANGE = /^\W{0,2}(?:unchanged|same|as before|no change)/i;

function addedChecks(existing: Check[], changes: Change[]): Check[] {
  const keyOf = (check: Check) => check.command ?? check.text.toLowerCase();
  const known = new Set(existing.map(keyOf));
  const parts = changes.flatMap((change) => change.parts).map((part) => ({ ...part, text: withoutVerbs(part) }));
  const refersBack = /^(?:(?:repeat|re-?run) )?(?:the |all )?(?:existing|same|original|previous)\b/i;
  return readChecks(parts).filter(
    (check) =>
      !known.has(keyOf(check)) && (check.command || !(NO_CHANGE.test(check.text) || refersBack.test(check.text))),
  );
}

function withoutVerbs({ text, language }: Part): string {
  return language === undefined
    ? text.replace(ADDS, "").replace(/([;,]|and) (?:add|repeat|re-?run) (?=`)/gi, "$1 ")
    : text;
}

function amendField(fields: Field[], name: string, parts: Part[], criteria: string[]): Field[] {
  const before = fieldOf({ fields }, name) ?? "";
  const said = textOf(parts);
  if (!said || said === before || NO_CHANGE.test(said)) return fields;
  let value = said.split(/ (?:→|->) /).at(-1) ?? said;
  if (name === "Acceptance criteria") {
    const all = new Set([...criteria, ...itemsOf(parts).map((item) => item.replace(ADDS, ""))]);
    return withList(fields, [name], [...all]);
  }
  // Whether prose adds to a field or replaces it can't be told, so the reader gets both.
  if (before && !["Type", "Check mode", "Title", "Profile"].includes(name)) {
    const kept = /^(?:- |```)/.test(before) || before.includes("\n") ? before : `- ${before}`;
    value = said.startsWith(before) ? said : [kept, ...itemsOf(parts).map((item) => `- Amended: ${item}`)].join("\n");
  }
  const at = fields.findIndex((field) => field.name === name);
  const others = fields.filter((field) => field.name !== name);
  return others.toSpliced(at < 0 ? others.length : at, 0, { name, value, line: 0 });
}
