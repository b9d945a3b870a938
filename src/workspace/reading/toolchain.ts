import { stat } from "node:fs/promises";
import { join } from "node:path";

const ENVIRONMENTS = [".venv", "venv", "env", ".env", ".virtualenv"];
const LOCK_FILES: [file: string, manager: string][] = [
  ["bun.lock", "bun"],
  ["bun.lockb", "bun"],
  ["pnpm-lock.yaml", "pnpm"],
  ["pnpm-workspace.yaml", "pnpm"],
  ["yarn.lock", "yarn"],
];

// These ask the disk whether a file exists, since an environment and its lock file are often ignored. None is read.

const exists = (root: string, path: string) => stat(join(root, path)).then(Boolean, () => false);

/** The command that starts the Python which has the project's dependencies. */
export async function pythonIn(root: string, pyproject: string, platform: NodeJS.Platform): Promise<string> {
  if (await exists(root, "uv.lock")) return "uv run python";
  const program = platform === "win32" ? "Scripts/python.exe" : "bin/python";
  for (const folder of ENVIRONMENTS)
    if (await exists(root, `${folder}/${program}`)) return commandFor(`${folder}/${program}`, platform);
  if ((await exists(root, "poetry.lock")) || /^\[tool\.poetry[\].]/m.test(pyproject)) return "poetry run python";
  if (await exists(root, "Pipfile.lock")) return "pipenv run python";
  return platform === "win32" ? "python" : "python3";
}

/** `declared` is the manifest's `packageManager`, such as `pnpm@9.1.0`. */
export async function packageManagerIn(root: string, declared = ""): Promise<string> {
  const named = /^(?:npm|pnpm|yarn|bun)(?=@|$)/.exec(declared)?.[0];
  if (named) return named;
  for (const [file, manager] of LOCK_FILES) if (await exists(root, file)) return manager;
  return "npm";
}

/** A program in the project. PowerShell runs one only by a path, and cmd.exe takes a slash for an option. */
export function commandFor(path: string, platform: NodeJS.Platform): string {
  if (platform === "win32") return `.\\${path.replaceAll("/", "\\")}`;
  return path.includes("/") ? path : `./${path}`;
}
