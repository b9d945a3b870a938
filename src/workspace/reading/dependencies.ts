import { posix } from "node:path";
import { locate } from "../files/paths.ts";
import type { Target } from "../target.ts";
import { visibilityOf } from "./visibility.ts";

const FOLDERS = ["node_modules", "site-packages", ".venv", "venv", "vendor"];

/**
 * The target for one call of a read tool. If the call names an ignored folder of dependencies, and the developer agrees,
 * dependencies can be read in that call. So a search that names none never enters them.
 */
export async function withDependencies(target: Target, given: string[], mayRead: (path: string) => Promise<boolean>) {
  const closed = await visibilityOf(target);
  const locations = await Promise.all(given.map((path) => locate(target.root, path).catch(() => undefined)));
  const wanted = locations.flatMap((each) =>
    each?.spelled.split("/").some((name) => FOLDERS.includes(name)) ? each : [],
  );
  if (!wanted.length) return closed;
  // A Python environment can have any name, and is ignored as a whole.
  const environments = wanted.flatMap((location) => /^.*\/site-packages(?=\/|$)/.exec(location.spelled)?.[0] ?? []);
  const dependencies = [...FOLDERS, ...environments.map((path) => `/${path.replace(/[\\*?[\]]/g, "[$&]")}`)];
  const opened = await visibilityOf({ ...target, dependencies: dependencies.map((folder) => `${folder}/`) });
  for (const location of wanted) {
    const isFolder = FOLDERS.includes(posix.basename(location.spelled));
    const [was, is] = await Promise.all([closed, opened].map((each) => each.verdictAt(location, isFolder)));
    if (was === "ignored" && is === "opened") return (await mayRead(location.spelled)) ? opened : closed;
  }
  return closed;
}
