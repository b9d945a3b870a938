import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cache } from "../setup/paths.js";
import { run } from "../setup/processes.js";

export const home = join(cache, "try-projects");

const tools = {
  pnpm: { version: "12.31.0", install: fromNpm("pnpm") },
  yarn: { version: "4.19.0", install: fromNpm("@yarnpkg/cli-dist") },
  uv: { version: "0.14.0", install: fromPypi("uv") },
  poetry: { version: "2.5.4", install: fromPypi("poetry") },
};

const bin = join(home, "tools/bin");

/** The editor takes its environment when it starts, so this comes before that. */
export function putToolsOnPath() {
  mkdirSync(bin, { recursive: true });
  process.env.PATH = `${bin}${delimiter}${process.env.PATH}`;
}

/** As with pipx, only a link is on PATH, so that a tool's own Python does not stand in for the machine's. */
export async function installTool(name) {
  const { version, install } = tools[name];
  const folder = join(home, "tools", `${name}-${version}`);
  const link = join(bin, name);
  if (existsSync(folder) && existsSync(link)) return;
  console.error(`Installing ${name} ${version}…`);
  rmSync(link, { force: true });
  await install(folder, version);
  symlinkSync(join(folder, "bin", name), link);
}

function fromNpm(name) {
  return (folder, version) => run("npm", ["install", "-g", "--prefix", folder, `${name}@${version}`], { quiet: true });
}

function fromPypi(name) {
  return async (folder, version) => {
    await run("python3", ["-m", "venv", folder], { quiet: true });
    await run(join(folder, "bin/pip"), ["install", `${name}==${version}`], { quiet: true });
  };
}
