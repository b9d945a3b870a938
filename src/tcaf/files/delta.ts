import { inWords } from "../../contract/contract.ts";
import type { Entry } from "../../contract/revision.ts";
import { code } from "../../text/quoting.ts";
import type { Section } from "../fields/sections.ts";
import { isFence, type Part } from "../markdown/parts.ts";
import { splitOutside } from "../markdown/spans.ts";
import { entriesIn, entryOf, keyOf, listedUnder, readEntries, type WrittenEntry } from "./entries.ts";
import { filesMentioned, hasExtension, pathOf, pathsByName, wordsIn } from "./paths.ts";

/** The entries after an amendment's changes to the list of files. */
export function amendFiles(existing: Entry[], changes: Section[], request: string): Entry[] {
  const entries = new Map(existing.map((entry) => [keyOf(entry), entry]));
  const known = pathsByEnding(existing);
  const add = (entry: WrittenEntry) => {
    const fresh = entryOf(entry);
    const listed = entries.get(known.get(entry.path ?? "") ?? keyOf(entry));
    if (!listed) entries.set(keyOf(entry), fresh);
    else if (fresh.action === "delete") entries.set(keyOf(listed), { ...fresh, text: listed.text, path: listed.path });
    else if (!NOTHING_NEW.test(fresh.change)) entries.set(keyOf(listed), askedMore(listed, fresh.change));
  };

  for (const { name, parts } of changes) {
    const { added, removed } = deltaOf(parts, name === "Modify");
    for (const entry of added) add(listedUnder(name, entry));
    for (const entry of removed) {
      const path = known.get(entry.path ?? "");
      // "Remove x" may also mean deleting a file, or something in it.
      if (path && (!entry.note || /no longer|not needed|unne/i.test(entry.note))) entries.delete(path);
      else add({ text: `To be removed? ${entry.text}`, line: entry.line });
    }
  }
  // "Modify" is said to change, but only the request's prose tells how.
  if (changes.length && changes.every(({ parts }) => !parts.length)) {
    for (const word of filesMentioned(request)) {
      const path = pathOf(word, false);
      if (path && !known.has(path)) add({ text: `Mentioned in the amendment: ${code(path)}`, line: 0 });
    }
  }
  return [...entries.values()];
}

/**
 * A request for more is an instruction to the listed files that it names, so that a kept one is written again. If it
 * names no file at all and `isForAll`, any of them may be meant.
 */
export function withRequest(entries: Entry[], earlier: Entry[], request: string, isForAll: boolean): Entry[] {
  const known = pathsByEnding(earlier);
  const words = wordsIn(request);
  const named = words.flatMap((word) => known.get(word.replace(/^\.\//, "")) ?? []);
  const namesAnother = words.some((word) => word.includes("/") && hasExtension(word));
  const isSpokenFor = namesAnother || entries.some((entry) => !earlier.includes(entry));
  const isMeant = (entry: Entry) =>
    named.length ? named.includes(entry.path ?? "") : isForAll && !isSpokenFor && entry.action !== "delete";
  return entries.map((entry) => (earlier.includes(entry) && isMeant(entry) ? askedMore(entry, request) : entry));
}

const askedMore = (entry: Entry, change: string): Entry =>
  entry.change.includes(change) ? entry : inWords({ ...entry, change: `${entry.change}\n${change}`.trim() });

const NOTHING_NEW = /^\W*(?:unchanged|same|as before|already|existing|done|completed|kept|no (?:further )?change)/i;

const ADDING =
  /^(?:\+=? ?|(?:(?:is |now |also ){1,2})?(?:add(?:s|ed|ing)?|includes?|gains|plus|also|now|after|new value|becomes|(?:extend|expand)(?:s|ed)? (?:to include|with|to|by))(?: also)?(?: (?:the )?(?:new )?files?)?(?:[:：] ?| |$))/i;
const REMOVING = /^(?:-=? ?(?=[`\w])|(?:removes?|removed|drops?|dropped|no longer(?: includes?)?)(?:[:：] ?| |$))/i;
const FORMER = /^(?:was|before|previous(?:ly)?|old|from|unchanged|same|keep|existing)\b/i;
const CLAUSE = /(?:[;,.]| and) (?=(?:add|remove|drop|keep|now)s?\b|\+)/gi;
const OF_THE_LIST = / (?:to|from) (?:the )?`?(?:Modify|edit surface|list)`?(?: list| field)?\.?$/i;

function deltaOf(parts: Part[], mayRemove: boolean): { added: WrittenEntry[]; removed: WrittenEntry[] } {
  const added: Part[] = [];
  const removed: WrittenEntry[] = [];
  let group: { depth: number; removes: boolean } | undefined;
  for (const part of parts) {
    if (group && part.depth <= group.depth) group = undefined;
    if (isFence(part)) {
      added.push(part);
      continue;
    }
    for (const clause of splitOutside(part.text, CLAUSE)) {
      const text = afterArrow(clause.text).replace(OF_THE_LIST, "");
      const removal = mayRemove ? REMOVING.exec(text) : null;
      const rest = text.slice((removal ?? ADDING.exec(text))?.[0].length);
      if (!rest || (FORMER.test(text) && text.endsWith(":"))) group = { depth: part.depth, removes: !!removal };
      else if (removal || group?.removes) for (const entry of entriesIn(rest, part.line)) removed.push(entry);
      else if (!FORMER.test(text) || entriesIn(text, 0)[0]?.path) added.push({ ...part, text: rest });
    }
  }
  return { added: readEntries(added), removed };
}

/** "a.ts → a.ts, b.ts" gives the old list, then the new. "a.ts → b.ts" may be a rename, and stays unresolved. */
function afterArrow(text: string): string {
  const [before, after, ...more] = splitOutside(text, / (?:→|->|=>) /g);
  if (!before || !after || more.length) return text;
  const kept = new Set(entriesIn(after.text, 0).map(keyOf));
  return entriesIn(before.text, 0).every((entry) => kept.has(keyOf(entry))) ? after.text : text;
}

/** Each path under its own name and, where that is unique, its bare name. */
function pathsByEnding(entries: Entry[]): Map<string, string | undefined> {
  const paths = entries.flatMap((entry) => entry.path ?? []);
  return new Map([...pathsByName(paths), ...paths.map((path) => [path, path] as const)]);
}
