import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

/** Every file under `root`, as path: bytes. Read here, not through the extension, since this is the measure of its gate. */
export function contents(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  const paths = files.map((entry) => relative(root, join(entry.parentPath, entry.name)).replaceAll("\\", "/"));
  // Git refreshes its index whenever it is asked for a status.
  const stable = paths.filter((path) => !path.startsWith(".git/index"));
  return Object.fromEntries(stable.map((path) => [path, readFileSync(join(root, path))]));
}

export const changedBetween = (before, after) =>
  Object.keys({ ...before, ...after }).filter((path) => !(before[path] && after[path]?.equals(before[path])));
