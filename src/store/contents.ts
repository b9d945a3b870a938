import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { replaceFile, syncFolder } from "../disk-writes.ts";
import type { Hash } from "../task/values.ts";
import { explained, ifAbsent } from "../workspace/files/faults.ts";
import { linkIn } from "../workspace/files/links.ts";
import { hashOf } from "../workspace/files/snapshot.ts";
import type { Codec } from "../workspace/target.ts";

export type Contents = ReturnType<typeof contentsIn>;

/** What one task has stored, by hash: versions of files, prompts and surveys. */
export function contentsIn(taskDirectory: string, codec: Codec) {
  const folder = join(taskDirectory, "blobs");

  async function put(content: Uint8Array | string): Promise<string> {
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    const hash = hashOf(bytes);
    const stored = await readFile(join(folder, hash)).catch(() => undefined);
    if (stored?.equals(bytes)) return hash;
    await replaceFile(join(folder, hash), bytes).catch((error) => {
      throw explained(error, "The task's copy of a file", "written");
    });
    return hash;
  }

  async function bytes(hash: Hash): Promise<Uint8Array | null> {
    if (hash === null) return null;
    if (linkIn(hash) !== undefined) return Buffer.from(`A link to ${linkIn(hash)}\n`);
    if (!/^[0-9a-f]{64}$/.test(hash))
      throw new Error("No content is stored for this version, because it was no regular file.");
    const stored = await readFile(join(folder, hash)).catch(ifAbsent);
    if (stored && hashOf(stored) === hash) return stored;
    throw new Error(`Stored content is ${stored ? "damaged" : "missing"} and was not used: ${join(folder, hash)}`);
  }

  async function text(hash: Hash, encoding = "utf8"): Promise<string> {
    const stored = await bytes(hash);
    return stored ? codec.decode(stored, encoding) : "";
  }

  return { folder, put, bytes, text, sync: () => syncFolder(folder) };
}
