import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hashOf } from "../workspace/snapshot.ts";

export const isBlobName = (hash: string) => /^[0-9a-f]{64}$/.test(hash);

/** Stores bytes under their hash, durably, and returns the hash. */
export async function putBlob(taskDirectory: string, bytes: Uint8Array): Promise<string> {
  const hash = await hashOf(bytes);
  const file = join(taskDirectory, "blobs", hash);
  if (!existsSync(file)) await replaceFile(file, bytes);
  return hash;
}

export async function getBlob(taskDirectory: string, hash: string): Promise<Uint8Array> {
  if (!isBlobName(hash)) throw new Error("No content is stored for this version, because it was no regular file.");
  const file = join(taskDirectory, "blobs", hash);
  const bytes = await readFile(file);
  if ((await hashOf(bytes)) !== hash) throw new Error(`Stored content is damaged and was not used: ${file}`);
  return bytes;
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
