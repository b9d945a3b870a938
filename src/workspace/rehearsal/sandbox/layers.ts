import { execFile } from "node:child_process";
import { link, mkdir, rm } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { namesIn } from "../environments.ts";
import { putFile } from "../layout.ts";
import { ancestorsOf, childOf, isIn, outermost } from "../paths.ts";
import type { Overlay } from "./bubblewrap.ts";

/** For absolute paths: what a command is to find there, or null for nothing. */
export type Changes = Map<string, { bytes: Uint8Array | string; mode?: number } | null>;

/** Writes these changes into the layers that lie over their paths. */
export async function layOver(overlays: Overlay[], changes: Changes, scratch: string): Promise<void> {
  const paths = [...changes.keys()];
  const needed = new Set(paths.flatMap((path) => (changes.get(path) ? [path, ...ancestorsOf(path)] : [])));
  // A folder that is to hold a file cannot go as a whole, so each of the other things in it goes.
  const apart = (path: string): string[] =>
    needed.has(path) ? namesIn(path).flatMap((name) => apart(childOf(path, name))) : [path];
  const removed = outermost(paths.filter((path) => !changes.get(path))).flatMap(apart);
  const inLayer = (path: string) => {
    const overlay = overlays.find(({ folder }) => isIn([folder], path));
    return overlay && join(overlay.layer, relative(overlay.folder, path));
  };

  // In a layer, this device stands for a file that is absent. Anyone may make it, and Node has no call for that.
  const whiteout = join(scratch, "whiteout");
  if (removed.length) await promisify(execFile)("mknod", [whiteout, "c", "0", "0"], { cwd: "/" });
  for (const path of removed.flatMap((each) => inLayer(each) ?? [])) {
    await mkdir(dirname(path), { recursive: true });
    await rm(path, { recursive: true, force: true });
    await link(whiteout, path);
  }
  for (const [path, file] of changes) {
    const own = file && inLayer(path);
    if (own) await putFile("/", own, file);
  }
}

/** These deleted files, and the folders under `root` that go with their last file, as after Apply. */
export function withEmptiedFolders(deleted: string[], root: string): string[] {
  const gone = new Set(deleted);
  for (const path of gone) {
    const folder = dirname(path);
    if (folder !== root && namesIn(folder).every((name) => gone.has(childOf(folder, name)))) gone.add(folder);
  }
  return [...gone];
}
