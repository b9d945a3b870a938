import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { readProjectFile } from "../files/snapshot.ts";
import type { Target } from "../target.ts";

// The project as the model reads it, with the drafts laid over the disk.

export async function bytesAt({ root, drafts }: Target, path: string): Promise<Uint8Array | undefined> {
  const draft = drafts?.get(path);
  if (draft === undefined) return (await readProjectFile(root, path))?.bytes;
  return draft === null ? undefined : readFile(draft);
}

export async function kindAt(target: Target, path: string): Promise<"file" | "folder" | "other" | "absent"> {
  const draft = target.drafts?.get(path);
  if (draft !== undefined) return draft === null ? "absent" : "file";
  if (draftsIn(target, path).size) return "folder";
  const stats = await stat(join(target.root, path)).catch(() => undefined);
  return !stats ? "absent" : stats.isDirectory() ? "folder" : stats.isFile() ? "file" : "other";
}

/** The entries that drafts give a folder, each with whether it is a folder itself. */
export function draftsIn({ drafts = new Map() }: Target, folder: string): Map<string, boolean> {
  const prefix = folder && `${folder}/`;
  const inside = [...drafts].filter(([path, draft]) => draft !== null && path.startsWith(prefix));
  return new Map(
    inside.map(([path]) => {
      const [name, ...deeper] = path.slice(prefix.length).split("/");
      return [prefix + name, deeper.length > 0];
    }),
  );
}
