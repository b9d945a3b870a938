import { existsSync } from "node:fs";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { limits } from "../../limits.ts";
import { linkAt } from "../files/links.ts";
import { fingerprint } from "../files/snapshot.ts";
import { filesUnder } from "../reading/listing.ts";
import { type Verdict, type Visibility, visibilityOf } from "../reading/visibility.ts";
import type { Target } from "../target.ts";
import { type Git, inertGitIn, recordsOf, succeeded } from "./process.ts";
import { type Blob, blobsAt, headOf, idsOnDisk, statusOf } from "./queries.ts";
import { gitFolderOf } from "./repository.ts";

const marks = z.array(z.tuple([z.string(), z.string().nullable()]));

/** The project at one moment: a commit, and a mark for each file that the commit cannot vouch for (null if absent). */
export const surveySchema = z.object({
  head: z
    .string()
    .regex(/^[0-9a-f]{40,64}$/)
    .nullable(),
  marks,
  /** Files that git ignores one by one, such as `.env`, where they were asked for. Ignored folders are never entered. */
  ignored: marks.optional(),
});
export type Survey = z.infer<typeof surveySchema>;

export interface OutsideChange {
  path: string;
  change: "added" | "modified" | "deleted";
  /** Whether `earlierContent` knows what was there. Never so for a secret file. */
  diffable: boolean;
  /** Stands for what it holds now. */
  mark: string | null;
}

/** Past these, a file is marked by its size and time, so one that is merely touched counts as modified. */
const HASHED_FILES = 10_000;
const HASHED_BYTES = 256 * 1024 * 1024;
const BATCH = 64;

export async function survey(target: Target, withIgnored = false): Promise<Survey> {
  const { visibility, git, head } = await open(target);
  const dirty = git && head ? await dirtyFiles(visibility, git).catch(() => undefined) : undefined;
  const left = { files: HASHED_FILES, bytes: HASHED_BYTES };
  const isHashed = (size: number) => {
    if (left.files === 0 || size > left.bytes) return false;
    left.files--;
    left.bytes -= size;
    return true;
  };
  const marked = (paths: string[]) =>
    inBatches(
      paths,
      async (path): Promise<Survey["marks"][number]> => [path, await markOf(target.root, path, isHashed)],
    );
  return {
    head: (dirty && head) || null,
    marks: await marked(dirty ?? (await filesUnder(visibility, "", isSurveyed))),
    ...(withIgnored && dirty && { ignored: await marked(await ignoredFiles(visibility, git)) }),
  };
}

/** What differs on disk from the survey, whatever was staged or committed meanwhile, `besides` those paths. */
export async function changedSince(
  target: Target,
  earlier: Survey,
  { withIgnored = false, besides = [] as string[] } = {},
): Promise<OutsideChange[]> {
  const { root } = target;
  const { visibility, git, head } = await open(target);
  const watchesIgnored = withIgnored && earlier.ignored;
  const marks = new Map([...earlier.marks, ...(watchesIgnored || [])]);

  const suspects = earlier.head
    ? await suspectsSince(visibility, git, earlier.head, head)
    : await filesUnder(visibility, "", isSurveyed);
  const ignored = watchesIgnored ? await ignoredFiles(visibility, git) : [];
  const paths = [...new Set([...marks.keys(), ...suspects, ...ignored])].filter((path) => !besides.includes(path));
  const unmarked = paths.filter((path) => !marks.has(path));
  const committed = git && earlier.head ? await blobsAt(git, earlier.head, unmarked) : new Map<string, Blob>();
  const ids = git && (await idsOnDisk(git, root, [...committed.keys()], visibility.prefix).catch(() => undefined));

  const changes = await inBatches(paths, async (path): Promise<OutsideChange | undefined> => {
    const mark = marks.get(path);
    const blob = committed.get(path);
    const now = await markOf(root, path, () => typeof mark === "string" && !mark.includes(":"));
    const existed = Boolean(mark ?? blob);
    // Git may have news of a file whose content is again what the commit holds.
    const isRestored = blob && blob.id === ids?.get(path);
    if (now === mark || isRestored || (!existed && now === null)) return undefined;
    const known = !existed || (blob !== undefined && isDiffable(blob));
    const diffable = known && !now?.startsWith("link:") && (await visibility.verdictOf(path)) === "visible";
    return { path, change: existed ? (now === null ? "deleted" : "modified") : "added", diffable, mark: now };
  });
  return changes.filter((change) => change !== undefined).sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A file's bytes at the time of the survey: null if it did not exist, undefined if git does not have them. */
export async function earlierContent(
  target: Target,
  earlier: Survey,
  path: string,
): Promise<Uint8Array | null | undefined> {
  const marked = [...earlier.marks, ...(earlier.ignored ?? [])].find(([other]) => other === path);
  if (marked) return marked[1] === null ? null : undefined;
  if (!earlier.head) return null;
  try {
    const git = await inertGitIn(target.root);
    const blob = (await blobsAt(git, earlier.head, [path])).get(path);
    if (!blob || !isDiffable(blob)) return blob ? undefined : null;
    // With filter programs turned off, `--filters` only restores the line endings of the checkout.
    return succeeded(await git(["cat-file", "--filters", `${earlier.head}:./${path}`])).stdout;
  } catch {
    return undefined;
  }
}

async function open(target: Target) {
  const [visibility, inert] = await Promise.all([
    visibilityOf({ ...target, readable: [] }, true),
    inertGitIn(target.root).catch(() => undefined),
  ]);
  const git = visibility.prefix === undefined ? undefined : inert;
  return { visibility, git, head: git && (await headOf(git)) };
}

async function ignoredFiles({ prefix = "" }: Visibility, git: Git | undefined): Promise<string[]> {
  const status = git ? await statusOf(git, ["."], true) : [];
  return status.flatMap(({ path, ignored }) => (ignored && !path.endsWith("/") ? path.slice(prefix.length) : []));
}

async function suspectsSince(
  visibility: Visibility,
  git: Git | undefined,
  from: string,
  head = from,
): Promise<string[]> {
  if (!git) throw new Error("The git repository is gone, so other changes cannot be listed. Look for them yourself.");
  const options = ["-r", "-z", "--name-only", "--no-renames", "--relative", "--ignore-submodules=all"];
  const between = head === from ? [] : recordsOf(succeeded(await git(["diff-tree", ...options, from, head])));
  return dirtyFiles(visibility, git, between);
}

/** Git does not look into submodules or nested repositories for us, so all their files are taken. */
async function dirtyFiles(visibility: Visibility, git: Git, further: string[] = []): Promise<string[]> {
  const prefix = visibility.prefix ?? "";
  const list = `${prefix.replace(/[^/]+/g, "..")}.gitmodules`;
  const [status, modules] = await Promise.all([
    statusOf(git, ["."]),
    existsSync(join(visibility.target.root, list))
      ? git(["config", "-z", "--file", list, "--get-regexp", "^submodule\\..*\\.path$"]).then(recordsOf)
      : [],
  ]);
  const submodules = modules.map((record) => `${record.slice(record.indexOf("\n") + 1)}/`);
  const reported = [...status.map(({ path }) => path), ...submodules]
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length));
  const paths = new Set<string>();
  for (const path of [...reported, ...further]) {
    if (!path.endsWith("/")) {
      // A tracked file counts even if a rule names it.
      if ((await visibility.verdictOf(path)) !== "forbidden") paths.add(path);
    } else if (await isNestedRepository(visibility.target.root, path.slice(0, -1))) {
      for (const file of await filesUnder(visibility, path.slice(0, -1), isSurveyed)) paths.add(file);
    }
  }
  return [...paths];
}

async function isNestedRepository(root: string, folder: string): Promise<boolean> {
  return (await fingerprint(root, folder)) === "directory" && (await gitFolderOf(join(root, folder))) !== undefined;
}

async function markOf(root: string, path: string, hashed: (size: number) => boolean): Promise<string | null> {
  const stats = await lstat(join(root, path)).catch(() => undefined);
  if (stats?.isSymbolicLink()) return (await linkAt(root, path)) ?? "link";
  if (!stats?.isFile()) return null;
  return hashed(stats.size) ? fingerprint(root, path) : `${stats.size}:${stats.mtimeMs}`;
}

function isSurveyed(verdict: Verdict): boolean {
  return verdict === "visible" || verdict === "secret";
}

function isDiffable(blob: Blob): boolean {
  return !blob.isLink && blob.size <= limits.fileBytes;
}

/** All at once would run out of file handles, and files would be marked as unreadable. */
async function inBatches<T, R>(items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let from = 0; from < items.length; from += BATCH) {
    results.push(...(await Promise.all(items.slice(from, from + BATCH).map(work))));
  }
  return results;
}
