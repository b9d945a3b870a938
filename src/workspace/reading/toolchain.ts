import { access, constants, stat } from "node:fs/promises";
import { join } from "node:path";
import { findProgram } from "../programs/processes.ts";
import { visibleText } from "./reads.ts";
import { topAbove } from "./repository-top.ts";
import type { Visibility } from "./visibility.ts";

// An environment and its lock file are often ignored, so these ask the disk whether a file exists. Nothing is run.

/** What a project has, and what this machine can run. */
export interface Toolchain {
  platform: NodeJS.Platform;
  /** The project's visible files. */
  paths: string[];
  /** Empty for a file that is absent or hidden. */
  read(path: string): Promise<string>;
  exists(path: string): Promise<boolean>;
  /** The first of these files in the project, or else in the nearest folder above it in its repository. */
  nearest(...files: string[]): Promise<string | undefined>;
  /** The first of these programs that is on the PATH which a check gets. */
  installed(...programs: string[]): Promise<string | undefined>;
  /** The command for a program in the project, such as `gradlew`. */
  commandFor(path: string): string;
  isExecutable(path: string): Promise<boolean>;
}

const ENVIRONMENTS = [".venv", "venv", "env", ".env", ".virtualenv"];
const LOCK_FILES = ["bun.lock", "bun.lockb", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "package-lock.json"];
const PYTHON_MANAGERS: [program: string, file: string, setting?: RegExp][] = [
  ["poetry", "poetry.lock", /^\[tool\.poetry[\].]/m],
  ["pdm", "pdm.lock"],
  ["pipenv", "Pipfile.lock"],
  ["hatch", "hatch.toml", /^\[tool\.hatch\.envs\.default[\].]/m],
];

export async function toolchainOf(
  visibility: Visibility,
  paths: string[],
  platform: NodeJS.Platform,
): Promise<Toolchain> {
  const { root } = visibility.target;
  const levels = (await topAbove(visibility))?.levels ?? [];
  const exists = (path: string) => stat(join(root, path)).then(Boolean, () => false);
  const found = new Map<string, Promise<string | undefined>>();
  async function isInstalled(program: string): Promise<boolean> {
    if (!found.has(program)) found.set(program, findProgram(program));
    return Boolean(await found.get(program));
  }
  return {
    platform,
    paths,
    exists,
    read: async (path) => (paths.includes(path) && (await visibleText(visibility, path))) || "",
    nearest: (...files) =>
      firstThat(exists, [...files, ...levels.flatMap((up) => files.map((file) => `${up}/${file}`))]),
    installed: (...programs) => firstThat(isInstalled, programs),
    // PowerShell runs a program only by a path, and cmd.exe takes a slash for an option.
    commandFor: (path) =>
      platform === "win32" ? `.\\${path.replaceAll("/", "\\")}` : path.includes("/") ? path : `./${path}`,
    isExecutable: (path) =>
      access(join(root, path), constants.X_OK).then(
        () => true,
        () => false,
      ),
  };
}

async function firstThat(holds: (item: string) => Promise<boolean>, items: string[]): Promise<string | undefined> {
  for (const item of items) if (await holds(item)) return item;
  return undefined;
}

/** The command that starts the Python which has the project's dependencies. */
export async function pythonIn(tools: Toolchain): Promise<string | undefined> {
  if ((await tools.exists("uv.lock")) && (await tools.installed("uv"))) return "uv run python";
  const own = await inEnvironment(tools, "python");
  if (own) return own;
  const pyproject = await tools.read("pyproject.toml");
  for (const [program, file, setting] of PYTHON_MANAGERS) {
    const isUsed = (await tools.exists(file)) || setting?.test(pyproject);
    if (isUsed && (await tools.installed(program))) return `${program} run python`;
  }
  if (tools.platform !== "win32") return tools.installed("python3", "python");
  // Windows comes with a `python` that only opens its store.
  const isStores = /[\\/]WindowsApps[\\/]/i.test((await findProgram("python")) ?? "");
  return isStores ? tools.installed("py", "python") : tools.installed("python", "py", "python3");
}

/** The command for a program in the project's virtualenv. */
export async function inEnvironment(tools: Toolchain, program: string): Promise<string | undefined> {
  const file = tools.platform === "win32" ? `Scripts/${program}.exe` : `bin/${program}`;
  const path = await tools.nearest(...ENVIRONMENTS.map((folder) => `${folder}/${file}`));
  return path && tools.commandFor(path);
}

/** The command for a program that one of the project's npm packages brings. */
export async function inPackages(tools: Toolchain, program: string): Promise<string | undefined> {
  const path = await tools.nearest(`node_modules/.bin/${program}${tools.platform === "win32" ? ".cmd" : ""}`);
  if (!path) return undefined;
  if (await tools.installed("node")) return tools.commandFor(path);
  return (await tools.installed("bun")) && `bun run ${program}`;
}

/** The project's package manager, or another that can run its scripts. `declared` is such as `pnpm@9.1.0`. */
export async function packageManagerIn(tools: Toolchain, declared = ""): Promise<string | undefined> {
  const locked = /bun|pnpm|yarn/.exec((await tools.nearest(...LOCK_FILES)) ?? "")?.[0];
  const own = /^(?:npm|pnpm|yarn|bun)(?=@|$)/.exec(declared)?.[0] ?? locked ?? "npm";
  // With Plug'n'Play there is no node_modules, and only Yarn finds the packages.
  if (await tools.nearest(".pnp.cjs")) return tools.installed("yarn");
  return tools.installed(own, "npm", "pnpm", "yarn", "bun");
}
