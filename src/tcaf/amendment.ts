import { type NamedCheck, namedChecks, type Outline, storedChecks } from "../contract/revision.ts";
import { wholeWords } from "../text/cutting.ts";
import { readChecks } from "./checks/checks.ts";
import { checkModeOf } from "./contract.ts";
import {
  AMENDMENT_FIELDS,
  CONTRACT_FIELDS,
  canonicalName,
  FILE_FIELDS,
  FORMAT_FIELD,
  TERM_FIELDS,
} from "./fields/labels.ts";
import { partsNamed, readSections, replyLines, type Section } from "./fields/sections.ts";
import { amendFiles, withRequest } from "./files/delta.ts";
import { isFence, itemsOf, type Part, saysNone, textOf } from "./markdown/parts.ts";
import { formatIn } from "./outline.ts";

/** The contract that results from an amendment. It is a delta, so what it doesn't mention stays. */
export function amend(before: Outline, text: string): Outline {
  const sections = readSections(replyLines(text));
  const changes = changesOf(sections);
  const stated = itemsOf(sections.find(({ name }) => name === "Requested change")?.parts ?? []).join(" ");
  const request = saysNone(stated) ? "" : stated;

  const after = { ...before, terms: { ...before.terms }, fields: [...before.fields] };
  for (const name of new Set(changes.map((change) => change.name))) amendField(after, name, partsNamed(changes, name));
  const number = after.fields.filter(({ name }) => /^Amendment \d+$/.test(name)).length + 1;
  if (request) after.fields.push({ name: `Amendment ${number}`, value: request });

  const ofFiles = changes.filter(({ name }) => FILE_FIELDS.includes(name));
  const listed = amendFiles(before.entries, ofFiles, stated);
  const isProse = !changes.length && !sections.some(({ name }) => AMENDMENT_FIELDS.includes(name));
  const asked = isProse ? wholeWords(text.trim(), 2000) : request;
  const isAboutWork = !changes.length || changes.some(({ name }) => ABOUT_WORK.test(name));
  const entries = withRequest(listed, before.entries, asked, isAboutWork && listed.length === before.entries.length);
  return { ...after, entries };
}

function amendField(outline: Outline, name: string, parts: Part[]): void {
  const { terms, fields } = outline;
  const said = textOf(parts);
  const term = TERM_FIELDS[name];
  if (name === "Checks") terms.checks = storedChecks(withChecks(namedChecks(terms), parts));
  if (!said || NO_CHANGE.test(said) || [...FILE_FIELDS, "Checks", "Task ID"].includes(name)) return;
  if (name === "Acceptance criteria") {
    const added = itemsOf(parts).map((item) => item.replace(ADDS, ""));
    terms.criteria = [...new Set([...(terms.criteria ?? []), ...added])];
  } else if (name === FORMAT_FIELD) {
    terms.format = formatIn(parts) || undefined;
  } else if (term) {
    terms[term] = amendedValue(name, terms[term], parts);
  } else {
    const at = fields.findIndex((field) => field.name === name);
    const value = amendedValue(name, fields[at]?.value, parts);
    fields[at < 0 ? fields.length : at] = { name, value };
    if (name === "Check mode") outline.checkMode = checkModeOf(value) ?? outline.checkMode;
  }
}

const ABOUT_WORK = /^(?:Goal|Allowed|Acceptance criteria|Expected|Concrete changes)/;

function changesOf(sections: Section[]): Section[] {
  let restating = false;
  return sections.flatMap((section): Section[] => {
    const { name, parts } = section;
    if (AMENDMENT_FIELDS.includes(name)) restating = /unchanged|completed/.test(name);
    if (name === "Checks added or repeated") return [{ ...section, name: "Checks" }];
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
function listedChanges(parts: Part[]): Section[] {
  const changes: (Section & { depth: number })[] = [];
  for (const part of parts) {
    const { line, depth } = part;
    const owner = changes.at(-1);
    if (owner && (isFence(part) || (owner.depth > 0 && depth > owner.depth))) {
      owner.parts.push({ ...part, depth: Math.max(0, depth - owner.depth) });
      continue;
    }
    for (const clause of part.text.split(NEXT_CHANGE)) {
      const [label = "", words = ""] = NAMED_CHANGE.exec(clause) ?? [];
      const name = canonicalName(words);
      const said = clause.slice(label.length).replace(/^ ?(?:[:：.]|[-–—] )/, "");
      const text = said.trim().replace(/^\((.*)\)\.?$/, "$1");
      const whole = { ...part, text: clause };
      if (name) changes.push({ name, line, depth, parts: text ? [{ ...part, text, depth: 0 }] : [] });
      else if (owner?.depth === 0) owner.parts.push(whole);
      else if (/\bModify\b/.test(clause)) changes.push({ name: "Modify", line, depth: 1, parts: [whole] });
    }
  }
  return changes;
}

const ADDS = /^(?:\+|add(?:s|ed)?|also|new|repeat(?:ed)?|re-?run):? (?=\S)/i;
const NO_CHANGE = /^\W{0,2}(?:unchanged|same|as before|no change)/i;
const REFERS_BACK = /^(?:(?:repeat|re-?run) )?(?:the |all )?(?:existing|same|original|previous)\b/i;

function withChecks(existing: NamedCheck[], parts: Part[]): NamedCheck[] {
  const keyOf = (check: NamedCheck) => check.command ?? check.text.toLowerCase();
  const known = new Set(existing.map(keyOf));
  const withoutVerbs = (text: string) =>
    text.replace(ADDS, "").replace(/([;,]|and) (?:add|repeat|re-?run) (?=`)/gi, "$1 ");
  const said = readChecks(parts.map((part) => (isFence(part) ? part : { ...part, text: withoutVerbs(part.text) })));
  const isVague = ({ text, command }: NamedCheck) => !command && (NO_CHANGE.test(text) || REFERS_BACK.test(text));
  return [...existing, ...said.filter((check) => !known.has(keyOf(check)) && !isVague(check))];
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
