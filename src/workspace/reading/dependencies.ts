import { locate } from "../files/paths.ts";
import type { Target } from "../target.ts";
import { visibilityOf } from "./visibility.ts";

const FOLDERS = ["node_modules", "site-packages", ".venv", "venv", "vendor"];

/**
 * The target for one call of a read tool. If the call names an ignored folder of dependencies, and the developer agrees,
 * dependencies can be read in that call. So a search that names none never enters them.
 */
export async function withDependencies(target: Target, given: string[], mayRead: (path: string) => Promise<boolean>) {
  const visibility = await visibilityOf(target);
  const opened: string[] = [];
  for (const each of given) {
    const location = await locate(target.root, each).catch(() => undefined);
    const names = location?.spelled.split("/") ?? [];
    const at = names.findIndex((name) => FOLDERS.includes(name));
    if (!location || at < 0 || (await visibility.verdictAt(location, at === names.length - 1)) !== "ignored") continue;
    if (!opened.length && !(await mayRead(location.spelled))) break;
    opened.push(
      `/${names
        .slice(0, at + 1)
        .join("/")
        .replace(/[\\*?[\]]/g, "[$&]")}/`,
    );
  }
  // A package can be a link to another folder of dependencies.
  const readable = [...target.readable, ...opened, ...FOLDERS.map((name) => `${name}/`)];
  return opened.length ? visibilityOf({ ...target, readable }) : visibility;
}
