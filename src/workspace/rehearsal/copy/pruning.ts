import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, renameSync, type Stats, unlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { replaceFile } from "../../../disk-writes.ts";
import { childOf } from "../paths.ts";
import { pauser, stampOf, statsAt } from "../walk.ts";

/**
 * What we have put into a copy. Anything there that does not match is thrown out and copied again, so stamps that are
 * lost or out of date cost only time.
 */
export interface Stamps {
  /** The folders whose paths the copied files were redirected for. */
  roots: string;
  /** For each folder of the copy and each name in it: the stamp of the real file, and that of its copy. */
  folders: Map<string, Map<string, [real: number, copy: number]>>;
  save(): Promise<void>;
}

/** A folder's times change with every file in it. */
export const stampOfCopy = (stats: Stats) => (stats.isDirectory() ? stats.mode : stampOf(stats));

export const baseOf = (home: string) => join(home, "at");

/** Reading them takes a tenth of a later trial's set-up, so the last ones stay in memory. */
let last: { file: string; stamp: number | undefined; stamps: Stamps } | undefined;

async function stampsOf(home: string): Promise<Stamps> {
  const file = join(home, "stamps");
  const onDisk = () => statsAt(file)?.ctimeMs;
  if (last?.file === file && last.stamp === onDisk()) return last.stamps;
  const stored = await readFile(file)
    .then(deserialize)
    .catch(() => ({ roots: "", folders: new Map() }));
  const stamps: Stamps = {
    ...stored,
    async save() {
      await replaceFile(file, serialize({ roots: stamps.roots, folders: stamps.folders }));
      last = { file, stamp: onDisk(), stamps };
    },
  };
  last = { file, stamp: onDisk(), stamps };
  return stamps;
}

/** Throws out of a copy all that is not as we put it there. Afterwards the stamps say exactly what it holds. */
export async function prune(home: string, signal: AbortSignal): Promise<Stamps> {
  const stamps = await stampsOf(home);
  const pause = pauser(signal);
  const base = baseOf(home);
  if (statsAt(base)?.isDirectory() === false) discard(home, base);
  mkdirSync(base, { recursive: true });
  chmodSync(base, 0o700);
  const found = new Set([base]);
  for (const folder of found) {
    await pause();
    const known = stamps.folders.get(folder);
    const whole: string[] = [];
    for (const name of readdirSync(folder)) {
      const path = childOf(folder, name);
      const stats = statsAt(path);
      if (!stats || known?.get(name)?.[1] !== stampOfCopy(stats)) discard(home, path, stats);
      else if (whole.push(name) && stats.isDirectory()) found.add(path);
    }
    if (!known || whole.length === known.size) continue;
    const kept = new Set(whole);
    for (const name of known.keys()) if (!kept.has(name)) known.delete(name);
  }
  for (const folder of stamps.folders.keys()) if (!found.has(folder)) stamps.folders.delete(folder);
  return stamps;
}

/** Takes something out of a copy. A folder goes to the trash, so that nobody waits for its removal. */
export function discard(home: string, path: string, stats = statsAt(path)): void {
  if (stats && !stats.isDirectory()) unlinkSync(path);
  if (!stats?.isDirectory()) return;
  mkdirSync(join(home, "trash"), { recursive: true });
  chmodSync(path, 0o700);
  renameSync(path, join(home, "trash", randomUUID()));
}
