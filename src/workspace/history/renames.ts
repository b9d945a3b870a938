import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { isPlainName } from "../files/paths.ts";
import { hashOf } from "../files/snapshot.ts";
import { fewAtOnce } from "../git/marks.ts";
import { lineOf, succeeded } from "../git/process.ts";
import { statusOf } from "../git/queries.ts";
import { type Change, rawDiff } from "./changes.ts";
import { sizesOf } from "./contents.ts";
import { fromTarget, type History, isHidden, limitedTo } from "./history.ts";
import { movedAway } from "./moved-away.ts";

// After `git mv config.json secrets.json`, the history of config.json is that of a secret file.

type Rename = [from: string, to: string];

/** Every commit of a large repository would take minutes. */
const SEARCHED_COMMITS = 3000;
const EMPTY_FILE = /^(e69de29bb2d1d6434b8b|473a0f4c3be8a93681a2)/;
const searched = new LRUCache<string, Change[]>({ max: 10 });

/** Those of the `paths` that renames connect with a hidden one, in either direction, with their other names. */
export async function aliasesOfHidden(history: History, paths: string[]): Promise<Set<string>> {
  const [committed, uncommitted] = await Promise.all([committedChanges(history), uncommittedChanges(history)]);
  const changes = [...committed, ...uncommitted];
  const renames = [...renamesIn(changes), ...(await unstagedRenames(history, deletionsIn(uncommitted)))];
  const others = Map.groupBy([...renames, ...renames.map(([from, to]): Rename => [to, from])], ([path]) => path);
  function withOtherNames(some: string[]): Set<string> {
    const all = new Set(some);
    // A set's loop also visits what is added meanwhile.
    for (const path of all) for (const [, other] of others.get(path) ?? []) all.add(other);
    return all;
  }
  const names = withOtherNames(paths);
  const deleted = deletionsIn(changes).flatMap(({ path, before }) => (before && names.has(path) ? before : []));
  const hidden = await movedAway(history, deleted);
  for (const path of names) if (others.has(path) && (await isHidden(history, path))) hidden.push(path);
  return withOtherNames(hidden);
}

export async function refuseAlias(history: History, path: string): Promise<void> {
  if ((await aliasesOfHidden(history, [path])).has(path))
    throw new Error(`${path} was renamed from or to a hidden file, so its history cannot be read. Go on without it.`);
}

/** The renames and deletions. */
async function committedChanges(history: History): Promise<Change[]> {
  const commits = succeeded(await history.git(["rev-list", `--max-count=${SEARCHED_COMMITS}`, "--all"])).stdout;
  const key = `${history.target.root}\0${hashOf(commits)}`;
  const command = ["diff-tree", "--stdin", "--no-commit-id", "--diff-filter=RD"];
  const changes = searched.get(key) ?? (await rawDiff(history, command, [], commits.toString()));
  searched.set(key, changes);
  return changes;
}

async function uncommittedChanges(history: History): Promise<Change[]> {
  return history.head ? rawDiff(history, ["diff-index", "--ignore-submodules=all", history.head], ["--"]) : [];
}

const deletionsIn = (changes: Change[]) => changes.filter(({ after }) => !after);

/** Git pairs no deleted file with an untracked or ignored one, so their hashes are compared here. */
async function unstagedRenames(history: History, deleted: Change[]): Promise<Rename[]> {
  if (!deleted.length) return [];
  const { git, top } = history;
  const byId = Map.groupBy(deleted, ({ before }) => before?.id ?? "");
  const sizes = new Set((await sizesOf(history, [...byId.keys()].filter(Boolean))).values());
  const entries = await statusOf(git, limitedTo(history).slice(1), true);
  const loose = entries.filter(({ path, untracked, ignored }) => (untracked || ignored) && isPlainName(path));
  const alike = await fewAtOnce(loose, async ({ path }) => {
    const stats = await lstat(join(top, path)).catch(() => undefined);
    return stats?.isFile() && stats.size > 0 && sizes.has(stats.size) ? path : [];
  });
  const paths = alike.flat();
  const hashed = await git(["hash-object", "--stdin-paths"], paths.map((path) => `./${path}\n`).join(""));
  const ids = lineOf(succeeded(hashed))?.split("\n") ?? [];
  return paths.flatMap((to, at) =>
    (byId.get(ids[at] ?? "") ?? []).map(({ path }): Rename => [path, fromTarget(history, to)]),
  );
}

/** Git would report any two empty files as a rename. */
function renamesIn(changes: Change[]): Rename[] {
  return changes.flatMap(({ path, before }): Rename[] =>
    before && before.path !== path && !EMPTY_FILE.test(before.id ?? "") ? [[before.path, path]] : [],
  );
}
