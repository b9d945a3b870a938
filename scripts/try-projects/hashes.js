import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** The mode, and the content's hash or the link's target, of everything at and under these paths. */
export function hashesOf(paths) {
  const hashes = new Map();
  function visit(path) {
    // Git refreshes its index whenever it is asked for a status.
    if (/\/\.git\/index(\.lock)?$/.test(path)) return;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return;
    hashes.set(path, `${stats.mode} ${contentOf(path, stats)}`);
    if (stats.isDirectory()) for (const name of readdirSync(path)) visit(join(path, name));
  }
  for (const path of paths) visit(path);
  return hashes;
}

export function differences(before, after) {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .map((path) => `${!before.has(path) ? "added" : after.has(path) ? "changed" : "removed"} ${path}`);
}

function contentOf(path, stats) {
  if (stats.isSymbolicLink()) return readlinkSync(path);
  return stats.isFile() ? createHash("sha256").update(readFileSync(path)).digest("hex") : "";
}
