import { constants, type Dirent } from "node:fs";
import { copyFile, lstat, mkdir, readdir, readFile, readlink, rmdir, stat, symlink, utimes } from "node:fs/promises";
import { devNull } from "node:os";
import { basename, dirname, extname, join, resolve } from "node:path";
import { limits } from "../../limits.ts";
import { ifAbsent } from "../files/faults.ts";
import { foldersAbove, locate, parentOf, within } from "../files/paths.ts";
import { readProjectFile } from "../files/snapshot.ts";
import { inBatches } from "../git/marks.ts";
import { gitIn } from "../git/process.ts";
import { gitFolderOf, spelling } from "../git/repository.ts";
import { invocationOf } from "../programs/shells.ts";
import { type Visibility, visibilityOf } from "../reading/visibility.ts";
import { type Layout, putFile, type Setting } from "./layout.ts";
import { redirectPython } from "./python.ts";
import { allOf, type Folder, foldersOf, pathOf } from "./walk.ts";

/** The files in which a build could be told the project's own path. */
const BUILD_FILE =
  /^(?:go\.(?:mod|work)|package\.json|[jt]sconfig.*\.json|pom\.xml|Makefile|conftest\.py)$|\.(?:toml|gradle|kts|ini|sh|config\.\w+)$/;

const BUILD_OUTPUT = /^\.?(?:target|_?build.*|dist|out|bin|obj|next|nuxt|turbo|gradle|coverage|tmp|logs?|.*cache_*)$/i;

/**
 * A copy of the project in a temporary folder. Installed dependencies are reached through links, and whatever leads
 * from them back into the project is turned towards the copy. Build output is copied, so that no build writes to the
 * project's own.
 */
export async function buildCopy(setting: Setting): Promise<Layout> {
  const { target, top, drafts, scratch, environment, signal } = setting;
  const { fromTop, fromRoot } = spelling(top, target.root);
  const copy = join(scratch, "copy", basename(top));
  const root = join(copy, fromTop(""));
  const [inProject, inCopy] = [(path: string) => join(top, path), (path: string) => join(copy, path)];
  const namesTop = new RegExp(`(?<![\\w.-])${top.replace(/[^\w]/g, "\\$&")}(?![\\w.-])`, "g");
  const redirected = (text: string) => text.replace(namesTop, () => copy);
  let blind: string | undefined;

  /** Windows lets anyone link to a folder, but not to a file. */
  async function link(to: string, path: string): Promise<void> {
    if (process.platform !== "win32") return symlink(to, inCopy(path));
    const isFolder = (await stat(inProject(path)).catch(() => undefined))?.isDirectory();
    await (isFolder ? symlink(to, inCopy(path), "junction") : copyFile(inProject(path), inCopy(path)).catch(() => {}));
  }

  /** A source file gets a new time, so that no build takes its output from the project for up to date. */
  async function place(folder: string, entry: Dirent, keepsTime: boolean): Promise<void> {
    const path = pathOf(folder, entry);
    if (entry.isSymbolicLink()) {
      const to = resolve(inProject(folder), await readlink(inProject(path)));
      const inner = within(top, to);
      return link(inner === undefined ? to : inCopy(inner), path);
    }
    if (!entry.isFile()) return;
    await copyFile(inProject(path), inCopy(path), constants.COPYFILE_FICLONE);
    const { atimeMs, mtimeMs } = keepsTime ? await stat(inProject(path)) : { atimeMs: Date.now(), mtimeMs: Date.now() };
    await utimes(inCopy(path), atimeMs / 1000, mtimeMs / 1000);
    if (!keepsTime && BUILD_FILE.test(entry.name) && (await readFile(inCopy(path), "utf8")).match(namesTop))
      blind = `${fromRoot(path)} names the project's own folder`;
  }

  /** Each package gets a link of its own, so that those of the workspace can lead to the copy. */
  async function linkPackages(folder: string): Promise<void> {
    await mkdir(inCopy(folder), { recursive: true });
    await inBatches(await readdir(inProject(folder), { withFileTypes: true }).catch(() => []), async (entry) => {
      const path = pathOf(folder, entry);
      if (!entry.isDirectory()) return place(folder, entry, true);
      if (entry.name === ".bin" || entry.name.startsWith("@")) return linkPackages(path);
      // Tools write to these.
      if (!/^\.(?:cache|tmp|vite.*)$/.test(entry.name)) await link(inProject(path), path);
    });
  }

  const { verdictOf } = await visibilityOf({ ...target, root: top, readable: [], drafts: undefined }, true);
  const { sources, outputs, leftOut, linked } = await sorted(top, await foldersOf(setting), verdictOf);
  const folders = [...sources, ...outputs];
  for (const folder of folders) {
    signal.throwIfAborted();
    await mkdir(inCopy(folder.path), { recursive: true });
    const isIgnored = async (entry: Dirent) =>
      outputs.has(folder) || (await verdictOf(pathOf(folder.path, entry))) === "ignored";
    await inBatches(folder.entries, async (entry) => place(folder.path, entry, await isIgnored(entry)).catch(ifAbsent));
  }
  const [hidden, installed] = [allOf(folders, "hidden"), allOf(folders, "installed")];
  for (const { path, entry } of hidden)
    await (entry.isDirectory() ? mkdir(inCopy(path)) : putFile(copy, path, { bytes: "" }));
  for (const { path, entry } of installed)
    await (entry.name === "node_modules" ? linkPackages(path) : link(inProject(path), path));
  const languages = new Set([...drafts.keys()].map(extname));
  for (const { path, files } of linked) {
    await link(inProject(path), path);
    // Code there finds the project by its own real path, as Composer's loader does.
    if (files.some((file) => languages.has(extname(file))))
      blind = `${fromRoot(path)} is too large to copy, and its code may load the project's own files`;
  }
  await shareHistory(top, copy, signal);
  // Deletions come first, since on some disks two paths that differ in case are one file.
  for (const [path, file] of [...drafts].sort(([, one], [, other]) => Number(!!one) - Number(!!other))) {
    // This refuses a path in a linked folder, which is the project's own.
    await locate(root, parentOf(path));
    await putFile(root, path, file);
    // Python would still import an empty folder.
    for (const folder of file ? [] : foldersAbove(path).reverse()) await rmdir(join(root, folder)).catch(() => {});
  }

  const python = await redirectPython(
    setting,
    copy,
    installed.map(({ path }) => inProject(path)),
  );
  const variables = Object.entries(environment).map(([name, value = ""]) => [name, redirected(value)]);
  const env = python.environment(Object.fromEntries(variables));
  return {
    hidden: [...hidden.map(({ path }) => path), ...leftOut].map(fromRoot),
    invocation: async (command, shell) => {
      const invocation = invocationOf(redirected(command), root, shell);
      return { ...invocation, env: { ...env, ...invocation.env } };
    },
    asInProject: (output) => output.replaceAll(copy, () => top),
    read: async (path) => (await readProjectFile(root, path).catch(() => undefined))?.bytes,
    whyBlind: async () => blind ?? (await python.whyBlind()),
  };
}

/** Sorts the folders. An ignored one is copied while there is room. Past that, build output is left out, and the rest is linked. */
async function sorted(top: string, folders: Folder[], verdictOf: Visibility["verdictOf"]) {
  const sources: Folder[] = [];
  const ignored = new Map<string, Folder[]>();
  const groupOf = new Map<string, Folder[]>();
  for (const folder of folders) {
    let group = groupOf.get(dirname(folder.path));
    if (!group && folder.path && (await verdictOf(folder.path, true)) === "ignored") {
      group = [];
      ignored.set(folder.path, group);
    }
    (group ?? sources).push(folder);
    if (group) groupOf.set(folder.path, group);
  }

  const outputs = new Set<Folder>();
  const leftOut: string[] = [];
  const linked: { path: string; files: string[] }[] = [];
  let room: { files: number; bytes: number } = { files: limits.copiedOutputFiles, bytes: limits.copiedOutputBytes };
  for (const [path, group] of ignored) {
    const files = group.flatMap((folder) => folder.entries.map((entry) => join(top, pathOf(folder.path, entry))));
    // A CMake build folder would build the project's own sources, wherever it is.
    const isTied = files.some((file) => basename(file) === "CMakeCache.txt");
    const mayFit = files.length <= room.files && !isTied;
    const sizes = mayFit ? await inBatches(files, async (file) => (await lstat(file).catch(ifAbsent))?.size ?? 0) : [];
    const bytes = sizes.reduce((sum, size) => sum + size, 0);
    if (mayFit && bytes <= room.bytes) {
      room = { files: room.files - files.length, bytes: room.bytes - bytes };
      for (const folder of group) outputs.add(folder);
    } else if (isTied || BUILD_OUTPUT.test(basename(path))) leftOut.push(path);
    else linked.push({ path, files });
  }
  return { sources, outputs, leftOut, linked };
}

/** Some builds ask git for a version. The copy gets a repository of its own, which reads the project's objects. */
async function shareHistory(top: string, copy: string, signal: AbortSignal): Promise<void> {
  if (!(await gitFolderOf(top))) return;
  const git = (...args: string[]) => gitIn(copy, signal)(["-c", `core.hooksPath=${devNull}`, ...args]).catch(() => {});
  if (!(await git("clone", "--quiet", "--bare", "--shared", "--template=", "--", top, ".git"))?.ok) return;
  await git("config", "core.bare", "false");
  await git("config", "--remove-section", "remote.origin");
  await git("read-tree", "HEAD");
}
