import { lstat } from "node:fs/promises";
import { join, posix } from "node:path";
import ignore from "ignore";
import { type FileChange, inWords } from "../../contract/contract.ts";
import type { Entry, PlannedFile, Revision } from "../../contract/revision.ts";
import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { entriesOf, filesUnder } from "../reading/listing.ts";
import { isVisible, type Visibility, visibilityOf } from "../reading/visibility.ts";
import type { Target } from "../target.ts";
import { ifAbsent } from "./faults.ts";
import { linkAt } from "./links.ts";
import { locate, parentOf } from "./paths.ts";
import { missingFolderOf } from "./snapshot.ts";

export interface Resolution {
  /** With real target-relative paths, once each, in order. */
  files: PlannedFile[];
  /** The file that each entry names, or nothing where it is unresolved. */
  each: (FileChange | undefined)[];
  unresolved: (Revision["unresolved"][number] & { isHidden?: boolean })[];
  corrected: NonNullable<Revision["corrected"]>;
}

type Doubt = { reason: string; candidates: string[]; isHidden?: boolean };
type Find = (matches: (path: string) => boolean) => Promise<string[]>;

const CANDIDATES = 20;

/** In scripts that have no spaces, the verb touches the path: 新建src/new.js, src/new.jsを作成. */
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}]+";
const FUSED_AT_END = new RegExp(`(?<=\\.\\w{1,8})${UNSPACED}$`, "u");
const FUSED = new RegExp(`^${UNSPACED}(?=[A-Za-z])|${FUSED_AT_END.source}`, "gu");

/** Turns a contract's entries into exact files. In doubt an entry authorizes nothing, and offers what it may mean. */
export async function resolveEntries(target: Target, entries: Entry[], trusted: string[]): Promise<Resolution> {
  const visibility = await visibilityOf(target);
  let tree: Promise<string[]> | undefined;
  const find: Find = async (matches) => {
    tree ??= filesUnder(visibility, "", isVisible);
    return (await tree).filter(matches).slice(0, CANDIDATES);
  };

  const files = new Map<string, FileChange>();
  const unresolved: Resolution["unresolved"] = [];
  const each: Resolution["each"] = [];
  const corrected: Resolution["corrected"] = [];
  for (const { text, path, given = path, action, change, replace } of entries) {
    let result: string | Doubt;
    if (Math.max(files.size, unresolved.length) >= limits.filesPerContract && !(path && files.has(path))) {
      result = { reason: `A contract holds at most ${limits.filesPerContract} files. Split the task.`, candidates: [] };
    } else {
      const resolving = path ? resolvePath(visibility, path, action, trusted, find) : resolveProse(text, find);
      result = await resolving.catch((error) => ({ reason: messageOf(error), candidates: [] }));
    }
    const file = (path: string): FileChange => ({ path, action, change, ...(replace && { replace }) });
    each.push(typeof result === "string" ? inWords(file(result)) : undefined);
    if (typeof result !== "string") {
      const asked = inWords({ change, replace }).change;
      unresolved.push({ text, ...result, ...(asked && { change: asked }), ...(action === "delete" && { action }) });
      continue;
    }
    files.set(result, joined(files.get(result), file(result)));
    const { spelled = result } = await locate(target.root, given ?? result).catch(() => ({ spelled: undefined }));
    if (spelled !== result) corrected.push({ given: spelled, path: result });
  }
  return { files: [...files.values()], each, unresolved, corrected };
}

/** A file that is listed twice gets both instructions. */
export function joined(earlier: FileChange | undefined, file: FileChange): FileChange {
  if (!earlier) return file;
  const isMechanical = ({ replace, change }: FileChange) => replace !== undefined || !change;
  const replace = [earlier, file].every(isMechanical) ? [earlier, file].flatMap((each) => each.replace ?? []) : [];
  const both = [earlier, file].map((each) => (replace.length ? each : inWords(each)));
  const change = [...new Set(both.map((each) => each.change))].filter(Boolean).join("\n");
  const action = earlier.action === file.action ? file.action : "edit";
  return { path: file.path, action, change, ...(replace.length > 0 && { replace }) };
}

/** Brackets and braces are left out, since routes such as `[id].tsx` are real names. */
export const isPattern = (text: string) => /[*?]/.test(text);

/** Reads a pattern as `.gitignore` would. */
export function matcherFor(pattern: string): (file: string) => boolean {
  const matcher = ignore({ allowRelativePaths: true }).add(pattern.replaceAll("\\", "/").replace(/^\.\//, "/"));
  return (file) => matcher.ignores(file);
}

/** A path that the developer typed or picked: taken literally, and allowed even if ignored. */
export async function resolveChosen({ root }: Target, path: string): Promise<string> {
  const exact = await lstat(join(root, path)).catch(() => undefined);
  // Explorer's "Copy as path" adds the quotes.
  const typed = exact ? path : path.trim().replace(/^"(.*)"$/, "$1");
  if (!typed) throw new Error("The path is empty. Name a file.");
  const { real } = await locate(root, typed);
  const stats = await lstat(join(root, real)).catch(ifAbsent);
  if (!stats && isPattern(typed)) throw new Error(`${typed} is a pattern, and names no file. Pick its matches.`);
  if (stats?.isDirectory() || /[\\/]$/.test(typed)) throw new Error(`${typed} is a directory. Name a file in it.`);
  if (stats && !stats.isFile()) throw new Error(`${typed} is not an ordinary file. Choose another one.`);
  await missingFolderOf(root, real);
  return real;
}

async function resolvePath(
  visibility: Visibility,
  path: string,
  action: Entry["action"],
  trusted: string[],
  find: Find,
): Promise<string | Doubt> {
  const { target } = visibility;
  const link = action === "delete" && (await linkNamed(target, path));
  if (link && (trusted.includes(link) || (await visibility.verdictOf(link)) === "visible")) return link;
  const location = await locate(target.root, path);
  const stats = await lstat(join(target.root, location.real)).catch(ifAbsent);
  if (stats?.isDirectory()) {
    const candidates = await find((file) => !location.real || file.startsWith(`${location.real}/`));
    return { reason: "This is a directory. Pick the files in it.", candidates };
  }
  const real = link || (await resolveChosen(target, path));
  if (trusted.includes(real)) return real;

  const verdict = await visibility.verdictAt(location);
  if (verdict !== "visible") {
    const cause = verdict === "secret" ? "This file may hold secrets" : "This file is ignored by git or .clineignore";
    return {
      reason: `${cause}. Add it yourself to let the model see and change it.`,
      candidates: [real],
      isHidden: true,
    };
  }
  if (stats || real !== location.spelled) return real;

  // What does not exist is a new file, unless it looks like a loose name for one that does.
  const isBare = action !== "create" && !/[\\/]/.test(path);
  const folded = fold(real);
  const missing = await missingFolderOf(target.root, real);
  const unfused = real.replace(missing === real.split("/")[0] || !real.includes("/") ? FUSED : FUSED_AT_END, "");
  if (unfused !== real)
    return { reason: "A word seems to be joined to this path. Pick one.", candidates: [unfused, real] };
  const loose = isBare || missing !== undefined;
  const alike = loose ? await find((file) => `/${fold(file)}`.endsWith(`/${folded}`)) : await twinsOf(visibility, real);
  const [only, ...others] = alike;
  if (!only) return real;
  // A wrong guess at what to delete would cost a file.
  if (isBare && others.length === 0 && only.endsWith(`/${real}`) && action !== "delete")
    return resolveChosen(target, only);
  if (isBare && others.length) return { reason: "Several files have this name. Pick one.", candidates: alike };
  return { reason: "There is no such file, but a similar path exists. Pick one.", candidates: [...alike, real] };
}

/** A deletion is about the link itself, wherever that leads. */
async function linkNamed({ root }: Target, path: string): Promise<string | undefined> {
  const { dir, base } = posix.parse(path.replaceAll("\\", "/"));
  const link = posix.join((await locate(root, dir)).real, base);
  return (await linkAt(root, link)) && link;
}

async function twinsOf(visibility: Visibility, path: string): Promise<string[]> {
  const siblings = await entriesOf(visibility, parentOf(path), isVisible);
  return siblings.filter((entry) => !entry.isFolder && fold(entry.path) === fold(path)).map((entry) => entry.path);
}

async function resolveProse(text: string, find: Find): Promise<Doubt> {
  const words = text.slice(0, 300).split(/[\s`"']+/);
  const pattern = words.find((word) => /\*|\/$/.test(word) && /\w/.test(word) && word.split("*").length < 8);
  if (!pattern) return { reason: "This names no single file. Pick the files that it means.", candidates: [] };
  const candidates = await find(matcherFor(pattern));
  return { reason: "A directory or a pattern authorizes nothing. Pick the files that it means.", candidates };
}

function fold(path: string): string {
  return path.normalize().toLowerCase();
}
