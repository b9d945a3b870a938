import { NEGATION } from "../fields/labels.ts";
import { splitBullet } from "../markdown/lines.ts";
import { type Part, saysNone } from "../markdown/parts.ts";
import { hasOpenBracket, maskAsides, spansOf, splitOutside } from "../markdown/spans.ts";
import { EXACT, hasExtension, isWellKnownFile, pathOf } from "./paths.ts";

export interface WrittenEntry {
  /** As written, for display. */
  text: string;
  /** A candidate with `/` separators. It may be absolute, lead outside or be a bare name. */
  path?: string;
  /** What the contract says about the file. */
  note?: string;
  line: number;
}

/** The entries of a list of files. Only a path at the head of an item counts, never one that it mentions. */
export function readEntries(parts: Part[]): WrittenEntry[] {
  const entries: WrittenEntry[] = [];
  const parents: { depth: number; text: string; isFile: boolean; denies: boolean }[] = [];
  const items = joinWrapped(parts.flatMap(spreadFence));
  for (const [at, { text, depth, line }] of items.entries()) {
    const isIntro = /[:：]$/.test(text);
    // A sentence that ends in a colon also governs the plain lines after it.
    const level = depth || (isIntro ? -1 : 0);
    while (parents.length && (parents.at(-1)?.depth ?? 0) >= level) parents.pop();
    const parent = parents.at(-1);
    if (parent?.isFile && parent.depth > 0) continue;

    const directory = /^`?([^\s`]+\/)`?:?$/.exec(parent?.text ?? "")?.[1];
    const denial = parents.find((outer) => outer.denies)?.text.slice(0, 200);
    const found = denial ? [{ text: `${denial} ${text}`, line }] : entriesIn(text, line);
    const isFile = found.some((entry) => entry.path);
    const isGroup = !isFile && (isIntro || depth > 0) && (items[at + 1]?.depth ?? -2) > level;
    if (!isGroup) for (const entry of found) entries.push(directory ? inside(directory, entry) : entry);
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
  const pieces = splitOutside(list, SEPARATOR).map((piece) => ({ ...piece, head: headOf(piece.text) }));
  const entries: WrittenEntry[] = [];
  for (let at = 0; at < pieces.length; at++) {
    const piece = pieces[at];
    if (!piece) break;
    const { start, head } = piece;
    // A remark runs on over commas, up to the next file that has a remark of its own.
    const isSentence = piece.text.includes(" ") && (NEGATION.test(piece.text) || mentionsFile(piece.text));
    const runsOn = head ? head.openEnded : isSentence;
    const first = at;
    while (runsOn && at + 1 < pieces.length && !(head && pieces[at + 1]?.head?.openEnded)) at++;
    const last = pieces[at] ?? piece;
    const whole = at === first ? piece.text : list.slice(start, list.indexOf(last.text, last.start) + last.text.length);
    const written = whole.trim().replace(/^`([^`\s]+)`$/, "$1");
    const note = head && `${head.note}${whole.trim().slice(piece.text.length)}`;
    if (!head) entries.push({ text: written, line });
    else if (head.paths.length > 1) for (const path of head.paths) entries.push({ text: path, path, line });
    else entries.push({ text: written, path: head.paths[0], ...(note ? { note } : {}), line });
  }
  return entries;
}

function mentionsFile(text: string): boolean {
  return text.split(/[\s`,;()]+/).some((word) => hasExtension(word.replace(/[.:]$/, "")));
}

const SEPARATOR = /[,;、，；](?: (?:and|plus) )?|(?<=[`)"]|\.\w{1,8}|file) (?:and|&|\+) |(?<=`) (?=`)/g;
const ACTION =
  /^(?:[[(](new|create|add|modify|edit|update|delete|remove)[\])]|(new(?: file)?|create|add|modify|edit|update|change|delete|remove|only|file|path)(?:[:：]| [-–—])?) +/i;
const REMARK = /\s(?:[-–—]{1,2}|#|\/\/|→|->|=>)\s|—|[:：](?=\s|$)|：|\s\(_*\)?(?=[.,:;]?(?:\s|$))|\(_*\)$/;
const ASIDE_MARK = /^(?:[-–—]{1,2}|[:：#→]|\/\/|->|=>)(?!>)\s*/;
const PLAIN_REMARK = /^(?:\(|（|\[|(?:to|for|only|with|lines?|new|add|update)\b)/i;
const LEAVES_ALONE =
  /(?:^|[(（[;,—–] ?)(?:read[- ]?only|(?:for )?(?:reference|context|inspect(?:ion)?|read)(?: only)?|unchanged|untouched|^(?:none|nothing|n\/a)(?=\.?$)|(?:(?:must|should) )?(?:stays?|remains?) (?:as is|unchanged|the same)|no (?:changes?|edits?|modifications?)(?: (?:needed|required|expected))?|(?:(?:do|does|must|will|should|shall|need) not|(?:do|does|must|wo|should)n['’]t|no need|not|never)(?: to)?(?: be)? (?:modif\w+|touch\w*|chang\w+|edit\w*|needed)(?: (?:it|this(?: file)?))?|(?:leave|keep) (?:it )?(?:as is|alone|unchanged)|out of scope|forbidden|excluded)\.?(?:$|[)）\];,]| [-–—])/i;
const ABOUT_OTHER_FILES = /\b(?:evidence|reasons?|inspect\w*|preserv\w+|examples?|similar|see|depends?|already)\b/i;

function headOf(piece: string): { paths: string[]; note: string; openEnded: boolean } | undefined {
  if (piece.length > 4096) return undefined;
  const action = ACTION.exec(piece);
  const text = piece
    .slice(action?.[0].length ?? 0)
    .replace(/^\[([^[\]]+)\]\([^()\s]*\)/, "$1")
    .replace(/^(\*|_(?=`))([^*]+?)\1(?=$|\s)/, "$2");
  const [span] = spansOf(text);
  const quote = /^["'“‘]([^"“”‘’']+)["'”’]/.exec(text);
  const quoted =
    span?.start === 0 ? { name: span.code, end: span.end } : quote && { name: quote[1], end: quote[0].length };
  const end = quoted?.end ?? bareEnd(text);
  const name =
    quoted?.name ??
    text
      .slice(0, end)
      .trim()
      .replace(/[.。]$/, "");
  let tail = text.slice(end).trim();

  const exact = span?.start === 0 && tail.startsWith(EXACT);
  tail = (exact ? tail.slice(EXACT.length) : tail).replace(/^:\d+(?:-\d+)?|^[.。]$/, "").trim();
  const remark = tail.replace(ASIDE_MARK, "");
  const renames = /^(?:→|->|=>|to )/.test(tail) && mentionsFile(tail.split(" ", 2).join(" "));
  if ((tail && remark === tail && !PLAIN_REMARK.test(tail)) || renames || LEAVES_ALONE.test(remark)) return undefined;

  const words = quoted ? [name] : name.split(/ +/);
  const names = words.length > 1 && words.every((word) => hasExtension(word)) ? words : [name];
  const paths = exact ? [name] : names.flatMap((word) => pathOf(word, !!quoted) ?? []);
  if (paths.length < names.length) return undefined;
  const verb = (action?.[1] ?? action?.[2] ?? "").toLowerCase();
  const aside = /^\(_*\)\.?$/.test(maskAsides(remark));
  const note = [
    /^(?:new|create|delete|remove)/.test(verb) ? verb : "",
    aside ? remark.replace(/^.|.\.?$/g, "") : remark,
  ];
  return { paths, note: note.filter(Boolean).join(": "), openEnded: remark !== "" && !aside };
}

function bareEnd(text: string): number {
  const remark = REMARK.exec(maskAsides(text))?.index ?? text.length;
  const [word = "", next = ""] = text.slice(0, remark).split(" ", 2);
  return (hasExtension(word) || isWellKnownFile(word)) && PLAIN_REMARK.test(next) && !hasExtension(next)
    ? word.length
    : remark;
}

function inside(directory: string, entry: WrittenEntry): WrittenEntry {
  if (!entry.path || entry.path.startsWith(directory)) return entry;
  const path = pathOf(directory + entry.path, true);
  return { ...entry, text: directory + entry.path, path };
}

function spreadFence(part: Part): Part[] {
  if (part.language === undefined) return [part];
  const lines = part.text.split("\n").map((text, at) => ({ text: text.trim(), line: part.line + 1 + at }));
  const listed = lines
    .filter(({ text }) => text)
    .map((row) => ({ ...row, text: splitBullet(row.text)?.text ?? row.text }));
  // Anything but a plain list of files is a sample of code.
  const isList = listed.every(({ text }) => !text.includes("=") && headOf(text.replace(/,$/, "")));
  if (isList) return listed.map((row) => ({ ...row, depth: 0 }));
  return [{ text: `Block of text: ${listed[0]?.text ?? ""}`, line: part.line, depth: 0 }];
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
