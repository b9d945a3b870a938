import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, mkdir, readFile, realpath, rename, rm, stat, statfs, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { limits } from "../../../limits.ts";
import { acquireLock, type Lock } from "../../../lock.ts";
import { namesIn } from "../environments.ts";
import { janitorOf } from "../scratch.ts";
import { prune } from "./pruning.ts";

// The kept copies: where they are, who may use one, and how much room they get. Each has a home with these in it:
// `at` (the copied files), `trash`, `claims` (the lock), `stamps`, `size`, and `used` while a trial's writes may be there.

/** The system's place for caches, which is neither synced nor backed up. */
export function copiesFolder(): string {
  const { TASK_CONTRACT_COPIES, LOCALAPPDATA, XDG_CACHE_HOME } = process.env;
  const caches =
    process.platform === "win32"
      ? LOCALAPPDATA || join(homedir(), "AppData/Local")
      : process.platform === "darwin"
        ? join(homedir(), "Library/Caches")
        : XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(TASK_CONTRACT_COPIES || join(caches, "task-contract"), "copies");
}

const NAME = /^[0-9a-f]{10}$/;

const allHomes = async () => {
  const folder = await realpath(copiesFolder()).catch(() => "");
  return namesIn(folder).flatMap((name) => (NAME.test(name) ? join(folder, name) : []));
};

/** The home of a project's copy. Its name is short, since Windows limits the length of a path. */
export async function homeOf(top: string): Promise<string> {
  await mkdir(copiesFolder(), { recursive: true, mode: 0o700 });
  await chmod(copiesFolder(), 0o700);
  return join(await realpath(copiesFolder()), createHash("sha256").update(top).digest("hex").slice(0, 10));
}

const LOOK_MS = 50;
const background = new Map<string, { abort: AbortController; done: Promise<void> }>();

/** Waits until nobody else uses the copy, in any window. Work in the background is told to give way. */
export async function claim(home: string, signal: AbortSignal, onWait?: () => void): Promise<Lock> {
  for (;;) {
    const running = background.get(home);
    running?.abort.abort();
    await running?.done;
    signal.throwIfAborted();
    const lock = await acquireLock(join(home, "claims"));
    await (lock ? rm(join(home, "wanted"), { force: true }) : writeFile(join(home, "wanted"), "").catch(() => {}));
    if (lock) return lock;
    onWait?.();
    // Two that ask at the same moment can both be refused.
    await sleep(LOOK_MS * (1 + Math.random()), undefined, { signal });
  }
}

/** Does some work on a copy that nobody waits for, after any other such work. It does nothing if the copy is in use. */
export function inBackground(home: string, work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
  const earlier = background.get(home);
  const abort = earlier && !earlier.abort.signal.aborted ? earlier.abort : new AbortController();
  async function run(): Promise<void> {
    await earlier?.done;
    const lock = !abort.signal.aborted && (await acquireLock(join(home, "claims")));
    if (!lock) return;
    await rm(join(home, "wanted"), { force: true });
    const looks = setInterval(() => existsSync(join(home, "wanted")) && abort.abort(), LOOK_MS * 4);
    await work(abort.signal).finally(() => {
      clearInterval(looks);
      return lock.release();
    });
  }
  // Whatever goes wrong here is met again, and reported, by the next trial.
  const done: Promise<void> = run()
    .catch(() => {})
    .then(() => void (background.get(home)?.done === done && background.delete(home)));
  background.set(home, { abort, done });
  return done;
}

/** Notes that a trial is about to write to the copy. */
export const markUsed = (home: string) => writeFile(join(home, "used"), "");

/** Takes out all that a trial has written, which can hold secrets too. */
export const tidy = (home: string) =>
  inBackground(home, async (signal) => {
    await (await prune(home, signal)).save();
    await rm(join(home, "used"), { force: true });
    await Promise.all(namesIn(join(home, "trash")).map((name) => janitorOf(join(home, "trash", name)).remove()));
  });

async function sizeOf(home: string) {
  const file = join(home, "size");
  const [text, stats] = await Promise.all([readFile(file, "utf8"), stat(file)]).catch(() => []);
  return { home, bytes: Number(text) || 0, usedAt: stats?.mtimeMs };
}

/** How large this copy may be. */
export async function roomFor(home: string, most: number = limits.copyBytes): Promise<number> {
  const [{ bytes }, { bavail, bsize }] = await Promise.all([sizeOf(home), statfs(home)]);
  return Math.min(most, bytes + (bavail * bsize) / 2);
}

/** Notes a copy's size, and removes those that were used longest ago until all fit in the limit. */
export async function makeRoom(home: string, bytes: number, most: number = limits.copyBytes): Promise<void> {
  await writeFile(join(home, "size"), `${bytes}`);
  const others = await Promise.all((await allHomes()).filter((each) => each !== home).map(sizeOf));
  let total = others.reduce((sum, other) => sum + other.bytes, bytes);
  for (const other of others.sort((one, next) => (one.usedAt ?? 0) - (next.usedAt ?? 0)))
    if (total > most && (await remove(other.home))) total -= other.bytes;
}

/** Removes a copy, unless a trial is using it. */
async function remove(home: string): Promise<boolean> {
  const lock = await claim(home, AbortSignal.timeout(LOOK_MS * 20)).catch(() => undefined);
  if (!lock) return false;
  // It is renamed first, so that nobody finds half of it.
  const gone = `${home}.${process.pid}.gone`;
  await janitorOf(gone).remove();
  await rename(home, gone).finally(lock.release);
  await janitorOf(gone).remove();
  return true;
}

/** Removes every copy that is not in use. */
export async function removeCopies(): Promise<{ removed: number; bytes: number; inUse: number }> {
  const result = { removed: 0, bytes: 0, inUse: 0 };
  for (const { home, bytes } of await Promise.all((await allHomes()).map(sizeOf))) {
    const isRemoved = await remove(home);
    result[isRemoved ? "removed" : "inUse"]++;
    if (isRemoved) result.bytes += bytes;
  }
  return result;
}

/** Tidies the copies that a crash left untidy, and removes those that have not been used for long. */
export async function sweepCopies(): Promise<void> {
  for (const name of namesIn(copiesFolder()))
    if (/^[0-9a-f]{10}\.\d+\.gone$/.test(name)) await janitorOf(join(copiesFolder(), name)).remove();
  for (const { home, usedAt = Date.now() } of await Promise.all((await allHomes()).map(sizeOf))) {
    if (Date.now() - usedAt > limits.copyDays * 86_400_000) await remove(home);
    else if (existsSync(join(home, "used"))) await tidy(home);
  }
}
