import { realpathSync } from "node:fs";
import { dirname, isAbsolute, sep } from "node:path";

// Absolute paths. A rehearsal handles one for every file of a project, so these avoid the slower `node:path` calls.

export const childOf = (folder: string, name: string) => (folder.endsWith(sep) ? folder + name : folder + sep + name);

/** Whether a path is one of these folders, or lies inside one. */
export const isIn = (folders: string[], path: string) =>
  folders.some((folder) => path === folder || path.startsWith(childOf(folder, "")));

/** The folders above a path, nearest first. */
export const ancestorsOf = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...ancestorsOf(dirname(path))];

/** The paths that lie inside none of the others. */
export function outermost(paths: string[]): string[] {
  const all = new Set(paths.filter((path) => dirname(path) !== path));
  return [...all].filter((path) => !ancestorsOf(path).some((above) => all.has(above)));
}

/** Where a path leads. Undefined if it is not absolute, or if nothing is there. */
export function realOf(path: string): string | undefined {
  try {
    return isAbsolute(path) ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}
