import { type Attempt, discard, hasEnded, hasLanded, madeBy } from "./attempt.ts";
import { type Entry, entriesAt, entryLines, indexAt, isSame, SET_ENTRIES } from "./entries.ts";
import { leavesWorkOut, type PlannedFile, stagedOver } from "./plan.ts";
import { type Git, gitIn, lineOf, succeeded } from "./process.ts";
import { changedBetween, headOf } from "./queries.ts";
import { putBack } from "./saved-work.ts";
import { gainedLines, textOf, wordsIn } from "./versions.ts";

/** Paths are from the top of the work tree. With no `sha`, nothing is committed. */
export interface Conclusion {
  sha?: string;
  /** The files that hooks changed in the commit. */
  byHooks: string[];
  /** The files in which a hook added the developer's own work. */
  swept: string[];
  /** A hook added such work, or changed a commit that had to be exact. */
  isTakenBack?: boolean;
  /** Says where the developer's work is, if a hook hid it and it could not be put back. */
  trouble?: string;
}

/**
 * Ends an attempt whose process is gone, however it went: the commit either stands with the index on top of it, or is
 * taken back. It can be run again if it is cut off. `isLate` is set after a crash, when the developer may have worked on.
 */
export async function conclude(workTree: string, folder: string, attempt: Attempt, isLate: boolean) {
  const git = gitIn(workTree);
  const { earlier, tree, saved } = attempt;
  const [made, head] = await Promise.all([madeBy(git, folder, attempt), headOf(git)]);
  const isCurrent = head === earlier || head === made;
  const conclusion: Conclusion = { byHooks: [], swept: [] };
  if (!isLate || (isCurrent && !hasEnded(folder)))
    conclusion.trouble = await putBack(git, workTree, folder, tree, saved, !made);
  if (made && hasLanded(folder)) conclusion.sha = isCurrent && head !== made ? undefined : made;
  else if (made && isCurrent) {
    conclusion.byHooks = await changedBetween(git, tree, made);
    const entries = await entriesAt(git, made, conclusion.byHooks);
    const byHooks = new Map(conclusion.byHooks.map((path) => [path, entries.get(path) ?? null]));
    for (const [path, entry] of byHooks) if (await isSwept(git, attempt, path, entry)) conclusion.swept.push(path);
    conclusion.isTakenBack = conclusion.swept.length > 0 || (attempt.isExact && byHooks.size > 0);
    if (conclusion.isTakenBack) await moveHead(git, attempt, head, earlier);
    else {
      await land(git, attempt, head, made, byHooks).finally(() => discard(folder));
      conclusion.sha = made;
    }
  }
  await discard(folder);
  return conclusion;
}

/** Whether a hook's version of a file holds work of the developer's. The hook may have reformatted that work too. */
async function isSwept(git: Git, { files, others, whole }: Attempt, path: string, entry: Entry): Promise<boolean> {
  const file = files.find((each) => each.path === path);
  if (whole.includes(path)) return false;
  if (!file) return others.includes(path);
  if (!leavesWorkOut(file)) return false;
  const onDisk = lineOf(await git(["hash-object", "--", path]));
  if (isSame(entry, file.disk) || entry?.id === onDisk) return true;
  const [planned, disk, made] = await Promise.all([
    textOf(git, file.committed),
    textOf(git, file.disk),
    textOf(git, entry),
  ]);
  const added = gainedLines(planned, made, wordsIn);
  return [...gainedLines(planned, disk, wordsIn).keys()].some((line) => added.has(line));
}

/** Makes `made` the last commit, with all that was staged on top of it. That includes what was staged while hooks ran. */
async function land(git: Git, attempt: Attempt, head: string | undefined, made: string, byHooks: Map<string, Entry>) {
  const files = new Map<string, PlannedFile>(attempt.files.map((file) => [file.path, file]));
  const paths = [...new Set([...files.keys(), ...byHooks.keys()])];
  const [{ entries: index }, heads] = await Promise.all([indexAt(git, paths), entriesAt(git, attempt.earlier, paths)]);
  const over = async (before: Entry, after: Entry, staged: Entry) => {
    const merged = await stagedOver(git, before, after, staged);
    return merged === undefined ? staged : merged;
  };
  const changes: [string, Entry][] = [];
  for (const path of paths) {
    const [file, now] = [files.get(path), index.get(path) ?? null];
    let staged = file ? await over(file.index, file.staged, now) : now;
    const hooked = byHooks.get(path);
    if (hooked !== undefined) staged = await over(file ? file.committed : (heads.get(path) ?? null), hooked, staged);
    if (!isSame(staged, now)) changes.push([path, staged]);
  }
  await moveHead(git, attempt, head, made);
  const updated = await git(SET_ENTRIES, entryLines(changes, made));
  if (!updated.ok) await moveHead(git, attempt, made, attempt.earlier);
  succeeded(updated);
  await git(["update-index", "-q", "--refresh"]);
}

/** Git refuses if HEAD is no longer at `from`. */
async function moveHead(git: Git, { mark }: Attempt, from: string | undefined, to: string | undefined): Promise<void> {
  if (from !== to)
    succeeded(await git(["update-ref", "-m", mark, ...(to ? ["HEAD", to] : ["-d", "HEAD"]), from ?? ""]));
}
