import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { ancestorsOf, realOf } from "./paths.ts";

// Where Python's tools and Cargo keep a project's dependencies and build output, when that is outside the project.

export function textAt(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

const expanded = (path: string) => path.replace(/^(?:~|\$HOME)(?=[\\/])/, homedir());

/** Conda's base environment is a whole installation, and belongs to no project. */
export const isEnvironment = (folder: string) =>
  existsSync(join(folder, "pyvenv.cfg")) ||
  (existsSync(join(folder, "conda-meta")) && !existsSync(join(folder, "condabin")));

/** The Python environments that are activated, or that a command names, as in `~/envs/app/bin/pytest`. */
export function environmentsInUse(env: NodeJS.ProcessEnv, commands: string[], cwd: string): string[] {
  const named = commands.flatMap((command) => command.match(/[^\s"'=;&|(]+(?=[\\/](?:bin|Scripts)[\\/])/g) ?? []);
  const onPath = (env.PATH ?? env.Path ?? "").split(delimiter).map(dirname);
  return [...named, env.VIRTUAL_ENV, env.CONDA_PREFIX, env.UV_PROJECT_ENVIRONMENT]
    .flatMap((path) => (path ? resolve(cwd, expanded(path)) : []))
    .concat(onPath.filter((folder) => existsSync(join(folder, "pyvenv.cfg"))))
    .filter(isEnvironment);
}

/** The text of the files by which `pip install -e` points an environment at a folder. */
export function editableInstalls(environment: string): string {
  const versions = namesIn(join(environment, "lib")).filter((name) => /^(?:python|pypy)[\d.t]*$/.test(name));
  return ["Lib", ...versions.map((name) => join("lib", name))]
    .map((library) => join(environment, library, "site-packages"))
    .flatMap((folder) => namesIn(folder).flatMap((name) => (POINTS_AT_SOURCE.test(name) ? join(folder, name) : [])))
    .map(textAt)
    .join("\n");
}

export const POINTS_AT_SOURCE = /\.(?:pth|egg-link)$|^__?editable_.*\.py$/;

/** A tool that names an environment after a hash of the project's path, so that a copy would not find it. */
export interface Manager {
  lockFile: string;
  /** The variable that tells it where its environments are. */
  variable: string;
  home(env: NodeJS.ProcessEnv, project: string): string;
  hashOf(project: string): string;
}

const shortHash = (text: string) => createHash("sha256").update(text).digest("base64url").slice(0, 8);

export const MANAGERS: Manager[] = [
  {
    lockFile: "poetry.lock",
    variable: "POETRY_VIRTUALENVS_PATH",
    home: poetryHome,
    hashOf: (project) => shortHash(process.platform === "win32" ? project.toLowerCase() : project),
  },
  {
    lockFile: "Pipfile.lock",
    variable: "WORKON_HOME",
    home: (env) =>
      expanded(env.WORKON_HOME ?? "") ||
      (process.platform === "win32"
        ? join(homedir(), ".virtualenvs")
        : join(env.XDG_DATA_HOME || join(homedir(), ".local/share"), "virtualenvs")),
    hashOf: (project) => shortHash(join(project, "Pipfile")),
  },
];

function poetryHome(env: NodeJS.ProcessEnv, project: string): string {
  const [settings = "", cache = ""] =
    process.platform === "win32"
      ? [`${env.APPDATA}/pypoetry`, `${env.LOCALAPPDATA}/pypoetry/Cache`]
      : process.platform === "darwin"
        ? ["~/Library/Application Support/pypoetry", "~/Library/Caches/pypoetry"]
        : [`${env.XDG_CONFIG_HOME || "~/.config"}/pypoetry`, `${env.XDG_CACHE_HOME || "~/.cache"}/pypoetry`];
  const files = [join(project, "poetry.toml"), join(expanded(env.POETRY_CONFIG_DIR ?? settings), "config.toml")];
  const text = files.map(textAt).join("\n");
  const home = env.POETRY_VIRTUALENVS_PATH ?? valueIn(text, "(?:virtualenvs\\.)?path") ?? "{cache-dir}/virtualenvs";
  const cacheFolder = env.POETRY_CACHE_DIR ?? valueIn(text, "cache-dir") ?? cache;
  return resolve(project, expanded(home.replace("{cache-dir}", () => cacheFolder)));
}

const valueIn = (toml: string, key: string) =>
  new RegExp(`^\\s*${key}\\s*=\\s*["'](.+?)["']`, "m").exec(toml)?.[1]?.replaceAll("\\\\", "\\");

/** The environments that a manager has made for the project in this folder. */
export function managedEnvironments(manager: Manager, env: NodeJS.ProcessEnv, project: string): string[] {
  const [home, hash] = [manager.home(env, project), manager.hashOf(project)];
  return namesIn(home).flatMap((name) => (name.includes(`-${hash}`) ? join(home, name) : []));
}

/** Cargo's folders that a variable or a settings file has moved, each by the variable that moves it again. They may not exist yet. */
export function cargoFolders(env: NodeJS.ProcessEnv, cwd: string): Record<string, string> {
  const homes = [cwd, ...ancestorsOf(cwd)].map((folder) => join(folder, ".cargo"));
  const files = [...homes, env.CARGO_HOME || join(homedir(), ".cargo")].flatMap((folder) =>
    ["config", "config.toml"].map((name) => ({ base: dirname(folder), text: textAt(join(folder, name)) })),
  );
  function folderFor(key: string, given?: string): string | undefined {
    const { base = cwd, text = "" } = (!given && files.find(({ text }) => valueIn(text, key))) || {};
    const path = given || valueIn(text, key);
    // If a folder's name comes from the project's path, the copy's path gives it a different name.
    return path && !path.includes("{workspace-") ? resolve(base, path) : undefined;
  }
  const folders = {
    CARGO_TARGET_DIR: folderFor("(?:build\\.)?target-dir", env.CARGO_TARGET_DIR || env.CARGO_BUILD_TARGET_DIR),
    CARGO_BUILD_BUILD_DIR: folderFor("(?:build\\.)?build-dir", env.CARGO_BUILD_BUILD_DIR),
  };
  return Object.fromEntries(
    Object.entries(folders).flatMap(([name, path]) => (path ? [[name, realOf(path) ?? path]] : [])),
  );
}

/** The same where a command moves it, as in `cargo test --target-dir ../out`. */
export const cargoFoldersIn = (command: string, cwd: string) =>
  [...command.matchAll(/(?:--target-dir[= ]|CARGO_TARGET_DIR=)["']?([^\s"';&|]+)/g)].map(([, path = ""]) =>
    resolve(cwd, expanded(path)),
  );
