import { cp } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundleWorker } from "./bundle-worker.js";
import { LANDLOCK_ARCHITECTURES, landlockPackage } from "./setup/landlock.js";

const absWorkingDir = fileURLToPath(new URL("..", import.meta.url));

/** Writes `dist/`. Returns esbuild's metafiles, which list what is bundled. */
export async function buildAll() {
  for (const arch of LANDLOCK_ARCHITECTURES)
    await cp(join(await landlockPackage(arch), "bin/landlock-run"), join(absWorkingDir, `dist/landlock-${arch}`));
  const bundle = async (options) =>
    (await build({ absWorkingDir, outdir: "dist", bundle: true, minify: true, metafile: true, ...options })).metafile;
  return Promise.all([
    bundleWorker(),
    bundle({
      entryPoints: { extension: "src/extension.ts" },
      outExtension: { ".js": ".cjs" },
      platform: "node",
      target: "node22",
      external: ["vscode"],
      // Its default build loads its parts in a way that a bundler cannot follow.
      alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    }),
    bundle({ entryPoints: { sidebar: "src/sidebar/ui/main.tsx" }, loader: { ".ttf": "file" }, assetNames: "[name]" }),
  ]);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildAll();
