import { existsSync } from "node:fs";
import { copyFile, cp, symlink } from "node:fs/promises";
import { join } from "node:path";
import { scratchDirectory } from "../setup/cleanup.js";
import { root, typedPath } from "../setup/paths.js";
import { run } from "../setup/processes.js";

const sources = [
  ...["package.json", "tsconfig.json", ".vscodeignore", "README.md", "CHANGELOG.md", "LICENSE"],
  ...["src", "scripts", "media"],
];

/** Only the README and the guide show these, and both load them from the repository. */
const manualPictures = join(root, "media", "manual");

/** A .vsix that only this run uses: a copy of the one that TASK_CONTRACT_VSIX names, or else a new build. */
export async function obtainVsix() {
  const vsix = join(scratchDirectory("vsix"), "task-contract.vsix");
  if (!process.env.TASK_CONTRACT_VSIX) return buildVsix(vsix);
  const given = typedPath(process.env.TASK_CONTRACT_VSIX);
  if (!existsSync(given)) throw new Error(`There is no file at ${given}. Check TASK_CONTRACT_VSIX.`);
  await copyFile(given, vsix);
  return vsix;
}

/** Builds in a copy of the sources, so that nothing stale in dist/ ships and builds can run side by side. */
export async function buildVsix(destination) {
  console.log("Building the extension…");
  const stage = scratchDirectory("build");
  for (const name of sources.filter((name) => existsSync(join(root, name)))) {
    await cp(join(root, name), join(stage, name), { recursive: true, filter: (path) => path !== manualPictures });
  }
  await symlink(join(root, "node_modules"), join(stage, "node_modules"), "junction");
  await run(process.execPath, ["scripts/package/assemble.js", "built.vsix"], {
    cwd: stage,
    quiet: true,
    name: "The build",
  });
  await copyFile(join(stage, "built.vsix"), destination);
  return destination;
}
