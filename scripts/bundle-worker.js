import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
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
    // CommonJS has no `import.meta`, and the SDK reads it as it loads.
    define: { "import.meta.url": "bundleUrl" },
    banner: { js: 'const bundleUrl=require("node:url").pathToFileURL(__filename).href;' },
    plugins: [withoutCallRepair],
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

/**
 * The one change to the pinned SDK. It closes the brackets of cut-off tool arguments and runs what is left, which would
 * propose half of an edit list. Some servers report such a reply as complete, and no hook sees the arguments as sent.
 */
export const withoutCallRepair = {
  name: "without-call-repair",
  setup(bundler) {
    let removed = 0;
    bundler.onLoad({ filter: /@cline[/\\]llms[/\\]dist[/\\]index\.js$/ }, async ({ path }) => {
      const parts = (await readFile(path, "utf8")).split(/experimental_repairToolCall:[\w$]+,/);
      removed += parts.length - 1;
      return { contents: parts.join("") };
    });
    bundler.onEnd(() => {
      const text = `Expected one repair of tool calls in @cline/llms/dist/index.js, and found ${removed}.`;
      return { errors: removed === 1 ? [] : [{ text }] };
    });
  },
};
