import { copyFile, lstat, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { overlaid } from "../../text/overlay.ts";
import { ifAbsent } from "../files/faults.ts";
import { fingerprint, hashOf } from "../files/snapshot.ts";
import { fewAtOnce, hashingBudget } from "./marks.ts";
import type { Git } from "./process.ts";
import { gainedLines, isBinary, wordsIn } from "./versions.ts";

// Hooks such as lint-staged take unstaged work off the disk while they run. One that is stopped does not bring it back.

/** A file as it was before the hooks ran. Its hash is null where there was no file. */
export interface Saved {
  path: string;
  hash: string | null;
}

const SAVED_FILES = 2000;

export async function saveWork(workTree: string, folder: string, paths: string[]): Promise<Saved[]> {
  const mayCopy = hashingBudget();
  const saved = await fewAtOnce(paths.slice(0, SAVED_FILES), async (path): Promise<Saved[]> => {
    const stats = await lstat(join(workTree, path)).catch(() => undefined);
    if (stats && (!stats.isFile() || !mayCopy(stats.size))) return [];
    const hash = await fingerprint(workTree, path);
    if (hash !== null && !/^[0-9a-f]{64}$/.test(hash)) return [];
    if (hash) await copyFile(join(workTree, path), copyOf(folder, path));
    return [{ path, hash }];
  });
  return saved.flat();
}

/**
 * Puts back the work that a hook left hidden. `tree` is what the hooks were given to commit. If a file cannot be
 * put back without overwriting something newer, the result is a sentence that says where its copy is.
 */
export async function putBack(
  git: Git,
  workTree: string,
  folder: string,
  tree: string,
  all: Saved[],
  isCutOff: boolean,
) {
  let kept: string | undefined;
  const lost: string[] = [];
  for (const { path, hash } of all) {
    const [file, found] = [join(workTree, path), await fingerprint(workTree, path)];
    if (found === hash || (found !== null && !/^[0-9a-f]{64}$/.test(found))) continue;
    const given = await git(["cat-file", "--filters", `${tree}:${path}`]);
    const [before, now] = [hash && (await textAt(copyOf(folder, path))), found && (await textAt(file))];
    const text = restored(given.ok ? given.stdout.toString("latin1") : null, before, now, isCutOff);
    if (text === now) continue;
    if (text === null) await rm(file);
    else if (text !== undefined) await put(file, text, hash && copyOf(folder, path));
    else {
      kept ??= await mkdtemp(join(dirname(folder), "saved-by-task-contract-"));
      await put(join(kept, path), before ?? "", null);
      lost.push(path);
    }
  }
  return kept && `A hook did not put your own changes back in ${lost.join(", ")}. Your version is in ${kept}`;
}

/** What a file should hold, given what the hooks were to commit. Undefined where that cannot be told. */
function restored(given: string | null, before: string | null, now: string | null, isCutOff: boolean) {
  if (now === given && (isCutOff || hasOwnLines(given, before))) return before;
  if (before === null || now === null || isBinary(now)) return now;
  // `git stash pop` conflicts where the developer's line is next to the task's.
  if (gainedLines(before, now).has("<<<<<<< Updated upstream")) return before;
  const own = [...gainedLines(given ?? "", before, wordsIn).keys()];
  const held = gainedLines(given ?? "", now, wordsIn);
  return isCutOff && given !== null && own.length && !own.some((line) => held.has(line))
    ? overlaid(given, before, now)
    : now;
}

const hasOwnLines = (given: string | null, before: string | null) =>
  gainedLines(given ?? "", before ?? "", wordsIn).size > 0;

const copyOf = (folder: string, path: string) => join(folder, hashOf(Buffer.from(path)));

const textAt = async (file: string) => (await readFile(file, "latin1").catch(ifAbsent)) ?? null;

/** A file that is there keeps its mode. One that is gone gets the mode of its copy. */
async function put(file: string, text: string, copy: string | null): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text, { encoding: "latin1", mode: copy ? (await lstat(copy)).mode : 0o600 });
}
