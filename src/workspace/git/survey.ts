import { join, posix } from "node:path";
import * as z from "zod";
import { within } from "../files/paths.ts";
import type { Target } from "../target.ts";
import { blobsAt, isDiffable } from "./blobs.ts";
import { fewAtOnce, hashingBudget, isHash, type Mark, markOf } from "./marks.ts";
import { inertGitIn, succeeded } from "./process.ts";
import { ignoredFiles, projectOf } from "./project.ts";
import { filteredFiles } from "./queries.ts";

const marks = z.array(z.tuple([z.string(), z.string().nullable()]));
const head = z
  .string()
  .regex(/^[0-9a-f]{40,64}$/)
  .nullable();

/**
 * The project at one moment: its commits, and a mark for each file that may differ from them. Paths are relative to
 * the target, so one elsewhere in the repository starts with `../`.
 */
export const surveySchema = z.object({
  head,
  /** Each repository's folder and HEAD, outermost first. A survey without this list covers only the target. */
  repositories: z.array(z.tuple([z.string(), head])).optional(),
  marks,
  /** Files that git ignores one by one, such as `.env`, where they were asked for. Ignored folders are never entered. */
  ignored: marks.optional(),
});
export type Survey = z.infer<typeof surveySchema>;

export async function survey(target: Target, withIgnored = false): Promise<Survey> {
  const project = await projectOf(target);
  const { top, visibility, repositories, fromRoot } = project;
  const mayHash = hashingBudget();
  async function marked(paths: string[]): Promise<[string, Mark][]> {
    const found = await fewAtOnce(paths, async (path): Promise<[string, Mark][]> => {
      if ((await visibility.verdictOf(path)) === "forbidden") return [];
      return [[fromRoot(path), await markOf(top, path, mayHash)]];
    });
    return found.flat();
  }

  const dirty = new Set(repositories.flatMap(({ folder, dirty }) => dirty.map(({ path }) => posix.join(folder, path))));
  const marks = await marked([...dirty]);
  const ignored = withIgnored && repositories[0]?.git ? await marked(await ignoredFiles(project)) : undefined;
  // A commit holds what a filter made of a file, and no filter is run to compare them. So the file's own hash is kept.
  for (const { folder, git } of repositories) {
    const filtered = git ? (await filteredFiles(git, join(top, folder))).map((path) => posix.join(folder, path)) : [];
    marks.push(...(await marked(filtered.filter((path) => !dirty.has(path)))).filter(([, mark]) => isHash(mark)));
  }
  return {
    head: repositories[0]?.head ?? null,
    repositories: repositories.map(({ folder, head = null }) => [fromRoot(folder), head]),
    marks,
    ...(ignored && { ignored }),
  };
}

/** A file's bytes at the time of the survey: null if it did not exist, undefined if git does not have them. */
export async function earlierContent(
  { root }: Target,
  earlier: Survey,
  path: string,
): Promise<Uint8Array | null | undefined> {
  const marked = [...earlier.marks, ...(earlier.ignored ?? [])].find(([other]) => other === path);
  if (marked) return marked[1] === null ? null : undefined;
  const nameIn = (folder: string) => within(join(root, folder), join(root, path));
  const [folder, head] = earlier.repositories?.findLast(([folder]) => nameIn(folder)) ?? ["", earlier.head];
  if (!head) return null;
  try {
    const [git, name] = [await inertGitIn(join(root, folder)), nameIn(folder) ?? path];
    const blob = (await blobsAt(git, head, [name])).get(name);
    if (!blob || !isDiffable(blob)) return blob ? undefined : null;
    // With filter programs turned off, `--filters` only restores the line endings of the checkout.
    return succeeded(await git(["cat-file", "--filters", `${head}:./${name}`])).stdout;
  } catch {
    return undefined;
  }
}
