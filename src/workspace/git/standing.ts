import { dirname, join } from "node:path";
import { within } from "../files/paths.ts";
import { inertGitIn, literal } from "./process.ts";
import { statusOf } from "./queries.ts";
import { workTreeOf } from "./repository.ts";

/** How the file stands to HEAD. Undefined where git does not say: no repository, no git, or an ignored file. */
export async function standingOf(root: string, path: string): Promise<"committed" | "uncommitted" | undefined> {
  try {
    const workTree = await workTreeOf(dirname(join(root, path)));
    if (!workTree) return undefined;
    const [entry] = await statusOf(await inertGitIn(workTree), [literal(join(root, path))], true);
    return !entry ? "committed" : entry.ignored ? undefined : "uncommitted";
  } catch {
    return undefined;
  }
}

/** The files under `root` that hold work which HEAD lacks, each with whether git tracks it. */
export async function uncommittedIn(root: string): Promise<Map<string, "tracked" | "untracked">> {
  const workTree = await workTreeOf(root);
  const status = workTree
    ? await inertGitIn(root)
        .then((git) => statusOf(git, ["."]))
        .catch(() => [])
    : [];
  return new Map(
    status.map(({ path, untracked }) => [
      within(root, join(workTree ?? root, path)) ?? path,
      untracked ? "untracked" : "tracked",
    ]),
  );
}
