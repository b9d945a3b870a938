import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { runTests } from "@vscode/test-electron";
import { build } from "esbuild";
import { copySample } from "../../test/support/demo.js";
import { testSettings, withoutLanguages } from "../../test/support/editor/editor.js";
import { installChatModel, startLocalServers } from "../../test/support/editor/models.js";
import { atExit, scratchDirectory } from "../setup/cleanup.js";
import { findEditor } from "../setup/editor.js";
import { root } from "../setup/paths.js";
import { killDescendants } from "../setup/processes.js";
import { createProfile, unpackExtension, writeSettings } from "../setup/profile.js";

/** Runs test files inside the extension host, against the unpacked .vsix, with two sample projects open. */
export async function runInEditor({ files, options, totalsFile }, vsix) {
  const mochaOptions = { ...readOptions(options), bundle: await bundleTests(files) };
  const editor = await findEditor();
  const directory = scratchDirectory("editor");
  const profile = createProfile(editor, directory);
  installChatModel(profile);
  writeSettings(profile, { ...testSettings, ...withoutLanguages });
  const folders = ["first", "second"].map((name) => copySample(join(directory, name)));
  const workspace = join(directory, "test.code-workspace");
  writeFileSync(workspace, JSON.stringify({ folders: folders.map((path) => ({ path })) }));
  const isDesktop = editor.kind === "desktop";
  const removed = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));

  const extensionDevelopmentPath = await unpackExtension(editor, vsix);
  const local = await startLocalServers();
  // runTests keeps its child to itself.
  const stop = atExit(() => killDescendants(process.pid));
  await runTests({
    vscodeExecutablePath: isDesktop ? editor.launch[0] : join(import.meta.dirname, "launcher.js"),
    extensionDevelopmentPath,
    extensionTestsPath: join(root, "test/support/editor/suite.cjs"),
    launchArgs: [workspace, ...profile.args, ...(isDesktop ? ["--use-inmemory-secretstorage"] : [])],
    extensionTestsEnv: {
      // These are laid over our own environment, so a variable is left out only by being undefined.
      ...removed,
      ...profile.env,
      ...local.env,
      TASK_CONTRACT_TOTALS: totalsFile,
      TASK_CONTRACT_MOCHA: JSON.stringify(mochaOptions),
    },
  }).finally(() => Promise.all([stop(), local.server.close()]));
}

function readOptions(args) {
  const options = {
    grep: { type: "string", short: "g" },
    fgrep: { type: "string", short: "f" },
    invert: { type: "boolean", short: "i" },
    bail: { type: "boolean", short: "b" },
    timeout: { type: "string", short: "t" },
    "forbid-only": { type: "boolean" },
  };
  const { "forbid-only": forbidOnly, ...values } = parseArgs({ args, options }).values;
  return { timeout: 180_000, slow: 5000, color: Boolean(process.stdout.isTTY), forbidOnly, ...values };
}

/** Bundled because tests import TypeScript, which not every editor's Node can run. */
async function bundleTests(files) {
  // Inside the checkout, where the packages that stay external can be found.
  const outfile = join(scratchDirectory("suite", join(root, ".vscode-test")), "tests.mjs");
  await build({
    stdin: { contents: files.map((file) => `import ${JSON.stringify(file)};`).join("\n"), resolveDir: root },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    plugins: [keepImportMeta],
    logLevel: "silent",
  });
  return outfile;
}

/** Lets each bundled file go on finding fixtures from where its source is. */
const keepImportMeta = {
  name: "keep-import-meta",
  setup({ onLoad }) {
    onLoad({ filter: /\.[jt]s$/ }, async ({ path }) => {
      const meta = { url: pathToFileURL(path).href, dirname: dirname(path), filename: path };
      const source = await readFile(path, "utf8");
      const contents = source.replace(/\bimport\.meta\.(url|dirname|filename)\b/g, (_, key) =>
        JSON.stringify(meta[key]),
      );
      return { contents, loader: "default" };
    });
  },
};
