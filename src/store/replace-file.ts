import { randomUUID } from "node:crypto";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { onceReleased } from "../held-files.ts";

/**
 * Writes a file of the store whole or not at all, for its owner only. The libraries for this hook the process's exit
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
