import { existsSync, type Stats } from "node:fs";
import { lstat, readdir, readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { firstChars } from "../../text/cutting.ts";
import { printable, UNPRINTABLE } from "../../text/printable.ts";
import { gitFolderOf } from "../git/repository.ts";
import { explained, ifAbsent } from "./faults.ts";

const LONGEST_PATH = 4096;
const WINDOWS_ALIAS = /[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

export interface Location {
  /** Target-relative, with links followed and the case as on disk. Empty for the target itself. */
  real: string;
  /** Target-relative, before links are followed. */
  spelled: string;
}

/** Where a path leads, whether or not it exists. Throws unless that is inside the target and outside git's own files. */
export async function locate(root: string, path: string): Promise<Location> {
  if (path.length > LONGEST_PATH) throw new Error(`${firstChars(path, 60)}… is too long for a path. Shorten it.`);
  if (UNPRINTABLE.test(path)) throw new Error(`${printable(path)} has a control character in it. Use a plain name.`);
  const outside = new Error(`${path} is outside the target folder. Use a relative path, such as src/a.ts.`);
  const slashed = path.replaceAll("\\", "/");
  const foreign = process.platform !== "win32" && /^[a-z]:\//i.test(slashed);
  // On Windows, merely resolving a network path signs in to its server.
  const remote = slashed.startsWith("//") && within(root, resolve(root, slashed)) === undefined;
  if (foreign || remote || slashed.startsWith("~/")) throw outside;

  const absolute = resolve(root, slashed);
  const inside = within(root, absolute);
  const destination = await follow(absolute).catch((error) => {
    throw inside === undefined ? outside : explained(error, path, "read");
  });
  const real = within(root, destination);
  if (real === undefined) throw outside;
  const spelled = inside ?? real;

  const names = [...spelled.split("/"), ...real.split("/")];
  if (names.some(isGitName) || (await inMovedGitFolder(root, real))) {
    throw new Error(`${path} is one of git's own files, which are never read or written. Choose another file.`);
  }
  if (!names.every(isPlainName)) throw new Error(`${path} is not a usable file name here. Use a plain name.`);
  return { real, spelled };
}

/** The absolute form of an approved path. Throws if a link has since made it lead elsewhere. */
export async function confine(root: string, path: string): Promise<string> {
  const { real } = await locate(root, path);
  const absolute = join(root, path);
  if (real === path || (parentOf(real) === parentOf(path) && (await isSpelledOtherwise(absolute)))) return absolute;
  throw new Error(`${path} now leads to ${real}. Put that file in the contract instead.`);
}

/** What is at exactly this path. Where the file system ignores case, `A.js` is absent while the file is `a.js`. */
export async function entryAt(absolute: string): Promise<Stats | undefined> {
  const stats = await lstat(absolute).catch(ifAbsent);
  return stats && !(await isSpelledOtherwise(absolute)) ? stats : undefined;
}

/** Only the folder's list has the true spelling. It is read only where the name in another case exists too. */
export async function isSpelledOtherwise(absolute: string): Promise<boolean> {
  const [folder, name] = [dirname(absolute), basename(absolute).normalize()];
  const other = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  if (other === name || !existsSync(join(folder, other))) return false;
  return !(await readdir(folder)).some((each) => each.normalize() === name);
}

/** Whether a file system could take this name for `.git`: any case, HFS+ ignorables, NTFS streams and short names. */
export function isGitName(name: string): boolean {
  return /^(\.git|git~\d+)[. ]*(:|$)/i.test(name.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, ""));
}

export function isPlainName(name: string): boolean {
  return !UNPRINTABLE.test(name) && !name.includes("\\") && !(process.platform === "win32" && WINDOWS_ALIAS.test(name));
}

/** `absolute` relative to `root`, or undefined when it is outside. */
export function within(root: string, absolute: string): string | undefined {
  const path = relative(root, absolute);
  return path === ".." || path.startsWith(`..${sep}`) || isAbsolute(path) ? undefined : path.split(sep).join("/");
}

/** Empty for what lies directly in the target. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** The folders above a path, topmost first, without the target itself. */
export function foldersAbove(path: string): string[] {
  const names = path.split("/");
  return names.slice(1).map((_, index) => names.slice(0, index + 1).join("/"));
}

/** `realpath` that also answers for what does not exist yet, dangling links included. */
async function follow(absolute: string, hops = 0): Promise<string> {
  const real = await realpath(absolute).catch(ifAbsent);
  if (real !== undefined || dirname(absolute) === absolute) return real ?? absolute;
  const folder = await follow(dirname(absolute), hops);
  const path = join(folder, basename(absolute));
  if (!(await lstat(path).catch(ifAbsent))?.isSymbolicLink()) return path;
  if (hops > 40) throw Object.assign(new Error("Too many links"), { code: "ELOOP" });
  return follow(resolve(folder, await readlink(path)), hops + 1);
}

/** A `.git` link or pointer file can keep the repository in a folder of any name. */
async function inMovedGitFolder(root: string, path: string): Promise<boolean> {
  const owners = ["", ...foldersAbove(path)].map((folder) => gitFolderOf(join(root, folder)));
  return (await Promise.all(owners)).some((folder) => folder && within(folder, join(root, path)) !== undefined);
}
