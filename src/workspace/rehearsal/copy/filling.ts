import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { copyFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { promisify } from "node:util";
import { codeOf } from "../../../errors.ts";
import { limits } from "../../../limits.ts";
import { POINTS_AT_SOURCE } from "../environments.ts";
import type { Setting } from "../layout.ts";
import { childOf, realOf } from "../paths.ts";
import { BUILD_FILE, destinationOf } from "../reach.ts";
import { type Entry, type Folder, isSecretFile, pauser } from "../walk.ts";
import type { Plan } from "./plan.ts";
import { baseOf, discard, type Stamps, stampOfCopy } from "./pruning.ts";
import { changedText, type Redirect } from "./redirect.ts";

// Copies what a copy lacks. No file is ever written in place, since a trial may have made it a link to a real one.

const AT_ONCE = 32;
const PROGRESS_MS = 250;
const CLONED_BYTES = 256 * 1024;

/** A compiler can put the project's path into a program, where it cannot be redirected. So these are built again. */
const COMPILED = /\.(?:rs|c|cc|cpp|cxx|m|mm|swift)$/;

/** Generated sources keep their times, or every dependency that has some would be built again too. */
const IN_BUILD_FOLDER = /[\\/](?:target|_?build)[\\/]/;

/** The files in which installers note the project's path. */
const PATH_NOTES =
  /^(?:pyvenv\.cfg|direct_url\.json|\.(?:modules\.yaml|pnpm-.*|pnp\..*|package-map\.json)|CMakeCache\.txt)$/;
const PROGRAM_FOLDER = /[\\/](?:\.?bin|Scripts|\.prisma[\\/]client)$/;

/** Whether the project's path in this file is to be redirected. A path as short as `/app` could mean anything in code. */
export function mayNameProject(top: string, folder: Folder, entry: Entry): boolean {
  const { name } = entry;
  if (PATH_NOTES.test(name) || POINTS_AT_SOURCE.test(name) || PROGRAM_FOLDER.test(folder.path)) return true;
  if (folder.zone === "installed") return false;
  const isShort = dirname(dirname(top)) === dirname(top);
  return !isShort || folder.zone !== "own" || BUILD_FILE.test(name) || isSecretFile(folder, entry);
}

/** Brings a pruned copy up to date with the plan. What cannot be read joins the plan's `leftOut`. */
export async function fill(setting: Setting, home: string, plan: Plan, stamps: Stamps, redirect: Redirect) {
  const { top, signal, onProgress } = setting;
  const pause = pauser(signal);
  const roots = plan.reach.roots.map(({ path }) => path).join("\0");
  const missing: [Folder, Entry][] = [];
  const knownIn = (folder: Folder) => stampsIn(stamps, redirect.path(folder.path));
  function note(folder: Folder, entry: Entry): void {
    const stats = fs.lstatSync(redirect.path(childOf(folder.path, entry.name)));
    knownIn(folder).set(entry.name, [realStamp(entry), stampOfCopy(stats)]);
  }

  for (const folder of plan.folders) {
    await pause();
    const [copy, known] = [redirect.path(folder.path), knownIn(folder)];
    if (dirname(folder.path) === folder.path) makeDrive(baseOf(home), copy, stamps);
    const isRedirected = (entry: Entry) =>
      entry.kind === "link" || (entry.kind === "file" && mayNameProject(top, folder, entry));
    const isCurrent = (entry: Entry) =>
      known.get(entry.name)?.[0] === realStamp(entry) && (roots === stamps.roots || !isRedirected(entry));
    const outdated = folder.entries.filter((entry) => !isCurrent(entry));
    if (folder.entries.length - outdated.length < known.size) {
      const current = new Set(folder.entries.filter(isCurrent).map(({ name }) => name));
      for (const name of known.keys()) if (!current.has(name) && known.delete(name)) discard(home, childOf(copy, name));
    }
    for (const entry of outdated) {
      if (entry.kind !== "folder") missing.push([folder, entry]);
      else {
        fs.mkdirSync(childOf(copy, entry.name), { recursive: true, mode: (entry.facts?.mode ?? 0) | 0o700 });
        note(folder, entry);
      }
    }
  }
  stamps.roots = roots;

  const queue = missing.values();
  let [done, toldAt] = [0, 0];
  async function work(): Promise<void> {
    for (const [folder, entry] of queue) {
      await pause();
      if (await putEntry(top, folder, entry, redirect)) note(folder, entry);
      else plan.leftOut.push(childOf(folder.path, entry.name));
      if (++done < missing.length && performance.now() - toldAt < PROGRESS_MS) continue;
      toldAt = performance.now();
      onProgress?.({ done, total: missing.length });
    }
  }
  // Wait for all of them, even after a failure, so that nothing still writes when the copy's lock is released.
  for (const result of await Promise.allSettled(Array.from({ length: AT_ONCE }, work)))
    if (result.status === "rejected") throw result.reason;

  const now = new Date();
  for (const folder of plan.folders.filter(
    ({ zone, path }) => zone === "own" && !IN_BUILD_FOLDER.test(path.slice(top.length)),
  )) {
    await pause();
    for (const entry of folder.entries) {
      if (entry.kind !== "file" || !COMPILED.test(entry.name) || !knownIn(folder).has(entry.name)) continue;
      fs.utimesSync(redirect.path(childOf(folder.path, entry.name)), now, now);
      note(folder, entry);
    }
  }
}

const realStamp = ({ kind, facts }: Entry) => (kind === "folder" ? 0 : (facts?.stamp ?? 0));

function stampsIn({ folders }: Stamps, copy: string): Map<string, [number, number]> {
  const known = folders.get(copy) ?? new Map();
  folders.set(copy, known);
  return known;
}

/** On Windows each drive or share has a folder of its own under the base. */
function makeDrive(base: string, drive: string, stamps: Stamps): void {
  fs.mkdirSync(drive, { recursive: true });
  for (let path = drive; path !== base; path = dirname(path))
    stampsIn(stamps, dirname(path)).set(basename(path), [0, stampOfCopy(fs.lstatSync(path))]);
}

/** Copies a file or a link. False if it cannot be read, or has gone. */
export async function putEntry(top: string, folder: Folder, entry: Entry, redirect: Redirect): Promise<boolean> {
  const real = childOf(folder.path, entry.name);
  const copy = redirect.path(real);
  const { size = 0, mode = 0, mtimeMs = 0 } = entry.facts ?? {};
  try {
    if (entry.kind === "link") {
      linkTo(destinationInCopy(real, redirect), copy, real);
      return true;
    }
    const bytes = size <= limits.fileBytes && mayNameProject(top, folder, entry) && textIn(real, size);
    const changed = bytes && changedText(bytes, redirect.text);
    if (changed && changed !== bytes) fs.writeFileSync(copy, changed, { mode, flag: "wx" });
    else await clone(real, copy, size);
    fs.utimesSync(copy, mtimeMs / 1000, mtimeMs / 1000);
    return true;
  } catch (error) {
    if (["ENOSPC", "EDQUOT"].includes(codeOf(error) ?? ""))
      throw new Error("The disk is too full for a copy of the project. Free some space.");
    return false;
  }
}

/** The bytes of a file, unless it is large and its start shows that it is no text. */
function textIn(path: string, size: number): Buffer | undefined {
  const file = fs.openSync(path, "r");
  try {
    const start = Buffer.allocUnsafe(Math.min(size, 16_384));
    const read = start.subarray(0, fs.readSync(file, start, 0, start.length, 0));
    return read.includes(0) ? undefined : size > read.length ? fs.readFileSync(file) : read;
  } finally {
    fs.closeSync(file);
  }
}

/** Node never clones on macOS. `cp -c` does, and starting it pays only for a large file. */
async function clone(real: string, copy: string, size: number): Promise<void> {
  const plain = () => copyFile(real, copy, fs.constants.COPYFILE_FICLONE);
  if (process.platform !== "darwin" || size < CLONED_BYTES) return plain();
  await promisify(execFile)("/bin/cp", ["-c", real, copy]).catch(plain);
}

/** A link into a copied folder leads to that folder's copy. Any other leads where it did. */
function destinationInCopy(link: string, redirect: Redirect): string {
  const spelled = destinationOf(link);
  const destination = resolve(dirname(link), spelled);
  if (redirect.covers(destination)) return isAbsolute(spelled) ? redirect.path(destination) : spelled;
  const real = realOf(link) ?? destination;
  return redirect.covers(real) ? redirect.path(real) : destination;
}

/** Windows lets anyone link to a folder, but not to a file. `real` is what the link stands for. */
export function linkTo(destination: string, link: string, real = destination): void {
  if (process.platform !== "win32") fs.symlinkSync(destination, link);
  else if (fs.statSync(real).isDirectory()) fs.symlinkSync(resolve(dirname(link), destination), link, "junction");
  else fs.copyFileSync(real, link, fs.constants.COPYFILE_EXCL);
}
