import { maskAsides, spansOf } from "../markdown/spans.ts";

/** After a span, takes it letter for letter: for names that would pass as a glob or as prose. */
export const EXACT = "(exact path)";

/** What an item of a list starts with. */
export interface Head {
  paths: string[];
  note: string;
  /** The note is in no brackets, so it may go on after a comma. */
  openEnded: boolean;
}

/** The file at the start of an item, unless what follows it is a sentence, renames it or says to leave it alone. */
export function headOf(item: string): Head | undefined {
  if (item.length > 4096) return undefined;
  const [action = "", bracketed, verb = bracketed ?? ""] = ACTION.exec(item) ?? [];
  const text = item
    .slice(action.length)
    .replace(/^\[([^[\]]+)\]\([^()\s]*\)/, "$1")
    .replace(/^(\*|_(?=`))([^*]+?)\1(?=$|\s)/, "$2");
  const { name, end, quoted } = leadingName(text);
  const after = text.slice(end).trim();
  const exact = text.startsWith("`") && quoted && after.startsWith(EXACT);
  const tail = (exact ? after.slice(EXACT.length) : after).replace(/^:\d+(?:-\d+)?|^[.。]$/, "").trim();
  const remark = tail.replace(ASIDE_MARK, "");
  const renames = /^(?:→|->|=>|to )/.test(tail) && filesMentioned(tail.split(" ", 2).join(" ")).length > 0;
  if ((tail && remark === tail && !PLAIN_REMARK.test(tail)) || renames || LEAVES_ALONE.test(remark)) return undefined;

  const words = name.split(/ +/);
  const names = !quoted && words.every(hasExtension) ? words : [name];
  const paths = exact ? [name] : names.flatMap((word) => pathOf(word, quoted) ?? []);
  if (paths.length < names.length) return undefined;
  const aside = /^\(_*\)\.?$/.test(maskAsides(remark));
  const said = aside ? remark.replace(/^.|.\.?$/g, "") : remark;
  const note = [/^(?:new|create|delete|remove)/i.test(verb) && verb.toLowerCase(), said].filter(Boolean).join(": ");
  return { paths, note, openEnded: remark !== "" && !aside };
}

/** A name in a span or in quotes, or else the words before the first remark. */
function leadingName(text: string): { name: string; end: number; quoted: boolean } {
  const [span] = spansOf(text);
  if (span?.start === 0) return { name: span.code, end: span.end, quoted: true };
  const name = /^["'“‘]([^"“”‘’']+)["'”’]/.exec(text)?.[1];
  if (name) return { name, end: name.length + 2, quoted: true };
  const words = text.slice(0, REMARK.exec(maskAsides(text))?.index);
  const [first = "", next = ""] = words.split(" ", 2);
  const isOneWord = (hasExtension(first) || isWellKnownFile(first)) && PLAIN_REMARK.test(next) && !hasExtension(next);
  const bare = isOneWord ? first : words;
  return { name: bare.trim().replace(/[.。]$/, ""), end: bare.length, quoted: false };
}

const ACTION =
  /^(?:[[(](new|create|add|modify|edit|update|delete|remove)[\])]|(new(?: file)?|create|add|modify|edit|update|change|delete|remove|only|file|path)(?:[:：]| [-–—])?) +/i;
const REMARK = /\s(?:[-–—]{1,2}|#|\/\/|→|->|=>)\s|—|[:：](?=\s|$)|：|\s\(_*\)?(?=[.,:;]?(?:\s|$))|\(_*\)$/;
const ASIDE_MARK = /^(?:[-–—]{1,2}|[:：#→]|\/\/|->|=>)(?!>)\s*/;
const PLAIN_REMARK = /^(?:\(|（|\[|(?:to|for|only|with|lines?|new|add|update)\b)/i;
const LEAVES_ALONE =
  /(?:^|[(（[;,—–] ?)(?:read[- ]?only|(?:for )?(?:reference|context|inspect(?:ion)?|read)(?: only)?|unchanged|untouched|^(?:none|nothing|n\/a)(?=\.?$)|(?:(?:must|should) )?(?:stays?|remains?) (?:as is|unchanged|the same)|no (?:changes?|edits?|modifications?)(?: (?:needed|required|expected))?|(?:(?:do|does|must|will|should|shall|need) not|(?:do|does|must|wo|should)n['’]t|no need|not|never)(?: to)?(?: be)? (?:modif\w+|touch\w*|chang\w+|edit\w*|needed)(?: (?:it|this(?: file)?))?|(?:leave|keep) (?:it )?(?:as is|alone|unchanged)|out of scope|forbidden|excluded)\.?(?:$|[)）\];,]| [-–—])/i;

/** The file that a word or a `quoted` name stands for; nothing for a directory, a glob, a URL or prose. */
export function pathOf(written: string, quoted: boolean): string | undefined {
  if (written.length > 1024 || NEVER_IN_A_PATH.test(written)) return undefined;
  let path = written.trim().replace(LINE_RANGE, "");
  if (path.includes("/") || path.includes("\\_\\_")) path = path.replace(/\\([_[\]()])/g, "$1");
  // `my\_file.py` is Markdown's escape or Windows's separator.
  else if (!quoted && /^[^\\]*\\_[^\\]*$/.test(path)) return undefined;
  path = path.replaceAll("\\", "/");
  const explicit = path.startsWith("./");
  path = path.replace(/^(?:\.\/+)+/, "");

  const name = nameOf(path);
  if (!name || name.endsWith(".") || NOT_ONE_FILE.test(path)) return undefined;
  if (path.includes(" ")) return isNameWithSpaces(path, quoted) ? path : undefined;
  if (hasExtension(name) || isWellKnownFile(name) || explicit) return path;
  return path.includes("/") && !/^(?:and\/or|n\/a|i\/o|ci\/cd)$/i.test(path) ? path : undefined;
}

export const wordsIn = (text: string) => text.split(/[\s`,;()]+/).map((word) => word.replace(/[.:]$/, ""));

/** The words of some prose that look like files. They are hints, and never authorize one. */
export const filesMentioned = (text: string) => wordsIn(text).filter(hasExtension);

/** Each bare name with its path, or with none when several share it. */
export function pathsByName(paths: string[]): Map<string, string | undefined> {
  const known = new Map<string, string | undefined>();
  for (const path of new Set(paths)) known.set(nameOf(path), known.has(nameOf(path)) ? undefined : path);
  return known;
}

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export function hasExtension(word: string): boolean {
  return /\.(?:\d?\p{L}[\p{L}\d_+-]{0,24})$/u.test(word.slice(-32)) || /\p{L}\.\d$/u.test(word.slice(-3));
}

export function isWellKnownFile(name: string): boolean {
  return /^(?:[A-Z][A-Za-z]{1,12}file|(?:make|just)file|LICEN[CS]E|README|CHANGELOG|CODEOWNERS|NOTICE|AUTHORS|COPYING|VERSION|BUILD|WORKSPACE|gradlew|mvnw)$/.test(
    name,
  );
}

const NEVER_IN_A_PATH = /[\p{Cc}\p{Cf}\u00A0\u202F*?<>|"`…]/u;
const NOT_ONE_FILE = /^~\/|\{[^{}]*,|(?:^|\/)\.{3}(?:\/|$)|(?<!^[A-Za-z]):|^(?:e\.g|i\.e)$/;
const LINE_RANGE = /(?::L?\d{1,7}(?:[-–:,]L?\d{1,7}){0,3}|#L\d{1,7}(?:-L?\d{1,7})?)$/;
const CONNECTIVE =
  /^(?:and|or|in|for|of|to|with|from|under|like|as|is|are|not|except|the|plus|including|if|see|[-–—+&→])$/;

function isNameWithSpaces(path: string, quoted: boolean): boolean {
  const words = path.split(" ");
  if (!hasExtension(path) || words.slice(0, -1).some((word) => hasExtension(word) || /[/,;]$/.test(word))) return false;
  return quoted || (!!words[0]?.includes("/") && !words.some((word) => CONNECTIVE.test(word)));
}
