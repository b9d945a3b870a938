import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";

const heartbeatMs = 5_000;
/** Process ids are reused, so a claim must also have been touched lately. */
const silenceMs = 60_000;

export interface Lock {
  /** False once another window has taken over. */
  isHeld(): boolean;
  release(): Promise<void>;
}

/**
 * Makes this window the only writer for a target, or returns undefined.
 * Each window leaves a claim and then looks for others, so two can both lose but never both win.
 * A dead process's claim clears at once, where a timeout would refuse the first clicks after a crash.
 */
export async function acquireLock(directory: string, takeOver = false): Promise<Lock | undefined> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const name = `${process.pid}-${randomUUID()}`;
  const claim = join(directory, name);
  await writeFile(claim, "", { mode: 0o600 });
  for (const other of await readdir(directory)) {
    if (other === name) continue;
    if (!takeOver && (await isLive(directory, other))) {
      await rm(claim, { force: true });
      return undefined;
    }
    await rm(join(directory, other), { force: true });
  }
  const heartbeat = setInterval(() => {
    utimes(claim, new Date(), new Date()).catch(() => clearInterval(heartbeat));
  }, heartbeatMs).unref();
  return {
    isHeld: () => existsSync(claim),
    release() {
      clearInterval(heartbeat);
      return rm(claim, { force: true });
    },
  };
}

async function isLive(directory: string, claim: string): Promise<boolean> {
  try {
    process.kill(Number.parseInt(claim, 10), 0);
    return Date.now() - (await stat(join(directory, claim))).mtimeMs < silenceMs;
  } catch {
    return false;
  }
}
