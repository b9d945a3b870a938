import { topOf } from "../git/repository.ts";
import type { Visibility } from "./visibility.ts";

/**
 * The root of the repository that the target is a subfolder of, and the way up to it: `..`, `../..` and so on.
 * Undefined if there is none, or if that repository ignores the target or holds the home folder.
 */
export async function topAbove({ target, prefix }: Visibility): Promise<{ top: string; levels: string[] } | undefined> {
  const top = prefix && (await topOf(target.root));
  if (!prefix || !top || top === target.root) return undefined;
  const depth = prefix.split("/").length - 1;
  return { top, levels: Array.from({ length: depth }, (_, at) => `..${"/..".repeat(at)}`) };
}
