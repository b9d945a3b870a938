import { dirname, join } from "node:path";
import { within } from "../files/paths.ts";
import { inertGitIn, literal, recordsOf } from "./process.ts";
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

/** The subjects of the last commits, which show the repository's style. Undefined where there is no repository. */
export async function recentSubjects(root: string): Promise<string[] | undefined> {
  if (!(await workTreeOf(root))) return undefined;
  // A signature would be checked by a program that the repository's configuration names.
  const log = ["log", "-20", "-z", "--no-merges", "--no-show-signature", "--format=%s"];
  return inertGitIn(root)
    .then((git) => git(log).then(recordsOf))
    .catch(() => undefined);
}
