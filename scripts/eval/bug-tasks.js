import { join } from "node:path";
import { bugs } from "./bugs.js";
import { contents, isTest } from "./contents.js";
import { judge } from "./judge.js";
import { home, languages } from "./languages.js";
import { fetchRelease } from "./releases.js";

export const bugTasks = bugs.map((bug) => bugTask(bug, languages[bug.language], join(home, "releases")));

/** The release before the fix is the project. The fixed release is used only to judge. */
export function bugTask({ name, set, request, needs, tests, command, from, to, ...bug }, language, releases) {
  async function fetched([version, checksum]) {
    await language.useTools();
    return fetchRelease({ name: bug.package, version, checksum }, language, releases);
  }
  const only = (folder, isWanted) =>
    Object.fromEntries(Object.entries(contents(folder)).filter(([path]) => isWanted(path)));

  const task = {
    name,
    set,
    request,
    needs,
    isRealBug: true,
    origin: `${bug.package} ${from[0]} to ${to[0]}`,
    criterion: "The reported bug is gone, and the project's tests pass",
    async files() {
      // Both are fetched now, so that a failed download wastes no model's time.
      const [start] = [await fetched(from), await fetched(to)];
      await language.warm?.(start);
      return language.adapt?.(contents(start), command) ?? contents(start);
    },
    upstreamFix: async () => only(await fetched(to), (path) => needs.includes(path) || bug.alongside?.includes(path)),
    async judge(root) {
      const newer = only(await fetched(to), (path) => tests.includes(path));
      return judge(root, {
        tests: { ...only(await fetched(from), isTest), ...newer },
        command,
        passed: language.passed,
      });
    },
    passes: async (root) => (await task.judge(root)).passed,
  };
  return task;
}
