import { branchesOf } from "./base.ts";
import { changesBetween, changesSince } from "./changes.ts";
import type { History } from "./history.ts";
import { patchesOf } from "./patches.ts";
import { commitAt, mergeBaseOf, rangeAt, short } from "./refs.ts";
import { sizeOf } from "./room.ts";

interface Comparison {
  title: string;
  from?: string;
  /** If this is absent, the files on disk are compared. */
  to?: string;
}

/** Its first line says what was compared, since a lone ref can be meant in several ways. */
export async function diffView(history: History, ref: string, path: string, room: number): Promise<string> {
  const { title, from, to } = await comparisonFor(history, ref);
  const changes = await (to ? changesBetween(history, from, to) : changesSince(history, from));
  return `${title}\n${await patchesOf(history, changes, path, room - sizeOf(title) - 1)}`;
}

async function comparisonFor(history: History, ref: string): Promise<Comparison> {
  if (!ref || ref === "HEAD") return { title: "Uncommitted changes", from: history.head };
  const range = await rangeAt(history, ref);
  if (range) {
    const from = range.isSymmetric ? await mergeBaseOf(history, range.from, range.to) : range.from;
    if (!from) throw new Error(`The ends of ${ref} have no commit in common here. Use two dots to compare them.`);
    return { title: `Changes from ${short(from)} to ${short(range.to)}`, from, to: range.to };
  }

  const [commit, head, { base, isOnDefault }] = await Promise.all([
    commitAt(history, ref),
    commitAt(history, "HEAD"),
    branchesOf(history),
  ]);
  const since = (name: string, from: string) => ({
    title: `Changes since ${name} (merge base ${short(from)}), with uncommitted work`,
    from,
  });
  if (ref === history.branch && base && !isOnDefault) return since(base.name, base.fork);
  const fork = await mergeBaseOf(history, commit, head);
  if (!fork) throw new Error(`${ref} has no commit in common with HEAD here. To compare them, use ${ref}..HEAD.`);
  // From the default branch, it is the other branch that is under review.
  if (fork !== commit && (isOnDefault || (fork === head && ref !== base?.name)))
    return { title: `Changes on ${ref} since its merge base with HEAD, ${short(fork)}`, from: fork, to: commit };
  return since(ref, fork);
}
