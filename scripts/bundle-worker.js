import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Writes `worker.cjs` and the `cline.cjs` that it loads. Returns esbuild's metafile, which lists what is bundled. */
export async function bundleWorker(outdir = join(root, "dist")) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: { cline: "src/agent/worker/main.ts", worker: "src/agent/worker/bootstrap.ts" },
    outdir,
    outExtension: { ".js": ".cjs" },
    bundle: true,
    minify: true,
    platform: "node",
    target: "node22",
    // Only refused providers and plugins load these, and bundling them breaks the order in which zod initialises.
    external: ["./cline.cjs", "@jerome-benoit/sap-ai-provider", "ai-sdk-provider-*", "jiti", "posthog-node"],
    // The SDK starts its file indexer as a thread on this URL. The bootstrap answers in its place.
    define: { "import.meta.url": "bootstrapUrl" },
    banner: { js: 'const bootstrapUrl=require("node:url").pathToFileURL(__dirname+"/worker.cjs").href;' },
    metafile: true,
    write: false,
    logLevel: "warning",
  });
  await mkdir(outdir, { recursive: true });
  for (const { path, contents } of outputFiles) {
    // An open editor may start a worker at any moment.
    const temporary = `${path}.${process.pid}.tmp`;
    await writeFile(temporary, contents);
    await rename(temporary, path);
  }
  return metafile;
}
