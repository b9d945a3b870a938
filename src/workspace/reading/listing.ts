import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { locate } from "../files/paths.ts";
import { draftsIn } from "./drafts.ts";
import { isReadable, type Verdict, type Visibility } from "./visibility.ts";

interface Entry {
  path: string;
  isFolder: boolean;
  isLink: boolean;
}

const LISTED_ENTRIES = 400;
const VISITED_FOLDERS = 1000;
const PARALLEL_FOLDERS = 8;

/** Every file under `folder` that passes, in order. Links to folders are not followed. */
export async function filesUnder(
  visibility: Visibility,
  folder: string,
  passes: (verdict: Verdict) => boolean,
  signal?: AbortSignal,
): Promise<string[]> {
  const files: string[] = [];
  const waiting = [folder];
  for (let next = 0; next < waiting.length; ) {
    signal?.throwIfAborted();
    const batch = waiting.slice(next, next + PARALLEL_FOLDERS);
    next += batch.length;
    for (const entries of await Promise.all(batch.map((path) => entriesOf(visibility, path, passes)))) {
      for (const { path, isFolder, isLink } of entries) {
        if (!isFolder) files.push(path);
        else if (!isLink) waiting.push(path);
      }
    }
  }
  return files;
}

export async function listingOf(visibility: Visibility, folder: string, signal: AbortSignal): Promise<string> {
  const { rows, omitted, closed } = await treeOf(visibility, folder, LISTED_ENTRIES, signal);
  if (omitted) rows.push(`[${omitted} more entries are cut. Use search_codebase to narrow down.]`);
  if (closed) rows.push("[Folders ending in / are not expanded. To narrow down, call list_files with one as path.]");
  return rows.join("\n") || "No files.";
}

/** As much of a tree as fits, shallowest first, so that one huge folder cannot crowd out its neighbours. */
export async function treeOf(
  visibility: Visibility,
  folder: string,
  most: number,
  signal: AbortSignal,
  staysClosed?: (folder: string) => boolean,
) {
  const top = await entriesOf(visibility, folder, isReadable);
  const shown = new Set([...top].sort((a, b) => Number(b.isFolder) - Number(a.isFolder)).slice(0, most));
  const omitted = top.length - shown.size;
  let visited = 0;
  let closed = false;
  for (const entry of shown) {
    if (!entry.isFolder) continue;
    signal.throwIfAborted();
    const inside =
      entry.isLink || staysClosed?.(entry.path) || ++visited > VISITED_FOLDERS
        ? undefined
        : await entriesOf(visibility, entry.path, isReadable);
    if (!inside || shown.size - 1 + inside.length > most) closed = true;
    else if (inside.length) {
      shown.delete(entry);
      for (const child of inside) shown.add(child);
    }
  }
  const rows = [...shown].map(({ path, isFolder }) => (isFolder ? `${path}/` : path)).sort();
  return { rows, omitted, closed };
}

export async function entriesOf(
  visibility: Visibility,
  folder: string,
  passes: (verdict: Verdict) => boolean,
): Promise<Entry[]> {
  const { root, drafts } = visibility.target;
  const drafted = draftsIn(visibility.target, folder);
  // A folder that has gone, or that the developer cannot open either, has nothing to show.
  const found = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
  const entries: Entry[] = [];
  for (const [path, isFolder] of drafted)
    if (passes(await visibility.verdictOf(path, isFolder))) entries.push({ path, isFolder, isLink: false });
  for (const item of found) {
    const path = folder ? `${folder}/${item.name}` : item.name;
    if (drafts?.has(path) || drafted.has(path)) continue;
    if (item.isSymbolicLink()) {
      const [location, stats] = await Promise.all([locate(root, path), stat(join(root, path))]).catch(() => []);
      if (!location || !(stats?.isFile() || stats?.isDirectory())) continue;
      const isFolder = stats.isDirectory();
      if (passes(await visibility.verdictAt(location, isFolder))) entries.push({ path, isFolder, isLink: true });
    } else if (item.isFile() || item.isDirectory()) {
      const isFolder = item.isDirectory();
      if (passes(await visibility.verdictOf(path, isFolder))) entries.push({ path, isFolder, isLink: false });
    }
  }
  return entries;
}
