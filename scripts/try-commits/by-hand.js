import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runForReal } from "../try-projects/shell.js";
import { git, goTo, pathsOf } from "./checkout.js";

/**
 * Works out a commit's results with git and the project's runner alone. It shares no code with the extension, so that
 * one mistake cannot be on both sides of the comparison.
 */
export async function byHand(project, root, { id, check, testsFrom }) {
  const paths = pathsOf(root, id).filter((path) => project.code.test(path));
  const hunks = paths.flatMap((path) => hunksOf(root, id, path));
  const isTest = ({ path, line }) => project.tests.test(path) || line >= testsFrom;
  const [tests, source] = [hunks.filter(isTest), hunks.filter((hunk) => !isTest(hunk))];

  async function resultAfter(change) {
    goTo(root, id);
    change();
    const { passed, output } = await runForReal(check, root);
    if (passed) return "passes";
    return project.doesNotLoad.test(output) ? "does not load" : "fails";
  }
  const without = (taken) =>
    resultAfter(() => {
      for (const { patch } of taken.toReversed()) git(root, ["apply", "--reverse"], patch);
    });

  if ((await without([])) !== "passes") throw new Error(`\`${check}\` does not pass on the commit itself.`);
  const results = { withoutChange: await without(source), withOldTests: await without(tests), unloaded: [], hunks: {} };
  // With today's toolchain an old test may fail on the parent too, which says nothing about the change.
  if (results.withOldTests === "fails" && (await without(hunks)) === "fails") results.withOldTests = undefined;
  for (const hunk of source)
    results.hunks[`${hunk.path}:${hunk.line}`] = source.length === 1 ? results.withoutChange : await without([hunk]);
  for (const path of new Set(source.map(({ path }) => path))) {
    // A file is loaded if a hunk of it is noticed.
    if (source.some((hunk) => hunk.path === path && results.hunks[`${path}:${hunk.line}`] !== "passes")) continue;
    const file = join(root, path);
    const broken = await resultAfter(() => writeFileSync(file, `)( not code\n${readFileSync(file, "utf8")}`));
    if (broken === "passes") results.unloaded.push(path);
  }
  return results;
}

/** Each hunk as a patch of its own, with its first changed line in the new file. */
function hunksOf(root, id, path) {
  const [head, ...hunks] = git(root, ["diff", "--no-ext-diff", "-U3", `${id}^`, id, "--", path]).split(/^(?=@@ )/m);
  return hunks.map((hunk) => {
    const [range, ...lines] = hunk.split("\n");
    const line = Number(range.match(/\+(\d+)/)[1]) + lines.findIndex((line) => !line.startsWith(" "));
    return { path, line, patch: head + hunk };
  });
}
