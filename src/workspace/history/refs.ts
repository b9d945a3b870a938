import { printable, UNPRINTABLE } from "../../text/printable.ts";
import { lineOf } from "../git/process.ts";
import type { History } from "./history.ts";

/** The hash of a commit. Nothing else that a model has written as a ref gets past this file. */
export type CommitId = string & { readonly commit: unique symbol };

export interface Range {
  from: CommitId;
  to: CommitId;
  /** Written with three dots. */
  isSymmetric: boolean;
}

export const short = (commit: string) => commit.slice(0, 8);

/** Only a commit will do. A blob or a tree has no path from the top, so the visibility rules could not judge it. */
export async function commitAt({ git, head }: History, ref: string): Promise<CommitId> {
  const named = `"${printable(ref)}"`;
  if (ref.startsWith("-")) throw new Error(`${named} is an option. Give a branch, a tag or a commit as ref.`);
  if (ref.includes(":") || ref.includes("{/") || UNPRINTABLE.test(ref))
    throw new Error(`${named} is not a plain ref. Give a branch, a tag or a commit as ref, and a file as path.`);
  const id = lineOf(await git(["rev-parse", "--quiet", "--verify", `${ref}^{commit}`]));
  if (id && /^[0-9a-f]+$/.test(id)) return id as CommitId;
  if (!head) throw new Error('There are no commits yet. Use the view "diff" with no ref to see the files.');
  throw new Error(`${named} names no commit. The view "status" lists the branches, and "log" the commits.`);
}

/** Undefined unless the ref is `a..b` or `a...b`. */
export async function rangeAt(history: History, ref: string): Promise<Range | undefined> {
  const [, from, dots, to] = /^(.*?)(\.{2,3})(.*)$/s.exec(ref) ?? [];
  if (!dots) return undefined;
  const ends = await Promise.all([commitAt(history, from || "HEAD"), commitAt(history, to || "HEAD")]);
  return { from: ends[0], to: ends[1], isSymmetric: dots === "..." };
}

/** Undefined for unrelated histories, and where a shallow clone ends too soon. */
export async function mergeBaseOf({ git }: History, one: string, other: string): Promise<CommitId | undefined> {
  return lineOf(await git(["merge-base", one, other])) as CommitId | undefined;
}
