import { replacements } from "../../contract/contract.ts";
import type { Entry } from "../../contract/revision.ts";
import { wholeWords } from "../../text/cutting.ts";
import { NEGATION } from "../fields/labels.ts";
import { withoutBullet } from "../markdown/lines.ts";
import { isFence, type Part, saysNone } from "../markdown/parts.ts";
import { hasOpenBracket, splitOutside } from "../markdown/spans.ts";
import { EXACT, filesMentioned, type Head, headOf, pathOf } from "./paths.ts";

export interface WrittenEntry {
  /** As written, for display. */
  text: string;
  /** A candidate with `/` separators. It may be absolute, lead outside or be a bare name. */
  path?: string;
  /** What the contract says about the file. */
  note?: string;
  /** The instruction, where it stands in an `exact` block under the entry. */
  exact?: string;
  line: number;
}

/** The entries of a list of files. Only a path at the head of an item counts, never one that it mentions. */
export function readEntries(parts: Part[]): WrittenEntry[] {
  const entries: WrittenEntry[] = [];
  const parents: { depth: number; text: string; isFile: boolean; denies: boolean }[] = [];
  const items = joinWrapped(parts.flatMap(spreadFence));
  for (const [at, { text, depth, line, exact }] of items.entries()) {
    const isIntro = /[:：]$/.test(text);
    // A sentence that ends in a colon also governs the plain lines after it.
    const level = depth || (isIntro ? -1 : 0);
    while (parents.length && (parents.at(-1)?.depth ?? 0) >= level) parents.pop();
    const parent = parents.at(-1);
    if (parent?.isFile && parent.depth > 0) continue;

    const directory = /^`?([^\s`]+\/)`?:?$/.exec(parent?.text ?? "")?.[1];
    const denial = wholeWords(parents.find((outer) => outer.denies)?.text ?? "", 200);
    const found = denial ? [{ text: `${denial} ${text}`, line }] : entriesIn(text, line);
    const isFile = found.some((entry) => entry.path);
    const isGroup = !isFile && (isIntro || depth > 0) && (items[at + 1]?.depth ?? -2) > level;
    for (const entry of isGroup ? [] : found)
      entries.push({ ...(directory ? inside(directory, entry) : entry), ...(exact && { exact }) });
    const late = depth === 0 && entries.length > 0 && text.split(" ").length > 3;
    const denies = isGroup && (NEGATION.test(text) || ABOUT_OTHER_FILES.test(text) || late);
    parents.push({ depth: level, text, isFile, denies });
  }
  return entries;
}

/** The entries of one line. */
export function entriesIn(text: string, line: number): WrittenEntry[] {
  if (saysNone(text) && !text.includes(EXACT)) return [];
  const list = /^\[[^[\]]*\]$/.test(text) ? text.slice(1, -1) : text;
  const pieces: { text: string; head?: Head; runsOn: boolean; from: number; to: number }[] = [];
  for (const { text, end } of splitOutside(list, SEPARATOR)) {
    const head = headOf(text);
    const last = pieces.at(-1);
    // A remark runs on over commas, up to the next file that has a remark of its own.
    if (last?.runsOn && !(last.head && head?.openEnded)) last.to = end;
    else pieces.push({ text, head, runsOn: head ? head.openEnded : isSentence(text), from: end, to: end });
  }
  return pieces.flatMap(({ text, head, from, to }) => {
    const more = list.slice(from, to).trimEnd();
    const written = (text + more).replace(/^`([^`\s]+)`$/, "$1");
    if (!head) return [{ text: written, line }];
    if (head.paths.length > 1) return head.paths.map((path) => ({ text: path, path, line }));
    return [{ text: written, path: head.paths[0], note: head.note + more, line }];
  });
}

/** A note's first word gives the action only where it stands apart: "delete the old helper" is an edit. */
export const ACTION_NOTE = /^(?:(delete|remove)|(create|new)|edit)(?: (?:the |this )?file)?(?:: |\.?$)/i;

/** A move's old path, a generated file's command, or the JSON of an edit's replacements stands in a code span. */
export const SPECIAL_NOTE = /^(move from|generate with|replace exactly) (`+) ?(.+?) ?\2(?:: |\.?$)/i;

export function entryOf({ text, path, note = "", exact }: WrittenEntry): Entry {
  const [written, kind = "", , detail = ""] = SPECIAL_NOTE.exec(note) ?? [];
  const fields = specialFields(kind.toLowerCase(), detail);
  const special = fields && written;
  const [verb = special ?? "", deletes, creates] = ACTION_NOTE.exec(note) ?? [];
  // "./a.js" is the file at the root, where "a.js" may be any file of that name.
  const isRooted = path !== undefined && text.replaceAll("\\", "/").includes(`./${path}`);
  return {
    text,
    ...(path !== undefined && { path: isRooted ? `./${path}` : path }),
    action: deletes ? "delete" : creates ? "create" : "edit",
    ...fields,
    change: [note.slice(verb.length), exact].filter(Boolean).join(" "),
  };
}

/** Replacements that are no such JSON are left as words, for a model. */
function specialFields(kind: string, detail: string): Partial<Entry> | undefined {
  if (kind === "move from") return { action: "move", from: detail };
  if (kind === "generate with") return { action: "generate", command: detail };
  try {
    return { replace: replacements.parse(JSON.parse(detail)) };
  } catch {
    return undefined;
  }
}

/** Under Create or Delete, the field's name is the entry's action. */
export const listedUnder = (field: string, entry: WrittenEntry): WrittenEntry =>
  field === "Modify" || !entry.path
    ? entry
    : { ...entry, note: [field.toLowerCase(), entry.note].filter(Boolean).join(": ") };

/** Equal for two entries that name the same file. The line break keeps an entry without a path apart from any path. */
export const keyOf = (entry: Pick<Entry, "path" | "text">) => entry.path ?? `\n${entry.text}`;

const isSentence = (text: string) => text.includes(" ") && (NEGATION.test(text) || filesMentioned(text).length > 0);

const SEPARATOR = /[,;、，；](?: (?:and|plus) )?|(?<=[`)"]|\.\w{1,8}|file) (?:and|&|\+) |(?<=`) (?=`)/g;
const ABOUT_OTHER_FILES = /\b(?:evidence|reasons?|inspect\w*|preserv\w+|examples?|similar|see|depends?|already)\b/i;

function inside(directory: string, entry: WrittenEntry): WrittenEntry {
  if (!entry.path || entry.path.startsWith(directory)) return entry;
  return { ...entry, text: directory + entry.path, path: pathOf(directory + entry.path, true) };
}

function spreadFence(part: Part): Part[] {
  if (!isFence(part)) return [part];
  const rows = part.text
    .split("\n")
    .flatMap((row, at) => (row.trim() ? { text: withoutBullet(row.trim()), line: part.line + 1 + at, depth: 0 } : []));
  // Anything but a plain list of files is a sample of code.
  const isList = rows.every(({ text }) => !text.includes("=") && headOf(text.replace(/,$/, "")));
  return isList ? rows : [{ text: `Block of text: ${rows[0]?.text ?? ""}`, line: part.line, depth: 0 }];
}

const UNFINISHED = /\b(?:in|as|of|to|from|like|with|by|on|for|see|not|the|except|than|or|using|uses?)$/;

function joinWrapped(parts: Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    const open = last?.depth === 0 && part.depth === 0 && part.line - last.line <= 4;
    if (open && (hasOpenBracket(last.text) || UNFINISHED.test(last.text.slice(-12)))) last.text += ` ${part.text}`;
    else joined.push({ ...part });
  }
  return joined;
}
