import { existsSync, readdirSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { hasSecretName } from "../../reading/visibility.ts";
import { ancestorsOf, isIn, outermost, realOf } from "../paths.ts";
import { destinationOf } from "../reach.ts";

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
  ...["fnm", "gem", "mise", "pipx", "pnpm", "pypoetry", "uv/python", "uv/tools", "virtualenvs"].map(
    (name) => `.local/share/${name}`,
  ),
  ...["go-build", "golangci-lint", "pip", "pypoetry", "uv", "node", "pnpm", "yarn", "deno", "ms-playwright", "Cypress"]
    .concat(["puppeteer", "ccache", "sccache", "coursier", "pre-commit", "zig"])
    .map((name) => `.cache/${name}`),
];

const TOOL_VARIABLES = [
  ...["CARGO_HOME", "RUSTUP_HOME", "GOROOT", "GOCACHE", "GOMODCACHE", "JAVA_HOME", "MAVEN_HOME"],
  ...["PYENV_ROOT", "CONDA_PREFIX", "NVM_DIR", "PNPM_HOME", "ANDROID_HOME", "DOTNET_ROOT"],
  ...[
    "UV_CACHE_DIR",
    "UV_PYTHON_INSTALL_DIR",
    "POETRY_HOME",
    "POETRY_CACHE_DIR",
    "COREPACK_HOME",
    "YARN_GLOBAL_FOLDER",
  ],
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
  ...[".npmrc", ".yarnrc.yml", ".config/pip/pip.conf", ".config/uv/uv.toml", ".config/pypoetry/config.toml"],
];

/** The distribution's own programs lead nowhere private, and there are thousands of them. */
const SYSTEM = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];

/** Real paths, none inside another. `ours` are the extension's own folders. */
export const privateFolders = (ours: string[]) =>
  outermost([...PRIVATE, homedir(), tmpdir(), ...ours].flatMap((path) => realOf(path) ?? []));

/** The folders of the developer's tools, as they are spelled. Some do not exist, and some are not in a private place. */
export function toolFolders(env: NodeJS.ProcessEnv, hidden: string[]): string[] {
  const onPath = foldersOnPath(env).filter((folder) => isIn(hidden, realOf(folder) ?? ""));
  return [
    ...TOOL_FOLDERS.map((folder) => join(homedir(), folder)),
    "/tmp/node-compile-cache",
    ...TOOL_VARIABLES.flatMap((name) => env[name] ?? []),
    ...(env.GOPATH?.split(":").map((folder) => join(folder, "pkg")) ?? []),
    ...onPath.flatMap((folder) => [installationOf(folder), folder]),
  ];
}

const foldersOnPath = (env: NodeJS.ProcessEnv) => [...new Set((env.PATH ?? "").split(":").filter(isAbsolute))];

/** A program in a `bin` folder can need what lies beside that. `~/.local` looks like an installation, and holds much else. */
function installationOf(folder: string): string {
  const above = dirname(folder);
  const isInstallation = ["lib", "libexec", "package.json", "pyvenv.cfg"].some((name) => existsSync(join(above, name)));
  return isInstallation && basename(above) !== ".local" && above !== homedir() ? above : folder;
}

/** The links among the programs on PATH, and in these other folders of programs. */
export function linkedPrograms(env: NodeJS.ProcessEnv, others: string[]): string[] {
  return [...foldersOnPath(env), ...others]
    .filter((folder) => !SYSTEM.includes(folder) && existsSync(folder))
    .flatMap((folder) => {
      try {
        return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
          entry.isSymbolicLink() ? join(folder, entry.name) : [],
        );
      } catch {
        return [];
      }
    });
}

/** What must be shown for a program to run, given its real path. One that lies among downloads or the like comes alone. */
export function neededBy(program: string, hidden: string[]): string[] {
  const folder = dirname(program);
  if ([folder, dirname(folder)].some((each) => each === realOf(homedir()) || hidden.includes(each))) return [program];
  const installation = installationOf(folder);
  // A tool with an environment of its own, such as Poetry, runs on a Python that is installed elsewhere.
  const link = join(installation, "bin/python");
  const python = existsSync(join(installation, "pyvenv.cfg")) && realOf(link);
  return python && !isIn([installation], python) ? [installation, link, ...neededBy(python, hidden)] : [installation];
}

/** Every link that is followed on the way to a path, by where it really lies. */
export function linksTo(path: string, hops = 0): string[] {
  if (hops > 40 || (realOf(path) ?? path) === path) return [];
  return [path, ...ancestorsOf(path)].flatMap((step) => {
    const folder = destinationOf(step) && realOf(dirname(step));
    return folder ? [join(folder, basename(step)), ...linksTo(resolve(folder, destinationOf(step)), hops + 1)] : [];
  });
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
