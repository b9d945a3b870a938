import { namedChecks, type Outline, storedChecks } from "../contract/revision.ts";
import { type Check, readChecks } from "./checks/checks.ts";
import { checkModeOf } from "./contract.ts";
import { AMENDMENT_FIELDS, CONTRACT_FIELDS, canonicalName, FILE_FIELDS, TERM_FIELDS } from "./fields/labels.ts";
import { readSections, replyLines, type Section } from "./fields/sections.ts";
import { amendFiles, withRequest } from "./files/delta.ts";
import { itemsOf, type Part, saysNone, textOf } from "./markdown/parts.ts";

/** The contract that results from an amendment. It is a delta, so what it doesn't mention stays. */
export function amend(before: Outline, amendmentText: string): Outline {
  const sections = readSections(replyLines(amendmentText));
  const changes = changesOf(sections);
  const request = itemsOf(sections.find(({ name }) => name === "Requested change")?.parts ?? []).join(" ");
  const terms = { ...before.terms };
  let { fields, checkMode } = before;

  for (const [name, named] of Map.groupBy(changes, (change) => change.name)) {
    const parts = named.flatMap((change) => change.parts);
    const said = textOf(parts);
    const term = TERM_FIELDS[name];
    if (name === "Checks") {
      terms.checks = storedChecks([...namedChecks(terms), ...addedChecks(namedChecks(terms), parts)]);
    } else if (!said || NO_CHANGE.test(said) || [...FILE_FIELDS, "Task ID"].includes(name)) {
    } else if (name === "Acceptance criteria") {
      terms.criteria = [
        ...new Set([...(terms.criteria ?? []), ...itemsOf(parts).map((item) => item.replace(ADDS, ""))]),
      ];
    } else if (term) {
      terms[term] = amendedValue(name, terms[term], parts);
    } else {
      const at = fields.findIndex((field) => field.name === name);
      const value = amendedValue(name, fields[at]?.value, parts);
      fields = fields.toSpliced(at < 0 ? fields.length : at, 1, { name, value });
      if (name === "Check mode") checkMode = checkModeOf(value) ?? checkMode;
    }
  }
  if (request && !saysNone(request)) {
    const number = fields.filter(({ name }) => /^Amendment \d+$/.test(name)).length + 1;
    fields = [...fields, { name: `Amendment ${number}`, value: request }];
  }
  const ofFiles = changes.filter(({ name }) => FILE_FIELDS.includes(name));
  const listed = amendFiles(before.entries, ofFiles, request);
  const isProse = !changes.length && !sections.some(({ name }) => AMENDMENT_FIELDS.includes(name));
  const asked = isProse ? amendmentText.trim().slice(0, 2000) : saysNone(request) ? "" : request;
  const isAboutWork = !changes.length || changes.some(({ name }) => ABOUT_WORK.test(name));
  const entries = withRequest(listed, before.entries, asked, isAboutWork && listed.length === before.entries.length);
  return { ...before, terms, fields, checkMode, entries };
}

const ABOUT_WORK = /^(?:Goal|Allowed|Acceptance criteria|Expected|Concrete changes)/;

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

function addedChecks(existing: Check[], said: Part[]): Check[] {
  const keyOf = (check: Check) => check.command ?? check.text.toLowerCase();
  const known = new Set(existing.map(keyOf));
  const parts = said.map((part) => ({ ...part, text: withoutVerbs(part) }));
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

function amendedValue(name: string, before: string | undefined, parts: Part[]): string {
  const said = textOf(parts);
  if (!before || ["Type", "Check mode", "Title", "Profile"].includes(name))
    return said.split(/ (?:→|->) /).at(-1) ?? said;
  if (said.startsWith(before)) return said;
  // Whether prose adds to a field or replaces it can't be told, so the reader gets both.
  const kept = /^(?:- |```)/.test(before) || before.includes("\n") ? before : `- ${before}`;
  return [kept, ...itemsOf(parts).map((item) => `- Amended: ${item}`)].join("\n");
}
