import { type Git, literal, recordsOf, succeeded } from "./process.ts";

/** What a tree or an index holds at a path. Null stands for no file. */
export type Entry = { mode: string; id: string } | null;
export type Entries = Map<string, Entry>;

/** With either of these, git does not look at the file on disk. */
export type Flag = "skip-worktree" | "assume-unchanged";

export const isSame = (one: Entry = null, other: Entry = null) => one?.id === other?.id && one?.mode === other?.mode;

/** The files at these paths in a commit or a tree. Before the first commit there are none. */
export async function entriesAt(git: Git, tree: string | undefined, paths: string[]): Promise<Entries> {
  const entries: Entries = new Map();
  for (const record of tree ? await listed(git, ["ls-tree", "-r", tree], paths) : []) {
    const [, mode, id, path] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(record) ?? [];
    if (mode && id && path) entries.set(path, { mode, id });
  }
  return entries;
}

export async function indexAt(git: Git, paths: string[]) {
  const entries: Entries = new Map();
  const flags = new Map<string, Flag>();
  const unmerged: string[] = [];
  for (const record of await listed(git, ["ls-files", "--stage", "-v"], paths)) {
    const [, tag, mode, id, stage, path] = /^(\S) (\d+) (\w+) (\d)\t(.*)$/s.exec(record) ?? [];
    if (!tag || !mode || !id || !path) continue;
    entries.set(path, { mode, id });
    if (stage !== "0") unmerged.push(path);
    if (tag.toUpperCase() === "S") flags.set(path, "skip-worktree");
    else if (tag === "h") flags.set(path, "assume-unchanged");
  }
  return { entries, flags, unmerged };
}

/** The untracked files among these that git ignores. */
export const ignoredAmong = (git: Git, paths: string[]) =>
  listed(git, ["ls-files", "--others", "--ignored", "--exclude-standard"], paths);

export const SET_ENTRIES = ["-c", "core.ignorecase=false", "update-index", "-z", "--index-info"];

/** The input for `SET_ENTRIES`. A removal needs an id as long as the repository's are, so `anyId` gives the length. */
export const entryLines = (entries: [string, Entry][], anyId: string) =>
  entries.map(([path, entry]) => `${entry?.mode ?? 0} ${entry?.id ?? "0".repeat(anyId.length)}\t${path}\0`).join("");

async function listed(git: Git, [command = "", ...options]: string[], paths: string[]): Promise<string[]> {
  const records: string[] = [];
  // Windows allows a command line of 32 KB.
  for (let from = 0; from < paths.length; from += 100) {
    const some = paths.slice(from, from + 100).map(literal);
    records.push(...recordsOf(succeeded(await git([command, "-z", ...options, "--", ...some]))));
  }
  return records;
}
