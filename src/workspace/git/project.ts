import { join, posix, resolve } from "node:path";
import { fingerprint } from "../files/snapshot.ts";
import { entriesOf } from "../reading/listing.ts";
import { type Verdict, type Visibility, visibilityOf } from "../reading/visibility.ts";
import type { Target } from "../target.ts";
import { fewAtOnce } from "./marks.ts";
import { type Git, inertGitIn, literal } from "./process.ts";
import { headOf, statusOf, unreportedBy } from "./queries.ts";
import { gitFolderOf, spelling } from "./repository.ts";
import { withoutSparse } from "./sparse.ts";

/** All that a check can depend on: the repository around the target, and every repository inside that one. */
export interface Project extends ReturnType<typeof spelling> {
  top: string;
  /** Judges paths from the top as git would. It reaches outside the target, so it is never for the model. */
  visibility: Visibility;
  /** The outermost comes first, and each comes before those inside it. */
  repositories: Repository[];
}

export interface Repository {
  /** The path from the top of the project. It is empty for the top itself. */
  folder: string;
  /** Undefined for a plain folder, or one that git refuses to read. */
  git?: Git;
  head?: string;
  /** The files that may differ from `head`, relative to `folder`. Without git, that is all of them. */
  dirty: { path: string; untracked?: boolean }[];
  /** The folders that may be repositories of their own, relative to `folder`. */
  inner: string[];
}

const PARALLEL_REPOSITORIES = 4;

export async function projectOf(target: Target): Promise<Project> {
  const judgeAt = (root: string) => visibilityOf({ ...target, root, readable: [], drafts: undefined }, true);
  const own = await judgeAt(target.root);
  const workTree = resolve(target.root, (own.prefix ?? "").replace(/[^/]+/g, ".."));
  const outermost = own.prefix === undefined ? undefined : await askGit(workTree, "");
  const top = outermost ? workTree : target.root;
  const visibility = top === target.root ? own : await judgeAt(top);

  async function withInner(repository: Repository): Promise<Repository[]> {
    const look = async (name: string) => {
      const folder = posix.join(repository.folder, name);
      if (!(await isRepository(top, folder))) return [];
      return withInner((await askGit(top, folder)) ?? (await walk(visibility, folder)));
    };
    return [repository, ...(await fewAtOnce(repository.inner, look, PARALLEL_REPOSITORIES)).flat()];
  }

  const repositories = await withInner(outermost ?? (await walk(visibility, "")));
  return { top, visibility, repositories, ...spelling(top, target.root) };
}

/** The files in the target that git ignores one by one, from the top. */
export async function ignoredFiles({ repositories: [outermost], fromTop }: Project): Promise<string[]> {
  const status = outermost?.git ? await statusOf(outermost.git, [literal(fromTop("") || ".")], true) : [];
  return status.flatMap(({ path, ignored }) => (ignored && !path.endsWith("/") ? path : []));
}

export const isSurveyed = (verdict: Verdict) => verdict === "visible" || verdict === "secret";

/** Git is kept out of submodules, where it would run their filters. Each is asked apart, with its own turned off. */
async function askGit(top: string, folder: string): Promise<Repository | undefined> {
  try {
    const git = await inertGitIn(join(top, folder));
    const [status, head, { submodules, flagged }] = await Promise.all([
      statusOf(git, []),
      headOf(git),
      unreportedBy(git),
    ]);
    const nested = status.flatMap(({ path }) => (path.endsWith("/") ? path.slice(0, -1) : []));
    const hidden = (await withoutSparse(join(top, folder), flagged)).map((path) => ({ path }));
    const dirty = [...status.filter(({ path }) => !path.endsWith("/")), ...hidden];
    return { folder, git, head, dirty, inner: [...new Set([...submodules, ...nested])] };
  } catch {
    return undefined;
  }
}

async function walk(visibility: Visibility, folder: string): Promise<Repository> {
  const found: Repository = { folder, dirty: [], inner: [] };
  const visit = async (parent: string) => {
    const below: string[] = [];
    for (const { path, isFolder, isLink } of await entriesOf(visibility, parent, isSurveyed)) {
      const name = folder ? path.slice(folder.length + 1) : path;
      if (!isFolder) found.dirty.push({ path: name });
      else if (isLink) continue;
      else if (await gitFolderOf(join(visibility.target.root, path))) found.inner.push(name);
      else below.push(path);
    }
    return below;
  };
  for (let level = [folder]; level.length; ) level = (await fewAtOnce(level, visit)).flat();
  return found;
}

/** A link in place of the folder could lead anywhere, so only a real directory counts. */
async function isRepository(top: string, folder: string): Promise<boolean> {
  return (await fingerprint(top, folder)) === "directory" && (await gitFolderOf(join(top, folder))) !== undefined;
}
