import { readFile, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";

/** The nearest folder at or above `folder` that is a work tree. Found without git, which may not be installed. */
export async function workTreeOf(folder: string): Promise<string | undefined> {
  if (await gitFolderOf(folder)) return folder;
  return dirname(folder) === folder ? undefined : workTreeOf(dirname(folder));
}

/** The work tree of `root`, or else `root`. A repository of dotfiles holds the home folder, and is not the project's. */
export async function topOf(root: string): Promise<string> {
  const workTree = await workTreeOf(root);
  if (!workTree) return root;
  const ways = [homedir(), await realpath(homedir()).catch(homedir)].map((home) => relative(workTree, home));
  return ways.every((way) => way.split(sep)[0] === ".." || isAbsolute(way)) ? workTree : root;
}

/** Turns a path from `root` into one from the top of its work tree, and back. Either folder is the empty path. */
export function spelling(workTree: string, root: string) {
  const prefix = `/${relative(workTree, root).split(sep).join("/")}`;
  return {
    fromTop: (path: string) => posix.join(`.${prefix}`, path).replace(/^\.\/?$|\/$/, ""),
    fromRoot: (path: string) => posix.relative(prefix, `/${path}`),
  };
}

/** The real folder that `workTree/.git` is, links to or points at. */
export async function gitFolderOf(workTree: string): Promise<string | undefined> {
  const entry = join(workTree, ".git");
  const stats = await stat(entry).catch(() => undefined);
  if (!stats) return undefined;
  const pointer = stats.isDirectory() ? entry : /^gitdir: (.+)/.exec(await pointerIn(entry))?.[1];
  return pointer && realpath(resolve(workTree, pointer)).catch(() => undefined);
}

/** Linked work trees share the main one's `config` and `info/exclude`. */
export async function sharedFileOf(gitFolder: string, name: string): Promise<string> {
  return resolve(gitFolder, await pointerIn(join(gitFolder, "commondir")), name);
}

/** The index holds its paths as text. One that shares a start with the path before may hold only the rest. */
export async function mayTrackIgnoreFile(folder: string): Promise<boolean> {
  const gitFolder = await gitFolderOf((await workTreeOf(folder)) ?? folder);
  const index = gitFolder && (await readFile(join(gitFolder, "index")).catch(() => undefined));
  return Boolean(index?.includes("ignore\0"));
}

async function pointerIn(file: string): Promise<string> {
  const stats = await stat(file).catch(() => undefined);
  return stats?.isFile() && stats.size < 8192 ? (await readFile(file, "utf8")).trim() : "";
}
