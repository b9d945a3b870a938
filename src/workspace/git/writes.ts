import { linkIn } from "../files/links.ts";
import { type Entries, type Entry, isSame } from "./entries.ts";
import type { Git } from "./process.ts";
import { carried, cleanId, LINK, store } from "./versions.ts";

/** One write of the task's, by the hashes of its stored contents. Null stands for no file. */
export interface Write {
  before: string | null;
  after: string | null;
  /** For the new path of a move, the file whose content it started from. */
  from?: { path: string; hash: string | null };
  /** The file that was at this path has been moved away, so this write makes a new file. */
  startsEmpty?: boolean;
}

/** Why the task's writes cannot be made without the developer's work. */
export type Obstacle = "same lines" | "untracked";

export interface Sources {
  git: Git;
  writes: Map<string, Write[]>;
  read(hash: string): Promise<Uint8Array | null>;
  /** The files on disk: their hashes, and what `git add` would store. */
  hashes: Map<string, string | null>;
  disk: Entries;
}

/** `origin` is what the writes started from, which for a moved file lies at another path. */
export interface Replayed {
  origin: Entry;
  result: Entry | Obstacle;
}

/** Makes the task's writes to a file again, on the versions in `start`: those of HEAD, or of the index. */
export function replayer({ git, writes, read, hashes, disk }: Sources, start: Entries) {
  const cleaned = new Map<string, Promise<Entry | undefined>>();

  /** Undefined where the content was not stored, as for a very large file. */
  async function clean(path: string, hash: string, known: Entry): Promise<Entry | undefined> {
    const link = linkIn(hash);
    if (link !== undefined) return { mode: LINK, id: await store(git, Buffer.from(link)) };
    const bytes = await read(hash).catch(() => null);
    const mode = [known, disk.get(path)].find((entry) => entry && entry.mode !== LINK)?.mode ?? "100644";
    return bytes ? { mode, id: await cleanId(git, path, Buffer.from(bytes), known) } : undefined;
  }

  async function version(path: string, hash: string | null, known: Entry): Promise<Entry | undefined> {
    if (hash === null) return null;
    const key = [path, hash, known?.id, known?.mode].join("\0");
    if (!cleaned.has(key)) cleaned.set(key, clean(path, hash, known));
    return cleaned.get(key);
  }

  /** What a write left, when none of the developer's work is in it. A mode that the developer changed is left out. */
  async function written(path: string, hash: string | null, known: Entry): Promise<Entry | undefined> {
    const onDisk = hashes.get(path) === hash ? disk.get(path) : undefined;
    if (!onDisk) return version(path, hash, known);
    return known && ![known.mode, onDisk.mode].includes(LINK) ? { ...onDisk, mode: known.mode } : onDisk;
  }

  async function made(path: string, write: Write, current: Entry | Obstacle): Promise<Entry | Obstacle> {
    if (write.after === null) return null;
    if (write.startsEmpty && !write.from) return (await written(path, write.after, null)) ?? "same lines";
    if (typeof current === "string") return current;
    const before = await version(write.from?.path ?? path, write.from?.hash ?? write.before, current);
    if (before !== null && current === null) return "untracked";
    if (before === undefined) return "same lines";
    if (isSame(before, current)) return (await written(path, write.after, current)) ?? "same lines";
    const after = await version(path, write.after, current);
    return (after && (await carried(git, before, after, current))) ?? "same lines";
  }

  /** The writes that `held` does not have yet. The developer may have staged or committed the file on the way. */
  async function missing(path: string, all: Write[], held: Entry): Promise<Write[]> {
    for (const [at, { before, after, from, startsEmpty }] of held ? [...all.entries()].reverse() : []) {
      if ((await written(path, after, held))?.id === held?.id) return all.slice(at + 1);
      if (at > 0 && !from && !startsEmpty && (await version(path, before, held))?.id === held?.id) return all.slice(at);
    }
    return all;
  }

  async function replay(path: string, all = writes.get(path) ?? [], moves: Write["from"][] = []): Promise<Replayed> {
    let origin = start.get(path) ?? null;
    let result: Entry | Obstacle = origin;
    for (const write of joined(await missing(path, all, origin))) {
      const { from } = write;
      if (from) {
        const theirs = writes.get(from.path) ?? [];
        const at = theirs.findLastIndex(
          (each) => each.before === from.hash && !(each.from && moves.includes(each.from)),
        );
        const source = await replay(from.path, theirs.slice(0, Math.max(at, 0)), [...moves, from]);
        // Without the old path, the move itself has been staged or committed already.
        if (source.result !== null) ({ origin, result } = source);
      } else if (write.startsEmpty) origin = null;
      result = await made(path, write, result);
    }
    return { origin, result };
  }

  return (path: string) => replay(path);
}

/** Writes with nothing between them count as one, so that a line which only a middle version had is no obstacle. */
function joined(writes: Write[]): Write[] {
  const runs: Write[] = [];
  for (const write of writes) {
    const last = runs.at(-1);
    if (last?.after === write.before && !write.from && !write.startsEmpty) last.after = write.after;
    else runs.push({ ...write });
  }
  return runs;
}
