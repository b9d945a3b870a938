import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import { limits } from "../../limits.ts";
import { isSecret } from "../reading/visibility.ts";
import { childOf } from "./paths.ts";

/**
 * What a folder belongs to. `installed` dependencies are needed whole, so nothing in them counts as secret. `output` is
 * a build folder outside the project, and `secret` a folder such as `.ssh`.
 */
export type Zone = "own" | "installed" | "output" | "git" | "secret";

export interface Folder {
  /** Absolute. */
  path: string;
  zone: Zone;
  entries: Entry[];
}

export interface Entry {
  name: string;
  kind: "file" | "folder" | "link";
  /** Only a deep walk has these. */
  facts?: { stamp: number; size: number; mode: number; mtimeMs: number };
}

export interface Walk {
  /** A deep walk also enters dependencies, build output and git's folder, and looks at every file. */
  isDeep: boolean;
  /** Our own folders, which can lie inside a project. */
  skipped: string[];
  /** Gets each file or folder that cannot be read. */
  onUnreadable?(path: string): void;
  signal: AbortSignal;
}

export const INSTALLED = /^(?:node_modules|\.venv|\.tox|\.nox|\.pixi|site-packages)$/;

export const has = ({ entries }: Folder, name: string) => entries.some((entry) => entry.name === name);

export const isSecretFile = ({ path, zone }: Folder, { name, kind }: Entry) =>
  kind !== "folder" &&
  (zone === "secret" || (zone === "own" && isSecret(path.endsWith(".docker") ? `.docker/${name}` : name, false)));

/** A number that changes whenever the file does. No program can set a file's `ctime` back. */
export const stampOf = ({ ctimeMs, mtimeMs, size, mode, ino }: Stats) =>
  ctimeMs + mtimeMs + size + mode + (ino % 2 ** 20);

/** Every folder under `root`, ignored ones too, each before those inside it. It follows no link. */
export async function walk(root: string, zone: Zone, how: Walk): Promise<Folder[]> {
  const pause = pauser(how.signal);
  const folders: Folder[] = [{ path: root, zone, entries: [] }];
  let count = 0;
  for (const folder of folders) {
    await pause();
    folder.entries = entriesOf(folder.path, how);
    count += folder.entries.length;
    if (count > limits.rehearsalFiles)
      throw new Error(
        `${root} is too big to rehearse: it has over ${limits.rehearsalFiles.toLocaleString("en")} files.`,
      );
    if (folder.zone === "own" && (has(folder, "pyvenv.cfg") || has(folder, "conda-meta"))) folder.zone = "installed";
    // Git's objects are never changed in place, so a copy can borrow them.
    if (folder.zone === "git" && has(folder, "HEAD"))
      folder.entries = folder.entries.filter(({ name }) => name !== "objects" && name !== "lfs");
    for (const { name, kind } of folder.entries) {
      if (kind === "folder" && (how.isDeep || isEntered(folder, name)))
        folders.push({ path: childOf(folder.path, name), zone: zoneOf(folder, name), entries: [] });
    }
  }
  return folders;
}

function zoneOf({ zone }: Folder, name: string): Zone {
  if (zone !== "own") return zone;
  if (name === ".git") return "git";
  return INSTALLED.test(name) ? "installed" : isSecret(name, true) ? "secret" : "own";
}

/** Of installed packages only the top is listed, where `npm link` puts its links. */
const isEntered = ({ path, zone }: Folder, name: string) =>
  zone === "own" || zone === "secret" ? name !== ".git" : name.startsWith("@") && basename(path) === "node_modules";

function entriesOf(folder: string, { isDeep, skipped, onUnreadable }: Walk): Entry[] {
  const entries: Entry[] = [];
  const tried = <T>(path: string, read: (path: string) => T) => {
    try {
      return read(path);
    } catch {
      return void onUnreadable?.(path);
    }
  };
  if (skipped.includes(folder)) return entries;
  if (!isDeep) {
    for (const found of tried(folder, listWithKinds) ?? []) {
      const kind = kindOf(found);
      if (kind) entries.push({ name: found.name, kind });
    }
    return entries;
  }
  // On Windows a listing takes OneDrive's files for links, and only `lstat` tells them apart.
  for (const name of tried(folder, (path) => readdirSync(path)) ?? []) {
    const stats = tried(childOf(folder, name), statsAt);
    const kind = stats && kindOf(stats);
    if (!stats || !kind) continue;
    const { size, mode, mtimeMs } = stats;
    entries.push({ name, kind, facts: { stamp: stampOf(stats), size, mode, mtimeMs } });
  }
  return entries;
}

const listWithKinds = (path: string) => readdirSync(path, { withFileTypes: true });

export const statsAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** Sockets, pipes and devices are left out. */
const kindOf = (found: Dirent | Stats) =>
  found.isFile() ? "file" : found.isDirectory() ? "folder" : found.isSymbolicLink() ? "link" : undefined;

const SLICE_MS = 10;

/**
 * Blocking calls are several times quicker for many small files, but the editor's other extensions share this thread.
 * Await the result often: it lets them run now and then, and throws once the work is stopped.
 */
export function pauser(signal: AbortSignal): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    signal.throwIfAborted();
    if (performance.now() - since < SLICE_MS) return undefined;
    return setImmediate().then(() => {
      since = performance.now();
    });
  };
}

/** The size of all files under a folder. */
export const bytesUnder = async (root: string, signal: AbortSignal) =>
  (await walk(root, "output", { isDeep: true, skipped: [], signal })).reduce((sum, folder) => sum + bytesIn(folder), 0);

const BLOCK = 4096;

/** The room that a folder's own entries take on a disk. */
export const bytesIn = ({ entries }: Folder) =>
  entries.reduce((sum, { facts }) => sum + Math.ceil((facts?.size ?? 0) / BLOCK) * BLOCK, 0);
