import type { TestRun } from "../../runners/test-run.ts";
import { numbering } from "../../runners/totals.ts";
import type { Target } from "../target.ts";
import { sendable } from "./door.ts";

const AT_ONCE = 2000;

/** The same tests, with no key in a name, and with paths from the project's folder. */
export async function withSendableNames(target: Target, tests: TestRun, asInProject = (text: string) => text) {
  const roots = [`${target.root}/`, `${target.root}\\`, `${target.root.replaceAll("\\", "/")}/`];
  const shown = (text: string) =>
    sendable(
      target,
      roots.reduce((rest, root) => rest.replaceAll(root, ""), asInProject(text)),
    );
  async function all(names: string[]): Promise<string[]> {
    const result: string[] = [];
    for (let start = 0; start < names.length; start += AT_ONCE) {
      const some = names.slice(start, start + AT_ONCE);
      const lines = (await shown(some.join("\n"))).split("\n");
      // Several names together can look like one key of several lines.
      result.push(...(lines.length === some.length ? lines : await Promise.all(some.map(shown))));
    }
    return result;
  }
  // Two names may have differed only in their keys.
  const unique = numbering();
  const names = { ...tests.names };
  for (const outcome of ["passed", "failed", "skipped"] as const)
    names[outcome] = (await all(names[outcome])).map(unique);
  return { ...tests, names, notLoaded: await all(tests.notLoaded) };
}
