import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { replaceFile } from "../../disk-writes.ts";
import { ifAbsent } from "../files/faults.ts";
import { type Entry, entryLines, isSame, SET_ENTRIES } from "./entries.ts";
import type { PlannedFile } from "./plan.ts";
import { type Git, gitIn, lineOf, succeeded } from "./process.ts";
import { headOf, statusOf } from "./queries.ts";
import { gitFolderOf, workTreeOf } from "./repository.ts";
import { type Saved, saveWork } from "./saved-work.ts";

/** One run of `git commit`. It is kept in a folder under `.git` until it is concluded, so that a crash loses nothing. */
export interface Attempt {
  /** The text at the start of this attempt's reflog entries, by which they are recognised. */
  mark: string;
  earlier?: string;
  /** The tree that is committed, unless a hook changes it. */
  tree: string;
  files: PlannedFile[];
  /** The other files that hold uncommitted work. */
  others: string[];
  /** The files whose uncommitted work the developer has agreed to commit. */
  whole: string[];
  isExact?: boolean;
  saved: Saved[];
}

/**
 * One process commits and updates the real index, and carries on if the editor closes during a slow hook. If a hook
 * changed the commit, or the real index changed meanwhile, it takes the commit back, for `conclude` to decide.
 */
const COMMIT = `alias.task-contract=!f() {
  folder=$1 earlier=$2 tree=$3 mark=$4
  { cat /proc/$$/winpid 2>/dev/null || echo $$; } >"$folder/pid"
  staged() { git ls-files -z --stage | git hash-object --stdin; }
  test "$(git rev-parse --quiet --verify HEAD)" = "$earlier" || { echo "Another commit was just made." >&2; return 1; }
  GIT_INDEX_FILE="$folder/index" GIT_REFLOG_ACTION="$mark" \\
    git -c core.logAllRefUpdates=true commit --quiet --cleanup=whitespace --file=- 2>"$folder/output"
  status=$?
  if test $status = 0; then
    made=$(git rev-parse HEAD)
    echo $made >"$folder/made"
    if test "$(git rev-parse HEAD:)" = "$tree" && test "$(staged)" = "$5" && git ${SET_ENTRIES.join(" ")} <"$folder/staged"
    then : >"$folder/landed"; git update-index -q --refresh >/dev/null
    elif test -n "$earlier"; then git update-ref -m "$mark: taken back" HEAD $earlier $made
    else git update-ref -d HEAD $made
    fi
  fi
  : >"$folder/ended"
  return $status
}; f`;

export async function attemptFolder(root: string, key: string): Promise<string | undefined> {
  const gitFolder = await gitFolderOf((await workTreeOf(root)) ?? root);
  return gitFolder && join(gitFolder, `task-contract-${createHash("sha256").update(key).digest("hex").slice(0, 16)}`);
}

/** Whether an earlier attempt to commit has been neither confirmed nor taken back. */
export async function hasEndedAttempt(root: string, key: string): Promise<boolean> {
  const folder = await attemptFolder(root, key);
  return folder !== undefined && existsSync(folder) && !(await isRunning(folder));
}

export async function prepare(
  workTree: string,
  folder: string,
  planned: Pick<Attempt, "earlier" | "files" | "whole" | "isExact">,
): Promise<Attempt> {
  const { earlier, files } = planned;
  const git = gitIn(workTree);
  const index = join(folder, "index");
  // With a copy of the index, hooks need not read every file again. Git uses its timestamp to tell stale entries.
  await cp(join(folder, "../index"), index, { preserveTimestamps: true }).catch(ifAbsent);
  const apart = gitIn(workTree, undefined, { GIT_INDEX_FILE: index });
  succeeded(await apart(["read-tree", ...(earlier ? ["--reset", earlier] : ["--empty"])]));
  const changes = (from: "head" | "index", to: "committed" | "staged") =>
    files.filter((file) => !isSame(file[from], file[to])).map((file): [string, Entry] => [file.path, file[to]]);
  succeeded(await apart(SET_ENTRIES, entryLines(changes("head", "committed"), earlier ?? "")));
  await apart(["update-index", "-q", "--refresh"]);
  const tree = lineOf(succeeded(await apart(["write-tree"]))) ?? "";
  await writeFile(join(folder, "staged"), entryLines(changes("index", "staged"), tree));

  const status = (await statusOf(git, [])).sort((one, other) => Number(one.untracked) - Number(other.untracked));
  const own = new Set(files.map(({ path }) => path));
  const others = [...new Set(status.map(({ path }) => path))].filter((path) => !own.has(path));
  const changed = files.filter(({ head, disk }) => !isSame(head, disk)).map(({ path }) => path);
  const saved = await saveWork(workTree, folder, [...changed, ...others]);
  const attempt = { ...planned, mark: `commit (task ${randomUUID().slice(0, 8)})`, tree, others, saved };
  await replaceFile(join(folder, "attempt.json"), Buffer.from(JSON.stringify(attempt)));
  return attempt;
}

/** Names all that is staged, as the script does. */
export async function stagedId(git: Git): Promise<string> {
  const listing = succeeded(await git(["ls-files", "-z", "--stage"])).stdout;
  return lineOf(succeeded(await git(["hash-object", "--stdin"], listing))) ?? "";
}

/** Hooks write to a file, since a pipe to an editor that has closed would end them halfway. */
export async function run(git: Git, folder: string, attempt: Attempt, staged: string, message: string) {
  const { earlier = "", tree, mark } = attempt;
  const result = await git(["-c", COMMIT, "task-contract", folder, earlier, tree, mark, staged], message);
  return [await textIn(folder, "output"), result.stderr, result.stdout.toString()].join("\n");
}

/** The commit that the attempt made, even if it was stopped or killed in a post-commit hook. */
export async function madeBy(git: Git, folder: string, { mark, earlier }: Attempt): Promise<string | undefined> {
  const [made, head] = await Promise.all([textIn(folder, "made"), headOf(git)]);
  if (made || head === earlier) return made || undefined;
  const last = lineOf(await git(["log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs", "HEAD"]));
  return last?.startsWith(mark) ? head : undefined;
}

export const hasLanded = (folder: string) => existsSync(join(folder, "landed"));
export const hasEnded = (folder: string) => existsSync(join(folder, "ended"));

export async function storedAttempt(folder: string): Promise<Attempt | undefined> {
  const text = await textIn(folder, "attempt.json");
  return text ? JSON.parse(text) : undefined;
}

/** Whether the process that an earlier window started is still at work. */
export async function isRunning(folder: string): Promise<boolean> {
  const pid = Number(await textIn(folder, "pid"));
  try {
    return pid > 0 && !hasEnded(folder) && process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const discard = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 3 });

const textIn = async (folder: string, name: string) =>
  (await readFile(join(folder, name), "utf8").catch(ifAbsent))?.trim() ?? "";
