import { setTimeout as sleep } from "node:timers/promises";
import { inertGitIn, recordsOf } from "../git/process.ts";
import { statusOf } from "../git/queries.ts";
import { SEARCH_MS } from "./quick-search.ts";
import type { Visibility } from "./visibility.ts";

const RECENT_COMMITS = 20;
const WEIGHTS = { uncommitted: 1.5, recent: 1.2, untracked: 0.7 };

/** What a file's score is multiplied by, where that is not 1. Empty if git cannot tell in time. */
export async function recencyIn({ target, prefix }: Visibility): Promise<Map<string, number>> {
  const none = new Map<string, number>();
  if (prefix === undefined) return none;
  return Promise.race([weightsIn(target.root, prefix).catch(() => none), sleep(SEARCH_MS, none, { ref: false })]);
}

async function weightsIn(root: string, prefix: string): Promise<Map<string, number>> {
  const git = await inertGitIn(root);
  // A repository's configuration can name a program for checking signatures.
  const options = ["--no-show-signature", "--no-merges", "--no-renames", "--name-only", "--relative", "--format="];
  const [log, status] = await Promise.all([git(["log", `-${RECENT_COMMITS}`, "-z", ...options]), statusOf(git, ["."])]);
  const weights = new Map(recordsOf(log).map((path) => [path, WEIGHTS.recent]));
  for (const { path, untracked } of status)
    weights.set(path.slice(prefix.length), untracked ? WEIGHTS.untracked : WEIGHTS.uncommitted);
  return weights;
}
