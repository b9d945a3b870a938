import { stat } from "node:fs/promises";
import { join } from "node:path";
import { pathsEnding } from "../../sidebar/citations.ts";
import { locate } from "../../workspace/files/paths.ts";
import { listFiles } from "../../workspace/reading/reads.ts";
import type { Target } from "../../workspace/target.ts";

/** For each lead that ends in a file of the project, that end as it is written. */
export async function citedPaths(target: Target, leads: string[]): Promise<[lead: string, path: string][]> {
  const find = fileFinder(target);
  async function cited(lead: string): Promise<[string, string][]> {
    for (const path of pathsEnding(lead)) if ((await find(path)).length) return [[lead, path]];
    return [];
  }
  return (await Promise.all(leads.map(cited))).flat();
}

/** Finds the file at a path, or else all files whose paths end in it: models often leave the folders out. */
export function fileFinder(target: Target): (written: string) => Promise<string[]> {
  const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
  let byName: Promise<Map<string, string[]>> | undefined;
  return async (written) => {
    const exact = await fileAt(target.root, written).catch(() => undefined);
    if (exact !== undefined) return [exact];
    // Models write the project's root as "/", and macOS can store an umlaut as two characters.
    const path = written
      .replaceAll("\\", "/")
      .normalize()
      .replace(/^\.?\//, "");
    if (!/\p{L}/u.test(path)) return [];
    byName ??= listFiles(target).then((paths) => Map.groupBy(paths, (each) => nameOf(each).normalize()));
    const namesakes = (await byName).get(nameOf(path)) ?? [];
    return namesakes.filter((each) => `/${each.normalize()}`.endsWith(`/${path}`));
  };
}

async function fileAt(root: string, path: string): Promise<string | undefined> {
  const { real } = await locate(root, path);
  return (await stat(join(root, real))).isFile() ? real : undefined;
}
