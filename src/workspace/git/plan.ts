import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fingerprints } from "../files/snapshot.ts";
import { isBlobOf } from "./blobs.ts";
import {
  type Entries,
  type Entry,
  entriesAt,
  entryLines,
  type Flag,
  ignoredAmong,
  indexAt,
  isSame,
  SET_ENTRIES,
} from "./entries.ts";
import { fewAtOnce } from "./marks.ts";
import { type Git, gitIn, inertGitIn, succeeded } from "./process.ts";
import { filteredFiles, headOf } from "./queries.ts";
import { gitFolderOf, sharedFileOf, spelling, workTreeOf } from "./repository.ts";
import { carried, gainedLines, isBinary, isReworked, textOf } from "./versions.ts";
import { type Obstacle, replayer, type Sources, type Write } from "./writes.ts";

/** What a task did, with paths from its folder. */
export interface TaskChange {
  root: string;
  /** Each file to commit, with the task's own writes to it, oldest first. */
  writes: Map<string, Write[]>;
  /** The files that the developer wants committed as they are, own work included. */
  whole: string[];
  /** A commit that a hook has changed in any way is taken back. */
  isExact?: boolean;
  read: Sources["read"];
}

/** Work that the commit of a task leaves out. */
export interface LeftOut {
  path: string;
  /** It cannot be left out, so the developer must decide. */
  ask?: Obstacle | "staged" | "hook" | "unseen";
  /** Git is told not to look at the file, so the task's change is left out too. */
  flag?: Flag;
}

/** One of the task's files, by its path from the top: how git and the disk have it, and what it is to become. */
export interface PlannedFile extends LeftOut {
  head: Entry;
  index: Entry;
  disk: Entry;
  committed: Entry;
  staged: Entry;
  isIgnored: boolean;
}

/**
 * Which of the task's files hold work that its commit would leave out. It changes nothing in the repository.
 * Unless `runsFilters` is set it runs none of the repository's programs, and says nothing of a file that needs one.
 */
export async function leftOutOf(change: TaskChange, runsFilters: boolean): Promise<LeftOut[]> {
  const workTree = await workTreeOf(change.root);
  if (!workTree) return [];
  const { fromRoot } = spelling(workTree, change.root);
  return (await preview(workTree, change, runsFilters))
    .filter(leavesWorkOut)
    .map(({ path, ask, flag }) => ({ path: fromRoot(path), ...(ask && { ask }), ...(flag && { flag }) }));
}

export const leavesWorkOut = ({ ask, committed, disk, isIgnored }: PlannedFile) =>
  !isIgnored && (ask !== undefined || !isSame(committed, disk));

/** The plan, with the objects that it needs kept in a temporary folder. */
export async function preview(workTree: string, change: TaskChange, runsFilters: boolean): Promise<PlannedFile[]> {
  const scratch = await mkdtemp(join(tmpdir(), "task-contract-plan-"));
  try {
    const objects = join(scratch, "objects");
    await mkdir(join(objects, "info"), { recursive: true });
    const real = await sharedFileOf((await gitFolderOf(workTree)) ?? "", "objects");
    await writeFile(join(objects, "info/alternates"), `${real}\n`);
    const start = async (more = {}) => {
      const environment = { GIT_OBJECT_DIRECTORY: objects, ...more };
      return runsFilters ? gitIn(workTree, undefined, environment) : inertGitIn(workTree, environment);
    };
    const [git, apart] = await Promise.all([start(), start({ GIT_INDEX_FILE: join(scratch, "index") })]);
    const files = await plan(git, apart, workTree, await headOf(git), change);
    const filtered = new Set(runsFilters ? [] : await filteredFiles(git, workTree));
    const { fromRoot, fromTop } = spelling(workTree, change.root);
    const sourcesOf = (path: string) =>
      change.writes.get(fromRoot(path))?.flatMap(({ from }) => (from ? fromTop(from.path) : [])) ?? [];
    return files.filter(({ path }) => ![path, ...sourcesOf(path)].some((each) => filtered.has(each)));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Lays the task's writes over `commit` and over the index. `apart` is git with an empty index of its own. */
export async function plan(
  git: Git,
  apart: Git,
  workTree: string,
  commit: string | undefined,
  change: TaskChange,
): Promise<PlannedFile[]> {
  const { fromTop } = spelling(workTree, change.root);
  const respelled = ({ from, ...write }: Write) => ({ ...write, from: from && { ...from, path: fromTop(from.path) } });
  const writes = new Map([...change.writes].map(([path, all]) => [fromTop(path), all.map(respelled)]));
  const whole = new Set(change.whole.map(fromTop));
  const moves = [...writes].flatMap(([to, all]) => all.flatMap(({ from }) => (from ? { from: from.path, to } : [])));
  const paths = [...new Set([...writes.keys(), ...moves.map(({ from }) => from)])];
  const [heads, { entries: indexed, flags, unmerged }, ignored, hashes] = await Promise.all([
    entriesAt(git, commit, paths),
    indexAt(git, paths),
    ignoredAmong(git, paths),
    fingerprints(workTree, paths),
  ]);
  if (unmerged.length) throw new Error(`${unmerged[0]} has a conflict in git. Resolve it, then commit again.`);
  // `git add --intent-to-add` leaves an empty file in the index, which is no staged work.
  for (const [path, entry] of indexed) if (entry && !heads.has(path) && isBlobOf(entry, "")) indexed.delete(path);
  const isIgnored = (path: string) => ignored.includes(path) && !heads.has(path);
  const present = paths.filter((path) => ![null, "directory"].includes(hashes.get(path) ?? null) && !isIgnored(path));
  const disks = await asAdded(apart, present, heads);
  const sources = { git, writes, read: change.read, hashes, disk: disks };
  const [overHead, overIndex] = [replayer(sources, heads), replayer(sources, indexed)];
  const isAnyStaged = paths.some((path) => !isSame(heads.get(path), indexed.get(path)));

  async function planned(path: string): Promise<PlannedFile> {
    const [head = null, index = null, disk = null] = [heads, indexed, disks].map((entries) => entries.get(path));
    const file = { path, head, index, disk, committed: head, staged: index, isIgnored: isIgnored(path) };
    if (file.isIgnored || isSame(head, disk)) return file;
    if (flags.has(path)) return { ...file, flag: flags.get(path) };

    const own = await overHead(path);
    const theirs = isAnyStaged ? await overIndex(path) : own;
    const committed = whole.has(path) ? disk : own.result;
    if (typeof committed === "string") return disk ? { ...file, ask: committed } : { ...file, committed: null };
    const isEditedSince = !whole.has(path) && hashes.get(path) !== writes.get(path)?.at(-1)?.after;
    if (isEditedSince && !isSame(committed, head) && (await isReworked(git, own.origin, committed, disk)))
      return { ...file, ask: "same lines" };

    const next = { ...file, committed };
    if (isSame(index, disk)) return next;
    if (isSame(own.origin, theirs.origin)) return { ...next, staged: committed };
    // Staged changes follow a moved file to its new path. Those of a deleted file stay staged.
    const isMoved = moves.some(({ from, to }) => from === path && disks.has(to));
    if (committed === null) return { ...next, staged: isMoved ? null : index };
    const laid = theirs.result === "untracked" ? null : theirs.result;
    if (whole.has(path)) {
      const staged = await stagedOver(git, own.origin, committed, theirs.origin);
      return { ...next, staged: staged ?? (laid === "same lines" ? theirs.origin : (laid ?? committed)) };
    }
    return laid === "same lines" ? { ...file, ask: "staged" } : { ...next, staged: laid };
  }
  return fewAtOnce([...writes.keys()], planned, 8);
}

/** What stays staged once `committed` has taken the place of `head`. Undefined if the two changes clash. */
export async function stagedOver(git: Git, head: Entry, committed: Entry, index: Entry): Promise<Entry | undefined> {
  if (isSame(index, head)) return committed;
  const merged = await carried(git, head, committed, index);
  if (merged !== undefined) return merged;
  const [before, after, staged] = await Promise.all([textOf(git, head), textOf(git, committed), textOf(git, index)]);
  const onlyStaged = gainedLines(after, staged);
  const holdsMore = isBinary(staged) || [...gainedLines(before, staged).keys()].some((line) => onlyStaged.has(line));
  return holdsMore ? undefined : committed;
}

/** What `git add` would store for these files. It goes by their old entries for modes and line endings. */
async function asAdded(apart: Git, paths: string[], heads: Entries): Promise<Entries> {
  if (!paths.length) return new Map();
  const unsplit: Git = (args, input) => apart(["-c", "core.splitIndex=false", ...args], input);
  succeeded(
    await unsplit(
      SET_ENTRIES,
      entryLines(
        [...heads].filter(([path]) => paths.includes(path)),
        "",
      ),
    ),
  );
  succeeded(await unsplit(["update-index", "--add", "--replace", "-z", "--stdin"], paths.join("\0")));
  return (await indexAt(apart, paths)).entries;
}
