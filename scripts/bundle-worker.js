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
    // The SDK starts its file indexer as a thread on this URL. The bootstrap answers in its place.
    define: { "import.meta.url": "bootstrapUrl" },
    banner: { js: 'const bootstrapUrl=require("node:url").pathToFileURL(__dirname+"/worker.cjs").href;' },
    plugins: [patchPlugin],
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

/** Changes to the pinned SDK for which it has no option. The build fails if one no longer applies. */
const patches = [
  {
    // It closes the brackets of cut-off tool arguments and runs what is left, which would propose half of an edit
    // list. Some servers report such a reply as complete, so the finish reason is not enough.
    name: "llms",
    find: /experimental_repairToolCall:[\w$]+,/,
    replacement: "",
  },
  {
    // It starts git several times a turn to describe its workspace, which here is an empty directory. That took
    // more time than all else, and would store the remote of any repository that the state directory lies in.
    name: "core",
    find: /async isInsideWorkTree\(\)\{/,
    replacement: "async isInsideWorkTree(){return false;",
  },
  {
    // It cuts the middle out of a `read_files` answer past 50,000 characters, whatever limit is configured.
    name: "core",
    find: /resultCharLimit\([\w$]+\)\{return this\.isReadTool\([\w$]+\)\?this\.maxReadResultChars:/,
    replacement: "resultCharLimit(){return ",
  },
  {
    // It serialises the whole reply so far for every delta, for subscribers that we do not have: quadratic time.
    name: "core",
    find: /stream:"agent",chunk:[\w$]+\([\w$]+\),/,
    replacement: 'stream:"agent",chunk:"",',
  },
  {
    // It strips tags such as <user_input> from every message, not only from those that it wrapped in them. That
    // would undo the hook that puts the envelope back as it was.
    name: "core",
    find: /transformBlock\(e,t\)\{if\(t==="user"&&e\.type==="text"&&/,
    replacement: 'transformBlock(e,t){if(t==="user"&&e.type==="text"&&e.text?.startsWith?.("<user_input mode=")&&',
  },
];

const patchPlugin = {
  name: "patch-cline",
  setup(bundler) {
    bundler.onLoad({ filter: /@cline[/\\](core|llms)[/\\]dist[/\\]index\.js$/ }, async ({ path }) => {
      let contents = await readFile(path, "utf8");
      for (const { name, find, replacement } of patches) {
        if (!path.endsWith(join(name, "dist", "index.js"))) continue;
        const parts = contents.split(find);
        if (parts.length !== 2) throw new Error(`${find} no longer matches once in @cline/${name}.`);
        contents = parts.join(replacement);
      }
      return { contents };
    });
  },
};
