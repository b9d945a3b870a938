import { posix } from "node:path";
import { locate } from "../files/paths.ts";
import { type Git, inertGitIn, lineOf, literal } from "../git/process.ts";
import { workTreeOf } from "../git/repository.ts";
import { kindAt } from "../reading/drafts.ts";
import { hasSecretName, isReadable, type Visibility, visibilityOf, whyHidden } from "../reading/visibility.ts";
import type { Target } from "../target.ts";

/** A repository as seen from the target, for one operation. Paths are from the target unless they say otherwise. */
export interface History {
  target: Target;
  visibility: Visibility;
  /** Runs at `top`, so it takes and gives paths from there. */
  git: Git;
  top: string;
  /** From `top` to the target, ending in a slash unless empty. */
  prefix: string;
  /** Undefined before the first commit. */
  head?: string;
  /** Undefined while HEAD is detached. */
  branch?: string;
}

/** Undefined outside a repository, and in a folder that the repository around it ignores. */
export async function historyOf(target: Target, signal?: AbortSignal): Promise<History | undefined> {
  const [top, visibility] = await Promise.all([workTreeOf(target.root), visibilityOf(target)]);
  const { prefix } = visibility;
  if (!top || prefix === undefined) return undefined;
  const inert = await inertGitIn(top);
  const git: Git = async (args, input) => {
    signal?.throwIfAborted();
    return inert(args, input);
  };
  const [head, branch] = await Promise.all([
    git(["rev-parse", "--quiet", "--verify", "HEAD"]),
    git(["symbolic-ref", "--quiet", "HEAD"]),
  ]);
  // With --quiet, git complains only where it refuses the whole repository, such as another user's.
  if (!head.ok && !branch.ok) throw new Error(`Git cannot read this repository. Go on without it.\n${branch.stderr}`);
  const name = lineOf(branch)?.replace(/^refs\/heads\//, "");
  return { target, visibility, git, top, prefix, head: lineOf(head), branch: name };
}

/** The end of a command that limits it to a path, or else to the target. */
export function limitedTo({ prefix }: History, path = ""): string[] {
  return prefix || path ? ["--", literal(prefix + path)] : ["--"];
}

/** Starts with `../` for what lies outside the target. */
export const fromTarget = ({ prefix }: History, fromTop: string) =>
  fromTop.startsWith(prefix) ? fromTop.slice(prefix.length) : posix.relative(`/${prefix}`, `/${fromTop}`);

/** A file outside the target is judged by its name alone. */
export const isHidden = async ({ visibility }: History, path: string) =>
  path.startsWith("../") ? hasSecretName(path) : !isReadable(await visibility.verdictOf(path));

export const isUnder = (folder: string, path: string) => !folder || path === folder || path.startsWith(`${folder}/`);

/** The path as git spells it from the target. A hidden one gets the same answer whether or not it ever existed. */
export async function admitPath({ target, visibility }: History, given: string): Promise<string> {
  const location = await locate(target.root, given === "/" ? "." : given);
  const why = whyHidden(await visibility.verdictAt(location, (await kindAt(target, location.real)) === "folder"));
  if (why) throw new Error(`${given} ${why}, so its history cannot be read. Go on without it.`);
  return location.spelled;
}
