// Runs before anything is installed, perhaps on Node 20: import only Node's own modules here.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { root } from "./paths.js";

const projectNode = join(root, "node_modules/node/bin", process.platform === "win32" ? "node.exe" : "node");

/** Installs what the lockfile names, moves to the project's Node, then runs `main` of the module that `load` gives. */
export async function runWithToolchain(load) {
  try {
    const installed = installIfStale();
    const wanted = readJson("package.json").devDependencies.node;
    if (installed || process.versions.node !== wanted) {
      assertProjectNode(wanted);
      process.exit(await rerun());
    }
    process.env.PATH = [dirname(process.execPath), process.env.PATH].join(delimiter);
    const { main } = await load();
    process.exit((await main(process.argv.slice(2))) ?? 0);
  } catch (error) {
    console.error(error.constructor === Error ? error.message : error);
    process.exit(1);
  }
}

function installIfStale() {
  if (isInstalled()) return false;
  console.log("Installing dependencies…");
  // `npm ci` empties node_modules first, which may hold the Node that is running this.
  const command = existsSync(projectNode) ? "npm install --no-save" : "npm ci";
  // Only errors, or Node 20 draws a warning from every package that wants the Node being installed.
  const { status } = spawnSync(`${command} --include=dev --loglevel=error`, {
    cwd: root,
    shell: true,
    stdio: "inherit",
  });
  if (status !== 0) throw new Error(`\`${command}\` failed. Mend what it reports above, then try again.`);
  if (!isInstalled()) throw new Error("package-lock.json is out of step with package.json. Run `npm install`.");
  return true;
}

function isInstalled() {
  return Object.entries(readJson("package-lock.json").packages).every(([path, { version, optional }]) => {
    if (path === "") return true;
    const manifest = join(path, "package.json");
    if (!existsSync(join(root, manifest))) return optional;
    // A few packages publish their version as "v1.2.3", which npm records without the letter.
    return readJson(manifest).version.replace(/^v/, "") === version;
  });
}

function assertProjectNode(wanted) {
  const { stdout } = spawnSync(projectNode, ["--version"], { encoding: "utf8" });
  if (stdout?.trim() === `v${wanted}`) return;
  throw new Error(
    `Node ${wanted} is missing from node_modules, most likely because npm's install scripts are off. ` +
      "Run `npm rebuild node --ignore-scripts=false`, then try again.",
  );
}

async function rerun() {
  const child = spawn(projectNode, process.argv.slice(1), { stdio: "inherit" });
  // On Windows the console signals the child itself, and `kill` would end it before it had cleaned up.
  const forward = (signal) => process.platform !== "win32" && child.kill(signal);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => forward(signal));
  const [code] = await once(child, "exit");
  return code ?? 1;
}

function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), "utf8"));
}
