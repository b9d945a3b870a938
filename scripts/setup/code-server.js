import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { findConda, fromConda } from "./conda.js";
import { cache } from "./paths.js";
import { run } from "./processes.js";

const defaultVersion = "4.114.0";

// Where conda-forge, npm and a release archive each put Node and the server.
const layouts = [
  ["bin/node", "share/code-server/out/node/entry.js"],
  ["bin/node", "node_modules/code-server/out/node/entry.js"],
  ["lib/node", "out/node/entry.js"],
];

export async function findCodeServer(version = defaultVersion) {
  if (!/^\d+\.\d+\.\d+$/.test(version)) {
    throw new Error(
      `"${version}" is no code-server version. Give TASK_CONTRACT_CODE_SERVER one like ${defaultVersion}.`,
    );
  }
  const command = installed(version) ?? (await install(version));
  return { kind: "code-server", launch: command, cli: command };
}

export function isCodeServerAtHand() {
  return Boolean(installed(defaultVersion) ?? findConda());
}

function installed(version) {
  const home = homeOf(version);
  if (existsSync(`${home}.unfinished`)) return undefined;
  // The bin/code-server wrapper is passed over: it takes whichever Node is on PATH.
  return layouts.map((layout) => layout.map((path) => join(home, path))).find((argv) => argv.every(existsSync));
}

async function install(version) {
  const home = homeOf(version);
  console.log(`Installing code-server ${version} in ${home}…`);
  await mkdir(cache, { recursive: true });
  await writeFile(`${home}.unfinished`, "");
  const conda = findConda();
  try {
    if (!conda) await fromRelease(home, version);
    else if (await condaHas(conda, version)) await fromConda(conda, home, `code-server=${version}`);
    else await fromNpm(conda, home, version);
  } catch (error) {
    throw new Error(`Could not install code-server ${version}: ${error.message}`);
  }
  await rm(`${home}.unfinished`);
  return installed(version);
}

function condaHas(conda, version) {
  const search = ["search", "--override-channels", "-c", "conda-forge", `code-server=${version}`];
  return run(conda, search, { quiet: true }).then(
    (output) => output.includes(` ${version} `),
    () => false,
  );
}

/** conda-forge lags behind. The npm package compiles native modules, against the headers of the Node it asks for. */
async function fromNpm(conda, home, version) {
  const name = `code-server@${version}`;
  const node = await run("npm", ["view", name, "engines.node", "--loglevel=error"], { quiet: true });
  await fromConda(conda, home, `nodejs=${node.trim()}`, "krb5");
  const manifest = { private: true, allowScripts: { "code-server": true, argon2: true } };
  await writeFile(join(home, "package.json"), JSON.stringify(manifest));
  const env = {
    ...process.env,
    PATH: [join(home, "bin"), process.env.PATH].join(delimiter),
    CPATH: join(home, "include"),
    LIBRARY_PATH: join(home, "lib"),
    // Its install script reads the version of Node from this, which an outer npm has set.
    npm_config_user_agent: undefined,
    npm_config_nodedir: home,
    npm_config_unsafe_perm: "true",
  };
  await run(join(home, "bin/npm"), ["install", "--prefix", home, name], { cwd: home, env });
}

async function fromRelease(home, version) {
  const system = process.platform === "darwin" ? "macos" : "linux";
  const name = `code-server-${version}-${system}-${process.arch === "x64" ? "amd64" : process.arch}.tar.gz`;
  const url = `https://github.com/coder/code-server/releases/download/v${version}/${name}`;
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  await rm(home, { recursive: true, force: true });
  await mkdir(home);
  await writeFile(join(home, name), response.body);
  await run("tar", ["-xzf", name, "--strip-components=1"], { cwd: home });
  await rm(join(home, name));
}

function homeOf(version) {
  return join(cache, `code-server-${version}`);
}
