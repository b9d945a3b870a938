import { join, posix } from "node:path";
import type { Target } from "../target.ts";
import { type Blob, blobsAt, heldOnDisk, isDiffable } from "./blobs.ts";
import { fewAtOnce, isHash, type Mark, markOf } from "./marks.ts";
import { ignoredFiles, isSurveyed, type Project, projectOf, type Repository } from "./project.ts";
import { changedBetween } from "./queries.ts";
import type { Survey } from "./survey.ts";

export interface OutsideChange {
  /** Relative to the target. It can lead out of it, so it is not for the model. */
  path: string;
  change: "added" | "modified" | "deleted";
  /** Whether `earlierContent` can give the file's earlier bytes. Always false for a secret file. */
  diffable: boolean;
  /** The mark of the file's current content. */
  mark: Mark;
  untracked?: boolean;
}

/** A file that may have changed, by its path from the top, with what the survey's commit has for it. */
type Suspect = [path: string, blob?: Blob];

/** What differs on disk from the survey, whatever was staged or committed meanwhile, `besides` those paths. */
export async function changedSince(
  target: Target,
  earlier: Survey,
  { withIgnored = false, besides = [] as string[] } = {},
): Promise<OutsideChange[]> {
  const project = await projectOf(target);
  const { top, visibility, repositories, fromTop, fromRoot } = project;
  const watched = withIgnored ? earlier.ignored : undefined;
  const marks = new Map([...earlier.marks, ...(watched ?? [])].map(([path, mark]) => [fromTop(path), mark]));
  const heads = new Map(earlier.repositories?.map(([folder, head]) => [fromTop(folder), head]) ?? [["", earlier.head]]);
  const lost = [...heads].flatMap(([folder, head]) =>
    head && !repositories.some((each) => each.folder === folder && each.git) ? [folder] : [],
  );
  if (earlier.head && lost.includes([...heads.keys()][0] ?? ""))
    throw new Error("The git repository is gone, so other changes cannot be listed. Look for them yourself.");

  const skipped = new Set(besides.map(fromTop));
  async function isAskedOfGit(path: string): Promise<boolean> {
    if (skipped.has(path) || marks.has(path)) return false;
    if (!earlier.repositories && fromRoot(path).startsWith("../")) return false;
    const verdict = await visibility.verdictOf(path);
    // A survey that lists no repositories left out what ignore rules match in the inner ones, tracked or not.
    return earlier.repositories ? verdict !== "forbidden" : isSurveyed(verdict);
  }
  const known = [...marks.keys(), ...(watched ? await ignoredFiles(project) : [])];
  const suspects = new Map<string, Blob | undefined>(known.map((path) => [path, undefined]));
  for (const repository of repositories)
    for (const [path, blob] of await suspectsIn(
      project,
      repository,
      heads.get(repository.folder) ?? undefined,
      isAskedOfGit,
    ))
      suspects.set(path, blob ?? suspects.get(path));
  for (const path of skipped) suspects.delete(path);

  const untracked = new Set(
    repositories.flatMap(({ folder, dirty }) =>
      dirty.flatMap(({ path, untracked }) => (untracked ? posix.join(folder, path) : [])),
    ),
  );
  const changes = await fewAtOnce([...suspects], async ([path, blob]): Promise<OutsideChange[]> => {
    const mark = marks.get(path);
    const now = await markOf(top, path, () => isHash(mark));
    const existed = Boolean(mark ?? blob);
    if (now === mark || (!existed && now === null)) return [];
    const isKnown = !existed || (blob !== undefined && isDiffable(blob));
    const diffable = isKnown && !now?.startsWith("link:") && (await visibility.verdictOf(path)) === "visible";
    const change = existed ? (now === null ? "deleted" : "modified") : "added";
    return [{ path: fromRoot(path), change, diffable, mark: now, untracked: untracked.has(path) }];
  });
  // Nothing can list the files of a repository that has gone, so its folder stands for them.
  for (const folder of lost) changes.push([{ path: fromRoot(folder), change: "deleted", diffable: false, mark: null }]);
  return changes.flat().sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The files that git reports as changed since the commit `from`, except those that match that commit again. */
async function suspectsIn(
  { top }: Project,
  { folder, git, head, dirty }: Repository,
  from: string | undefined,
  isWanted: (path: string) => Promise<boolean>,
): Promise<Suspect[]> {
  const moved = git ? await changedBetween(git, from, head) : [];
  const names: string[] = [];
  for (const name of new Set([...dirty.map(({ path }) => path), ...moved]))
    if (await isWanted(posix.join(folder, name))) names.push(name);
  const blobs = git && from ? await blobsAt(git, from, names) : new Map<string, Blob>();
  const held = git && (await heldOnDisk(git, join(top, folder), blobs).catch(() => undefined));
  return names.filter((name) => !held?.has(name)).map((name) => [posix.join(folder, name), blobs.get(name)]);
}
