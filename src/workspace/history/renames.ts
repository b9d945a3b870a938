import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { isPlainName } from "../files/paths.ts";
import { hashOf } from "../files/snapshot.ts";
import { inBatches } from "../git/marks.ts";
import { lineOf, succeeded } from "../git/process.ts";
import { statusOf } from "../git/queries.ts";
import { hasSecretName, isReadable } from "../reading/visibility.ts";
import { type Change, rawDiff } from "./changes.ts";
import { sizesOf } from "./contents.ts";
import { fromTarget, type History, limitedTo } from "./history.ts";

// After `git mv config.json secrets.json`, the history of config.json is that of a secret file.

type Rename = [from: string, to: string];

/** Every commit of a large repository would take minutes. */
const SEARCHED_COMMITS = 3000;
const EMPTY_FILE = /^(e69de29bb2d1d6434b8b|473a0f4c3be8a93681a2)/;
const searched = new LRUCache<string, Rename[]>({ max: 10 });

/** The paths that renames connect with a hidden one, in either direction. */
export async function aliasesOfHidden(history: History): Promise<Set<string>> {
  const renames = (await Promise.all([committedRenames(history), uncommittedRenames(history)])).flat();
  const others = Map.groupBy([...renames, ...renames.map(([from, to]): Rename => [to, from])], ([path]) => path);
  const hidden = new Set<string>();
  for (const path of others.keys()) {
    const isOutside = path.startsWith("../");
    if (isOutside ? hasSecretName(path) : !isReadable(await history.visibility.verdictOf(path))) hidden.add(path);
  }
  // A set's loop also visits what is added meanwhile.
  for (const path of hidden) for (const [, other] of others.get(path) ?? []) hidden.add(other);
  return hidden;
}

export async function refuseAlias(history: History, path: string): Promise<void> {
  if ((await aliasesOfHidden(history)).has(path))
    throw new Error(`${path} was renamed from or to a hidden file, so its history cannot be read. Go on without it.`);
}

async function committedRenames(history: History): Promise<Rename[]> {
  const commits = succeeded(await history.git(["rev-list", `--max-count=${SEARCHED_COMMITS}`, "--all"])).stdout;
  const key = `${history.target.root}\0${hashOf(commits)}`;
  const command = ["diff-tree", "--stdin", "--no-commit-id", "--diff-filter=R"];
  const renames = searched.get(key) ?? renamesIn(await rawDiff(history, command, [], commits.toString()));
  searched.set(key, renames);
  return renames;
}

async function uncommittedRenames(history: History): Promise<Rename[]> {
  if (!history.head) return [];
  const changes = await rawDiff(history, ["diff-index", "--ignore-submodules=all", history.head], ["--"]);
  const deleted = changes.filter(({ after }) => !after);
  return [...renamesIn(changes), ...(deleted.length ? await unstagedRenames(history, deleted) : [])];
}

/** Git pairs no deleted file with an untracked or ignored one, so their hashes are compared here. */
async function unstagedRenames(history: History, deleted: Change[]): Promise<Rename[]> {
  const { git, top } = history;
  const byId = Map.groupBy(deleted, ({ before }) => before?.id ?? "");
  const sizes = new Set((await sizesOf(history, [...byId.keys()].filter(Boolean))).values());
  const entries = await statusOf(git, limitedTo(history).slice(1), true);
  const loose = entries.filter(({ path, untracked, ignored }) => (untracked || ignored) && isPlainName(path));
  const alike = await inBatches(loose, async ({ path }) => {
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

/** Git pairs any two empty files. */
function renamesIn(changes: Change[]): Rename[] {
  return changes.flatMap(({ path, before }): Rename[] =>
    before && before.path !== path && !EMPTY_FILE.test(before.id ?? "") ? [[before.path, path]] : [],
  );
}
