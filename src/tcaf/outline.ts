import { type Entry, type Outline, storedChecks } from "../contract/revision.ts";
import { type ContractText, fieldOf, parseContract } from "./contract.ts";
import { FILE_FIELDS, TERM_FIELDS } from "./fields/labels.ts";
import type { WrittenEntry } from "./files/entries.ts";

/** The one way from a contract's text to its value. */
export const readOutline = (text: string): Outline => ({ ...outlineOfText(parseContract(text)), text });

export function outlineOfText(parsed: Omit<ContractText, "problems"> & { problems: { message: string }[] }): Outline {
  const { fields, entries, checks, checkMode, criteria, problems, prose } = parsed;
  const placed = [...Object.keys(TERM_FIELDS), ...FILE_FIELDS, "Checks", "Acceptance criteria"];
  const terms: Outline["terms"] = { goal: "", checks: storedChecks(checks), criteria };
  for (const [name, key] of Object.entries(TERM_FIELDS)) {
    const value = fieldOf(parsed, name);
    if (value) terms[key] = value;
  }
  return {
    terms,
    entries: entries.map(entryOf),
    fields: fields.filter(({ name }) => !placed.includes(name)).map(({ name, value }) => ({ name, value })),
    checkMode,
    problems: problems.map(({ message }) => message),
    ...(prose && { prose }),
  };
}

/** A note's first word gives the action only where it stands apart: "delete the old helper" is an edit. */
export const ACTION_NOTE = /^(?:(delete|remove)|(create|new)|edit)(?: (?:the |this )?file)?(?:: |\.?$)/i;

export function entryOf({ text, path, note = "" }: WrittenEntry): Entry {
  const [verb = "", deletes, creates] = ACTION_NOTE.exec(note) ?? [];
  // "./a.js" is the file at the root, where "a.js" may be any file of that name.
  const isRooted = path !== undefined && text.replaceAll("\\", "/").includes(`./${path}`);
  return {
    text,
    ...(path !== undefined && { path: isRooted ? `./${path}` : path }),
    action: deletes ? "delete" : creates ? "create" : "edit",
    change: note.slice(verb.length),
  };
}
