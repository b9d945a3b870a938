import { type FSWatcher, watch } from "node:fs";
import { lstat } from "node:fs/promises";
import { join, posix, sep } from "node:path";
import pLimit from "p-limit";
import { codeOf } from "../../errors.ts";
import { hashOf, readProjectFile, stampAt } from "../files/snapshot.ts";
import type { Target } from "../target.ts";
import type { OutsideChange } from "./changes.ts";
import { fewAtOnce } from "./marks.ts";
import { recordsOf, succeeded } from "./process.ts";
import { type Project, projectOf } from "./project.ts";
import { gitFolderOf } from "./repository.ts";

// Two surveys cannot show a change that was made and taken back between them, so files are watched while a check runs.

/** What a file held at one moment. An absent file has no hash. */
interface Sighting {
  hash?: string;
  size: number;
  at: number;
}

/** A file that holds only the start of its content for longer than this was cut short, and not in mid-write. */
const WRITING_MS = 500;
/** A file's times come from a coarser clock than ours. */
const TICK_MS = 20;

/**
 * Watches the tracked files and the `own` ones. The function that it returns must be called. That one takes what differs
 * at the end, and gives the watched files that changed at any time. Without git, every file counts as tracked.
 */
export async function watchTracked(target: Target, own: string[]) {
  const project = await projectOf(target);
  const { top, repositories, fromTop, fromRoot } = project;
  const files = new Set([...(await trackedIn(project)), ...own.map(fromTop)]);
  const logs = await reflogStamps(project);
  const startedAt = Date.now() - TICK_MS;
  const seen = new Map<string, Sighting[]>();
  const waiting = new Set<string>();
  const inOrder = pLimit(1);

  async function look(path: string): Promise<void> {
    waiting.delete(path);
    const file = await readProjectFile(top, path).catch(() => null);
    if (file === null) return;
    const sightings = seen.get(path) ?? [];
    const now = { hash: file && hashOf(file.bytes), size: file?.bytes.length ?? 0, at: performance.now() };
    if (!sightings.length || sightings.at(-1)?.hash !== now.hash) sightings.push(now);
    seen.set(path, sightings);
  }
  const { watchers, unwatched } = watchFolders(top, files, (path) => {
    if (!files.has(path) || waiting.has(path)) return;
    waiting.add(path);
    void inOrder(look, path);
  });

  return async (changes: OutsideChange[]): Promise<string[]> => {
    for (const watcher of watchers) watcher.close();
    // Waits for the looks that are still queued.
    await inOrder(() => {});
    // A stash and its pop can be over before anyone looks. Git never writes a file that it does not change.
    const hasGitWritten = (await reflogStamps(project)) !== logs;
    const suspects = [...files].filter((path) => seen.has(path) || unwatched(path));
    const meanwhile = await fewAtOnce(suspects, async (path) => {
      const stats = await lstat(join(top, path)).catch(() => undefined);
      const sightings = seen.get(path);
      if (!sightings) return stats && stats.ctimeMs >= startedAt ? [path] : [];
      const isWritten = stats !== undefined && stats.mtimeMs >= startedAt;
      const { bytes } = (await readProjectFile(top, path).catch(() => undefined)) ?? {};
      return (hasGitWritten && isWritten) || heldOther(sightings, bytes, isWritten) ? [path] : [];
    });
    const isInGit = (path: string) =>
      repositories.findLast(({ folder }) => !folder || path.startsWith(`${folder}/`))?.git !== undefined;
    const lasting = changes.filter(
      ({ path, change, untracked }) =>
        files.has(fromTop(path)) || (change === "added" && !untracked && isInGit(fromTop(path))),
    );
    return [...new Set([...lasting.map(({ path }) => path), ...meanwhile.flat().map(fromRoot)])].sort();
  };
}

/** Whether the file ever held other content, apart from being absent, empty or half written during a rewrite. */
function heldOther(sightings: Sighting[], bytes: Uint8Array | undefined, isWritten: boolean): boolean {
  return sightings.some(({ hash, size, at }, index) => {
    if (!bytes) return hash !== undefined;
    if (hash === undefined) return !isWritten;
    if (hash !== hashOf(bytes.subarray(0, size))) return true;
    return size > 0 && size < bytes.length && (sightings[index + 1]?.at ?? at) - at > WRITING_MS;
  });
}

/** On Linux a recursive watcher would enter every ignored folder. Elsewhere it is the only cheap kind. */
function watchFolders(top: string, files: Set<string>, onTouch: (path: string) => void) {
  const recursive = process.platform !== "linux";
  const folderOf = (path: string) => (recursive ? "." : posix.dirname(path));
  const watchers: FSWatcher[] = [];
  const failed = new Set<string>();
  for (const folder of new Set([...files].map(folderOf))) {
    try {
      const watcher = watch(join(top, folder), { recursive, persistent: false }, (_, name) =>
        name ? onTouch(posix.join(folder, name.replaceAll(sep, "/"))) : failed.add(folder),
      );
      watchers.push(watcher.on("error", () => failed.add(folder)));
    } catch (error) {
      if (codeOf(error) !== "ENOENT") failed.add(folder);
    }
  }
  return { watchers, unwatched: (path: string) => failed.size > 0 && failed.has(folderOf(path)) };
}

async function trackedIn({ repositories }: Project): Promise<string[]> {
  const lists = await fewAtOnce(repositories, async ({ folder, git, dirty }) => {
    const names = git ? recordsOf(succeeded(await git(["ls-files", "-z"]))) : dirty.map(({ path }) => path);
    return folder ? names.map((name) => `${folder}/${name}`) : names;
  });
  return lists.flat();
}

/** The stamps of git's reflogs, which change with every checkout, merge, reset and stash. */
async function reflogStamps({ top, repositories }: Project): Promise<string> {
  const folders = await fewAtOnce(repositories, ({ folder }) => gitFolderOf(join(top, folder)));
  const logs = ["logs/HEAD", "logs/refs", "logs/refs/stash"];
  return folders.flatMap((folder) => (folder ? logs.map((log) => stampAt(join(folder, log))) : [])).join();
}
