import { existsSync, realpathSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { within } from "../files/paths.ts";
import { hasSecretName } from "../reading/visibility.ts";

// What the sandbox shows of the machine. All of it can be read, except the places where people keep their own things.
// Those are empty, apart from the toolchains and caches in them.

const PRIVATE = ["/home", "/root", "/mnt", "/media", "/run", "/tmp", "/var/tmp"];

/** Toolchains, installed packages and build caches, from the home folder. */
const TOOL_FOLDERS = [
  ...[".nvm", ".volta", ".fnm", ".nodenv", ".bun", ".deno", ".npm/_cacache", ".npm/_npx", ".yarn/berry", ".pnpm-store"],
  ...[".pyenv", ".virtualenvs", ".conda/envs", ".pixi", ".local/bin", ".local/lib", ".local/pipx"],
  ...[".cargo", ".rustup", "go/bin", "go/pkg", "sdk", ".asdf", ".rbenv", ".rvm", ".gem", ".mix", ".ghcup", ".opam"],
  ...[".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/jdks", ".gradle/wrapper", ".sdkman", ".jdks"],
  ...[".ivy2/cache", ".dotnet", ".nuget/packages", ".pub-cache/hosted"],
  ...["fnm", "gem", "mise", "pipx", "pnpm", "uv/python", "uv/tools", "virtualenvs"].map(
    (name) => `.local/share/${name}`,
  ),
  ...["go-build", "golangci-lint", "pip", "pypoetry", "uv", "node", "yarn", "deno", "ms-playwright", "Cypress"]
    .concat(["puppeteer", "ccache", "sccache", "coursier", "pre-commit", "zig"])
    .map((name) => `.cache/${name}`),
];

const TOOL_VARIABLES = [
  ...["CARGO_HOME", "CARGO_TARGET_DIR", "RUSTUP_HOME", "GOROOT", "GOCACHE", "GOMODCACHE", "JAVA_HOME", "MAVEN_HOME"],
  ...["PYENV_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "NVM_DIR", "PNPM_HOME", "ANDROID_HOME", "DOTNET_ROOT"],
];

/** Builds need these, as to know which mirror their cache came from. They can hold logins too. */
export const SETTINGS_FILES = [
  ...[
    ".gitconfig",
    ".config/git/config",
    ".config/git/ignore",
    ".config/go/env",
    ".cargo/config",
    ".cargo/config.toml",
  ],
  ...[".m2/settings.xml", ".m2/toolchains.xml", ".tool-versions", ".config/mise/config.toml"],
];

export const realOf = (path: string) => (isAbsolute(path) && existsSync(path) ? realpathSync.native(path) : undefined);

export const isIn = (folders: string[], path: string) => folders.some((folder) => within(folder, path) !== undefined);

/** Real paths, none inside another. */
export function privateFolders(storage: string): string[] {
  return outermost([...PRIVATE, homedir(), tmpdir(), storage].flatMap((path) => realOf(path) ?? []));
}

export function outermost(paths: string[]): string[] {
  const all = [...new Set(paths)].filter((path) => path !== "/");
  return all.filter((path) => !all.some((other) => other !== path && within(other, path) !== undefined));
}

/** The folders of the developer's tools, as they are spelled. Some do not exist, and some are not in a private place. */
export function toolFolders(env: NodeJS.ProcessEnv, hidden: string[]): string[] {
  const onPath = (env.PATH ?? "")
    .split(":")
    .filter((folder) => isAbsolute(folder) && isIn(hidden, realOf(folder) ?? ""));
  return [
    ...TOOL_FOLDERS.map((folder) => join(homedir(), folder)),
    "/tmp/node-compile-cache",
    ...TOOL_VARIABLES.flatMap((name) => env[name] ?? []),
    ...(env.GOPATH?.split(":").map((folder) => join(folder, "pkg")) ?? []),
    ...onPath.flatMap((folder) => (isInstallation(dirname(folder)) ? [dirname(folder), folder] : folder)),
  ];
}

/** A program in such a folder's `bin` needs the rest of it. `~/.local` looks like one, and holds much else. */
const isInstallation = (folder: string) => basename(folder) !== ".local" && existsSync(join(folder, "lib"));

/** The Python environments that a command names by a path, as in `~/envs/app/bin/pytest`. */
export function environmentsIn(command: string, cwd: string): string[] {
  return [...command.matchAll(/[^\s"'=;&|(]+(?=\/bin\/)/g)]
    .map(([path]) => resolve(cwd, path.replace(/^(?:~|\$HOME)(?=\/)/, homedir())))
    .filter((folder) => ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(folder, name))));
}

/** The files with secret names at the top of a tool's folder, such as Cargo's `credentials.toml`. */
export async function secretsIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries.flatMap((entry) => (entry.isFile() && hasSecretName(join(folder, entry.name)) ? entry.name : []));
}

/** The sockets that programs have open. A read-only mount would not keep a command from connecting to one. */
export async function hostSockets(): Promise<string[]> {
  const table = await readFile("/proc/net/unix", "utf8").catch(() => "");
  const paths = new Set([...table.matchAll(/^(?:\S+ +){7}(\/.+)$/gm)].map(([, path = ""]) => path));
  return [...paths].flatMap((path) => realOf(path) ?? []);
}
