import { randomUUID } from "node:crypto";
import { open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { explained, ifAbsent } from "../workspace/files/faults.ts";
import { linkIn } from "../workspace/files/links.ts";
import { hashOf } from "../workspace/files/snapshot.ts";

const isBlobName = (hash: string) => /^[0-9a-f]{64}$/.test(hash);

/** Stores bytes under their hash, durably, and returns the hash. */
export async function putBlob(taskDirectory: string, bytes: Uint8Array): Promise<string> {
  const hash = await hashOf(bytes);
  const file = join(taskDirectory, "blobs", hash);
  const stored = await readFile(file).catch(() => undefined);
  if (stored?.equals(bytes)) return hash;
  await replaceFile(file, bytes).catch((error) => {
    throw explained(error, "The task's copy of a file", "written");
  });
  return hash;
}

export const syncBlobs = (taskDirectory: string) => syncFolder(join(taskDirectory, "blobs"));

/** Makes the names in a folder survive a power cut, as their content does. Windows cannot sync a folder. */
export async function syncFolder(directory: string): Promise<void> {
  await open(directory, "r")
    .then((folder) => folder.sync().finally(() => folder.close()))
    .catch(() => {});
}

export async function getBlob(taskDirectory: string, hash: string): Promise<Uint8Array> {
  const link = linkIn(hash);
  if (link !== undefined) return Buffer.from(`A link to ${link}\n`);
  if (!isBlobName(hash)) throw new Error("No content is stored for this version, because it was no regular file.");
  const file = join(taskDirectory, "blobs", hash);
  const bytes = await readFile(file).catch(ifAbsent);
  if (bytes && (await hashOf(bytes)) === hash) return bytes;
  throw new Error(`Stored content is ${bytes ? "damaged" : "missing"} and was not used: ${file}`);
}

/** Writes a file of the store whole or not at all, for its owner only. */
export async function replaceFile(file: string, data: Uint8Array | string): Promise<void> {
  const temporary = `${file}.${randomUUID()}.tmp`;
  try {
    await writeFile(temporary, data, { mode: 0o600, flush: true });
    await rename(temporary, file);
  } finally {
    await rm(temporary, { force: true });
  }
}
