import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "../processes.ts";
import { NODE_FILES, NODE_HOOK_FILE, PYTEST_FILES } from "./hooks.ts";

export interface Asking {
  command: string;
  root: string;
  /** The text of the project's settings files, by name. */
  files: Record<string, string>;
  /** The variables that the command would have had. */
  env: NodeJS.ProcessEnv;
  /** Where the command finds the hooks. */
  folder: string;
}

/** The variables and hooks that make the project's runners name every test. */
export async function askForNames({ command, root, files, env, folder }: Asking) {
  const uses = (word: RegExp, ...names: string[]) =>
    word.test(`${command}\n${files.Makefile ?? ""}\n${files["package.json"] ?? ""}`) ||
    names.some((name) => existsSync(join(root, name)));
  const variables: Record<string, string> = {};
  const hooks: Record<string, string> = {};
  const add = (name: string, value: string, between = " ") => {
    variables[name] = env[name] ? env[name] + between + value : value;
  };

  if (uses(/\bpytest\b/, "pyproject.toml", "pytest.ini", "setup.cfg", "conftest.py")) {
    add("PYTHONPATH", folder, delimiter);
    Object.assign(hooks, PYTEST_FILES);
  }
  // Node's permission model would refuse to load the hook.
  if (uses(/\b(?:jest|vitest)\b/) && !uses(/--(?:experimental-)?permission\b/) && !folder.includes('"')) {
    add("NODE_OPTIONS", `--require "${join(folder, NODE_HOOK_FILE).replaceAll("\\", "/")}"`);
    Object.assign(hooks, NODE_FILES);
  }
  // These two add lines to the output, and we can take those out again only if nothing else reads it first.
  const recipes = /\bmake\b/.test(command) ? (files.Makefile ?? "") : "";
  const isDirect =
    !/[|>`]|\$\(/.test(command.replace(/2>&1|'[^']*'/g, "")) &&
    !/(?:(?:go|GO\)?) test|mvn).*(?:[|>]|\\$)/m.test(recipes);
  let addsLines = false;
  if (isDirect && uses(/\bgo test\b/, "go.mod", "go.work") && !uses(/\s-(?:test\.)?(?:bench|fuzz|list)\b/)) {
    const flags = await goFlags(env, `${command}\n${recipes}`, root);
    if (flags) [variables.GOFLAGS, addsLines] = [flags, true];
  }
  if (isDirect && uses(/\bmvnw?\b/, "pom.xml") && !env.MAVEN_OPTS?.includes("surefire.reportFormat")) {
    add("MAVEN_OPTS", "-Dsurefire.reportFormat=plain");
    addsLines = true;
  }
  return { variables, hooks, addsLines };
}

async function goFlags(env: NodeJS.ProcessEnv, scripts: string, root: string): Promise<string | undefined> {
  const text = (file: string) => readFile(file, "utf8").catch(() => "");
  if (!(await hasNewGo(env))) return undefined;
  // The variable replaces what `go env -w` stored.
  const stored = await text(env.GOENV ?? join(settingsFolder(env), "go", "env"));
  const own = env.GOFLAGS || /^GOFLAGS=(.*)$/m.exec(stored)?.[1] || "";
  if (/['"]|-(?:test\.)?(?:v|json|exec)\b/.test(own)) return undefined;
  // A test that runs `go` itself gets the flags as they were. A build for another system has its own way to run.
  const isForeign = env.GOOS || env.GOARCH || /\bGO(?:OS|ARCH)=(?:js|wasm|wasip1|android|ios)/.test(scripts + stored);
  const canRestore = process.platform !== "win32" && !isForeign && (await mayRunGo(root));
  return [own, "-test.v=test2json", canRestore && `'-exec=env "GOFLAGS=${env.GOFLAGS ?? ""}"'`]
    .filter(Boolean)
    .join(" ");
}

/** `-exec` turns Go's test cache off, so it is only for a project whose code may start `go`. */
async function mayRunGo(root: string): Promise<boolean> {
  const git = await findProgram("git");
  if (!git) return true;
  const pattern = '"go",|GOFLAGS|testscript|GoTool|"go test';
  const args = ["-c", "core.fsmonitor=false", "grep", "--no-index", "-qE", pattern, "--", "*.go", ":!vendor"];
  return promisify(execFile)(git, args, { cwd: root, timeout: 5000 }).then(
    () => true,
    (error) => error.code !== 1,
  );
}

/** Before 1.20, Go refuses the flag. */
async function hasNewGo(env: NodeJS.ProcessEnv): Promise<boolean> {
  const program = await findProgram("go");
  if (!program) return false;
  const options = { cwd: homedir(), env: { ...env, GOTOOLCHAIN: "local" }, timeout: 5000, windowsHide: true };
  const { stdout } = await promisify(execFile)(program, ["version"], options).catch(() => ({ stdout: "" }));
  return Number(/go1\.(\d+)/.exec(stdout)?.[1]) >= 20;
}

function settingsFolder(env: NodeJS.ProcessEnv): string {
  if (process.platform === "win32") return env.APPDATA ?? "";
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  return env.XDG_CONFIG_HOME || join(homedir(), ".config");
}
