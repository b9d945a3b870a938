import { randomUUID } from "node:crypto";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "./errors.ts";

const PAUSES_MS = [20, 40, 80, 160, 320, 640, 1280];

/**
 * On Windows a virus scanner or an indexer opens each new file for a moment, and meanwhile it cannot be renamed, linked
 * or deleted. That also reaches WSL and network shares, so every platform tries again.
 */
export async function onceReleased<T>(attempt: () => Promise<T>): Promise<T> {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!["EPERM", "EACCES", "EBUSY"].includes(codeOf(error) ?? "")) throw error;
    }
    await sleep(pause);
  }
  return attempt();
}

/**
 * Writes one of our own files whole or not at all, for its owner only. The libraries for this hook the process's exit
 * and signals, which in the extension host belong to the editor.
 */
export async function replaceFile(file: string, data: Uint8Array | string): Promise<void> {
  const temporary = `${file}.${randomUUID()}.tmp`;
  try {
    await writeFile(temporary, data, { mode: 0o600, flush: true });
    await onceReleased(() => rename(temporary, file));
  } finally {
    await rm(temporary, { force: true });
  }
}

/** Makes the names in a folder survive a power cut, as their content does. Windows cannot sync a folder. */
export async function syncFolder(directory: string): Promise<void> {
  await open(directory, "r")
    .then((folder) => folder.sync().finally(() => folder.close()))
    .catch(() => {});
}
