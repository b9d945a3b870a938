import { type GitResult, lineOf, recordsOf, succeeded } from "../git/process.ts";
import { isReadable } from "../reading/visibility.ts";
import { fromTarget, type History, limitedTo } from "./history.ts";

/** One version of a file. Without an `id`, it is the one on disk. */
export interface Side {
  path: string;
  mode: string;
  id?: string;
}

export interface Change {
  /** The later path, if there are two. */
  path: string;
  before?: Side;
  after?: Side;
  /** Of uncommitted work: "staged", "untracked" and so on. */
  state?: string;
}

export const FILE_MODE = "100644";
export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

/** `git diff` would refresh the index, so only its plumbing is used. With these options, that runs no diff driver. */
const RAW = ["-r", "-z", "--raw", "--no-abbrev", "--no-ext-diff", "--no-textconv"];

/** Hidden files are among them. Without `from`, every file is new. */
export async function changesBetween(history: History, from: string | undefined, to: string): Promise<Change[]> {
  return rawDiff(history, ["diff-tree", from ?? (await emptyTree(history)), to], limitedTo(history));
}

/** From a commit to the disk, with staged, unstaged and untracked files. Hidden files are among them. */
export async function changesSince(history: History, from: string | undefined): Promise<Change[]> {
  const { head } = history;
  // To see whether a submodule is dirty, git would run in it with the submodule's own filters.
  const command = ["diff-index", "--ignore-submodules=dirty", from ?? (await emptyTree(history))];
  const [suspects, states, committed] = await Promise.all([
    rawDiff(history, command, limitedTo(history)),
    statesOf(history),
    head && from !== head ? changesBetween(history, from, head) : [],
  ]);
  // diff-index also lists a file that was only touched.
  const real = new Set([...states.keys(), ...committed.flatMap(pathsOf)]);
  const changes = new Map<string, Change>();
  for (const change of suspects) {
    const { path, after } = change;
    if (real.has(path) || after?.mode === SUBMODULE_MODE) changes.set(path, { ...change, state: states.get(path) });
  }
  for (const [path, state] of states) {
    if (state !== "untracked") continue;
    const after = { path, mode: path.endsWith("/") ? SUBMODULE_MODE : FILE_MODE };
    changes.set(path, { ...changes.get(path), path, after, state });
  }
  return [...changes.values()];
}

/** Which files were renamed is judged by their content, and a partial clone may lack it. Equal hashes need none. */
export async function rawDiff(history: History, [command = "", ...rest]: string[], paths: string[], input?: string) {
  const run = (renames: string) => history.git([command, ...RAW, renames, ...rest, ...paths], input);
  const result = await run("-M");
  return parseRaw(history, result.ok ? result : succeeded(await run("-M100%")));
}

export const pathsOf = ({ before, after }: Change) => [before?.path ?? [], after?.path ?? []].flat();

/** The changes of which both sides are readable. */
export async function readableOf({ visibility }: History, changes: Change[]): Promise<Change[]> {
  const readable: Change[] = [];
  for (const change of changes) {
    const verdicts = pathsOf(change).map((path) => visibility.verdictOf(path.replace(/\/$/, ""), path.endsWith("/")));
    if ((await Promise.all(verdicts)).every(isReadable)) readable.push(change);
  }
  return readable;
}

/** Such as "renamed a.js -> b.js (staged)". */
export function describeChange({ path, before, after, state }: Change): string {
  const note = state ? ` (${state})` : "";
  if (!before || !after) return `${before ? "deleted" : "added"} ${path}${note}`;
  return before.path === path ? `modified ${path}${note}` : `renamed ${before.path} -> ${path}${note}`;
}

function parseRaw(history: History, result: GitResult): Change[] {
  const records = recordsOf(result).values();
  const nextPath = () => fromTarget(history, records.next().value ?? "");
  const side = (path: string, mode = "", id = "") =>
    Number(mode) ? { path, mode, id: /[^0]/.test(id) ? id : undefined } : undefined;
  const changes: Change[] = [];
  for (const record of records) {
    const [oldMode, newMode, oldId, newId, status = ""] = record.slice(1).split(" ");
    const earlier = nextPath();
    const path = /^[RC]/.test(status) ? nextPath() : earlier;
    changes.push({ path, before: side(earlier, oldMode, oldId), after: side(path, newMode, newId) });
  }
  return changes;
}

async function statesOf(history: History): Promise<Map<string, string>> {
  const options = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  const records = recordsOf(succeeded(await history.git(["status", ...options, ...limitedTo(history)])));
  return new Map(records.map((record) => [fromTarget(history, record.slice(3)), stateOf(record.slice(0, 2))]));
}

function stateOf(code: string): string {
  if (code === "??") return "untracked";
  if (/U|AA|DD/.test(code)) return "in conflict";
  return code[0] === " " ? "unstaged" : code[1] === " " ? "staged" : "partly staged";
}

/** Its hash depends on the repository's hash function. */
async function emptyTree({ git }: History): Promise<string> {
  return lineOf(succeeded(await git(["hash-object", "-t", "tree", "--stdin"]))) ?? "";
}
