import { lstat } from "node:fs/promises";
import { join } from "node:path";
import ignore from "ignore";
import { messageOf } from "../errors.ts";
import { limits } from "../limits.ts";
import { ifAbsent } from "./faults.ts";
import { entriesOf, filesUnder } from "./listing.ts";
import { inSlices } from "./pace.ts";
import { locate } from "./paths.ts";
import { missingFolderOf } from "./snapshot.ts";
import type { Target } from "./target.ts";
import { type Visibility, visibilityOf } from "./visibility.ts";

export interface Resolution {
  /** Real target-relative paths, once each, in order. */
  files: string[];
  unresolved: { text: string; reason: string; candidates: string[] }[];
}

type Doubt = { reason: string; candidates: string[] };
type Find = (matches: (path: string) => boolean) => Promise<string[]>;

const CANDIDATES = 20;

/** Turns a contract's entries into exact files. In doubt an entry authorizes nothing, and offers what it may mean. */
export async function resolveEntries(
  target: Target,
  entries: { text: string; path?: string }[],
  trusted: string[],
): Promise<Resolution> {
  const visibility = await visibilityOf(target);
  let tree: Promise<string[]> | undefined;
  const find: Find = async (matches) => {
    tree ??= filesUnder(visibility, "", (verdict) => verdict === "visible");
    const all = await tree;
    const found: string[] = [];
    await inSlices(all.length, (from, to) => {
      if (found.length < CANDIDATES) found.push(...all.slice(from, to).filter(matches));
    });
    return found.slice(0, CANDIDATES);
  };

  const files = new Set<string>();
  const unresolved: Resolution["unresolved"] = [];
  for (const { text, path } of entries) {
    let result: string | Doubt;
    if (Math.max(files.size, unresolved.length) >= limits.filesPerContract) {
      if (path && files.has(path)) continue;
      result = { reason: `A contract holds at most ${limits.filesPerContract} files. Split the task.`, candidates: [] };
    } else {
      const resolving = path ? resolvePath(visibility, path, trusted, find) : resolveProse(text, find);
      result = await resolving.catch((error) => ({ reason: messageOf(error), candidates: [] }));
    }
    if (typeof result === "string") files.add(result);
    else unresolved.push({ text, ...result });
  }
  return { files: [...files], unresolved };
}

/** A path that the developer typed or picked: taken literally, and allowed even if ignored. */
export async function resolveChosen({ root }: Target, path: string): Promise<string> {
  const exact = await lstat(join(root, path)).catch(() => undefined);
  // Explorer's "Copy as path" adds the quotes.
  const typed = exact ? path : path.trim().replace(/^"(.*)"$/, "$1");
  if (!typed) throw new Error("The path is empty. Name a file.");
  const { real } = await locate(root, typed);
  const stats = await lstat(join(root, real)).catch(ifAbsent);
  if (stats?.isDirectory() || /[\\/]$/.test(typed)) throw new Error(`${typed} is a directory. Name a file in it.`);
  if (stats && !stats.isFile()) throw new Error(`${typed} is not an ordinary file. Choose another one.`);
  await missingFolderOf(root, real);
  return real;
}

async function resolvePath(
  visibility: Visibility,
  path: string,
  trusted: string[],
  find: Find,
): Promise<string | Doubt> {
  const { target } = visibility;
  const location = await locate(target.root, path);
  const stats = await lstat(join(target.root, location.real)).catch(ifAbsent);
  if (stats?.isDirectory()) {
    const candidates = await find((file) => !location.real || file.startsWith(`${location.real}/`));
    return { reason: "This is a directory. Pick the files in it.", candidates };
  }
  const real = await resolveChosen(target, path);
  if (trusted.includes(real)) return real;

  const verdict = await visibility.verdictAt(location);
  if (verdict !== "visible") {
    const cause = verdict === "secret" ? "This file may hold secrets" : "This file is ignored by git or .clineignore";
    return { reason: `${cause}. Add it yourself to let the model see and change it.`, candidates: [real] };
  }
  if (stats || real !== location.spelled) return real;

  // What does not exist is a new file, unless it looks like a loose name for one that does.
  const isBare = !/[\\/]/.test(path);
  const folded = fold(real);
  const loose = isBare || (await missingFolderOf(target.root, real)) !== undefined;
  const alike = loose ? await find((file) => `/${fold(file)}`.endsWith(`/${folded}`)) : await twinsOf(visibility, real);
  const [only, ...others] = alike;
  if (!only) return real;
  if (isBare && others.length === 0 && only.endsWith(`/${real}`)) return resolveChosen(target, only);
  if (isBare && others.length) return { reason: "Several files have this name. Pick one.", candidates: alike };
  return { reason: "There is no such file, but a similar path exists. Pick one.", candidates: [...alike, real] };
}

async function twinsOf(visibility: Visibility, path: string): Promise<string[]> {
  const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")));
  const siblings = await entriesOf(visibility, folder, (verdict) => verdict === "visible");
  return siblings.filter((entry) => !entry.isFolder && fold(entry.path) === fold(path)).map((entry) => entry.path);
}

async function resolveProse(text: string, find: Find): Promise<Doubt> {
  const words = text.slice(0, 300).split(/[\s`"']+/);
  const pattern = words.find((word) => /\*|\/$/.test(word) && /\w/.test(word) && word.split("*").length < 8);
  if (!pattern) return { reason: "This names no single file. Pick the files that it means.", candidates: [] };
  const matcher = ignore({ allowRelativePaths: true }).add(pattern.replace(/^\.\//, "/"));
  const candidates = await find((file) => matcher.ignores(file));
  return { reason: "A directory or a pattern authorizes nothing. Pick the files that it means.", candidates };
}

function fold(path: string): string {
  return path.normalize().toLowerCase();
}
