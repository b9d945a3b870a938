import { plural } from "../../text/lines.ts";
import { lineOf } from "../git/process.ts";
import type { History } from "./history.ts";
import { type CommitId, mergeBaseOf, short } from "./refs.ts";

export interface Base {
  /** Such as `main` or `origin/main`. */
  name: string;
  /** The commit at which HEAD branched off from it. */
  fork: CommitId;
  ahead: number;
}

export interface Branches {
  /** The latest first. */
  names: string[];
  isOnDefault: boolean;
  base?: Base;
}

const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];

/** The base is the default branch, local or remote. Either can be out of date, so the one nearer to HEAD is taken. */
export async function branchesOf(history: History): Promise<Branches> {
  const format = "--format=%(refname) %(objectname) %(symref)";
  const listed = await history.git(["for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes"]);
  const refs = (lineOf(listed)?.split("\n") ?? []).filter(Boolean).map((line) => {
    const [ref = "", id = "", leadsTo = ""] = line.split(" ");
    return { ref, id, leadsTo, name: ref.replace(/^refs\/\w+\//, "") };
  });
  const branches = refs.filter(({ leadsTo }) => !leadsTo);
  const remoteHead = refs.find(({ name }) => name === "origin/HEAD") ?? refs.find(({ leadsTo }) => leadsTo);
  const usual = [...(remoteHead ? [withoutRemote(remoteHead.leadsTo)] : []), ...USUAL_DEFAULTS];
  const main = usual.find((name) => branches.some(({ ref }) => withoutRemote(ref) === name));

  const candidates = branches
    .filter(({ ref }) => withoutRemote(ref) === main && ref !== `refs/heads/${history.branch}`)
    .sort((one, other) => (one.ref < other.ref ? -1 : 1))
    .slice(0, 4);
  const bases = await Promise.all(candidates.map(({ name, id }) => baseAt(history, name, id)));
  return {
    names: branches.map(({ name }) => name),
    isOnDefault: main !== undefined && history.branch === main,
    base: bases.flatMap((base) => base ?? []).sort((one, other) => one.ahead - other.ahead)[0],
  };
}

/** Such as "On branch fix, 2 commits ahead of its base main." */
export function describeBranch({ head, branch }: History, base?: Base): string {
  const place = branch === undefined ? `On no branch, at commit ${short(head ?? "")}` : `On branch ${branch}`;
  if (!head) return `${place}, with no commits yet.`;
  return base ? `${place}, ${plural(base.ahead, "commit")} ahead of its base ${base.name}.` : `${place}.`;
}

async function baseAt(history: History, name: string, id: string): Promise<Base | undefined> {
  if (!history.head) return undefined;
  const [fork, count] = await Promise.all([
    mergeBaseOf(history, id, history.head),
    history.git(["rev-list", "--count", `${id}..${history.head}`, "--"]),
  ]);
  return fork && { name, fork, ahead: Number(lineOf(count) ?? 0) };
}

const withoutRemote = (ref: string) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "");
