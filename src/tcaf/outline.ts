import { fieldValue, type NamedCheck, type Outline, storedChecks } from "../contract/revision.ts";
import { readChecks } from "./checks/checks.ts";
import { checkModeOf, parseContract, valueIn } from "./contract.ts";
import { FILE_FIELDS, FORMAT_FIELD, TERM_FIELDS } from "./fields/labels.ts";
import { partsNamed } from "./fields/sections.ts";
import { entryOf } from "./files/entries.ts";
import { itemsOf, type Part, withExactText } from "./markdown/parts.ts";
import { splitOutside } from "./markdown/spans.ts";

/** Reads a contract's text into a value. Nothing else does that. */
export function readOutline(text: string): Outline {
  const { fields, entries, problems, prose } = parseContract(text);
  const checks = readChecks(partsNamed(fields, "Checks"));
  const sorted = termsAndFields(fields, checks, criteriaOf(partsNamed(fields, "Acceptance criteria")));
  const format = formatIn(partsNamed(fields, FORMAT_FIELD));
  return {
    terms: { ...sorted.terms, ...(format && { format }) },
    // Words that name no command stay a field, and run nothing.
    fields: sorted.fields.filter(({ name }) => !format || name !== FORMAT_FIELD),
    entries: entries.map(entryOf),
    checkMode: checkModeOf(fieldValue({ fields }, "Check mode")) ?? "DEVELOPER_RUN",
    problems: problems.map(({ message }) => message),
    ...(prose && { prose }),
    text,
  };
}

/** Sorts a contract's fields into its terms and those that are only shown. */
export function termsAndFields(fields: Outline["fields"], checks: NamedCheck[], criteria: string[]) {
  const terms: Outline["terms"] = { goal: "", checks: storedChecks(checks), criteria };
  for (const [name, key] of Object.entries(TERM_FIELDS)) {
    if (valueIn(fields, name)) terms[key] = valueIn(fields, name);
  }
  const placed = [...Object.keys(TERM_FIELDS), ...FILE_FIELDS, "Checks", "Acceptance criteria"];
  return { terms, fields: fields.flatMap(({ name, value }) => (placed.includes(name) ? [] : { name, value })) };
}

export const formatIn = (parts: Part[]) =>
  readChecks(parts)
    .flatMap(({ command }) => command ?? [])
    .join(" && ");

function criteriaOf(written: Part[]): string[] {
  const isExact = (part: Part) => part.exact !== undefined;
  const parts = written.map((part) => (isExact(part) ? { ...withExactText(part), depth: 1 } : part));
  const items = itemsOf(parts);
  if (parts.some(isExact)) return items;
  const listed = parts.some((part) => part.depth > 0);
  const criteria = listed ? items : items.flatMap((item) => splitOutside(item, /[;；]/g).map((piece) => piece.text));
  return /^(?:none|n\/a|-)\.?$/i.test(criteria.join()) ? [] : criteria;
}
