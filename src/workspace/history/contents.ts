import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { viewText } from "../files/encoding.ts";
import { readProjectFile } from "../files/snapshot.ts";
import { lineOf, succeeded } from "../git/process.ts";
import { withStrayBytes } from "./byte-forms.ts";
import { LINK_MODE, type Side, SUBMODULE_MODE } from "./changes.ts";
import type { History } from "./history.ts";

/** A version's whole text, with its keys still in it, or else what it is, such as "a binary file". */
export type Content = { text: string; bytes: Uint8Array } | { instead: string };

const A_LINK = { instead: "a symbolic link" };

/** The caller must already have checked that the model may read these files. */
export async function contentsOf(history: History, sides: Side[], mostBytes: number): Promise<Map<Side, Content>> {
  const { target } = history;
  const ids = sides.flatMap(({ id, mode }) => (id && mode !== SUBMODULE_MODE ? id : []));
  const sizes = await sizesOf(history, ids);
  const blobs = await blobsOf(history, new Map([...sizes].filter(([, size]) => size <= mostBytes)));
  const tooLarge = { instead: `a file of over ${mostBytes / 2 ** 20} MB` };

  async function decoded(path: string, bytes: Uint8Array): Promise<Content> {
    const text = await viewText(target, path, bytes).catch(() => undefined);
    if (text === undefined || text.includes("\0")) return { instead: "a binary file" };
    return { text: withStrayBytes(text, bytes), bytes };
  }

  async function contentOf({ path, mode, id }: Side): Promise<Content> {
    if (mode === LINK_MODE) return A_LINK;
    if (mode === SUBMODULE_MODE) return { instead: "a repository of its own" };
    if (id) {
      const blob = blobs.get(id);
      return blob ? decoded(path, blob) : sizes.has(id) ? tooLarge : { instead: "a file that this clone lacks" };
    }
    const stats = await lstat(join(target.root, path)).catch(() => undefined);
    if (stats?.isSymbolicLink()) return A_LINK;
    if (stats && stats.size > mostBytes) return tooLarge;
    const file = await readProjectFile(target.root, path).catch(() => undefined);
    return file ? decoded(path, file.bytes) : { instead: "no file that can be read" };
  }

  return new Map(await Promise.all(sides.map(async (side) => [side, await contentOf(side)] as const)));
}

/** Leaves out the blobs that a partial clone has not fetched. */
export async function sizesOf(history: History, ids: string[]): Promise<Map<string, number>> {
  if (!ids.length) return new Map();
  const listed = lineOf(await history.git(["cat-file", "--batch-check"], `${ids.join("\n")}\n`));
  if (listed === undefined && ids.length > 1) {
    // Some versions of git give up at the first blob that they may not fetch.
    const sizes = new Map<string, number>();
    for (const id of ids) for (const entry of await sizesOf(history, [id])) sizes.set(...entry);
    return sizes;
  }
  return new Map([...(listed ?? "").matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = "", size]) => [id, Number(size)]));
}

async function blobsOf({ git }: History, sizes: Map<string, number>): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (!sizes.size) return blobs;
  const { stdout } = succeeded(await git(["cat-file", "--batch"], `${[...sizes.keys()].join("\n")}\n`));
  let at = 0;
  for (const [id, size] of sizes) {
    const start = stdout.indexOf("\n", at) + 1;
    blobs.set(id, stdout.subarray(start, start + size));
    at = start + size + 1;
  }
  return blobs;
}
