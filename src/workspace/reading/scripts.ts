import { posix } from "node:path";
import * as z from "zod";
import { visibleText } from "./tools.ts";
import type { Visibility } from "./visibility.ts";

const MOST_SCRIPTS = 8;
const CHECKING = /test|lint|check|type|build|verify/;

const manifest = z.object({ scripts: z.record(z.string(), z.string()) });

const BY_BUILD_FILE: [file: string, command: string][] = [
  ["Cargo.toml", "cargo test"],
  ["go.mod", "go test ./..."],
  ["pom.xml", "mvn -q test"],
  ["gradlew", process.platform === "win32" ? "gradlew test" : "./gradlew test"],
  ["Package.swift", "swift test"],
  ["mix.exs", "mix test"],
  ["Rakefile", "rake test"],
  ["phpunit.xml", "phpunit"],
];

/** The commands that the project has for checking itself, read from its files. None is run. */
export async function scriptsOf(visibility: Visibility, paths: string[]): Promise<string[]> {
  const has = (path: string) => paths.includes(path);
  const read = async (path: string) => (has(path) && (await visibleText(visibility, path))) || "";
  const targets = (await read("Makefile")).match(/^[\w-]+(?=:(?!=))/gm) ?? [];
  return [
    ...packageScripts(await read("package.json"), has("pnpm-lock.yaml") ? "pnpm" : has("yarn.lock") ? "yarn" : "npm"),
    ...targets.filter((target) => CHECKING.test(target)).map((target) => `make ${target}`),
    ...BY_BUILD_FILE.filter(([file]) => has(file)).map(([, command]) => command),
    ...(paths.some((path) => /^[^/]+\.(?:sln|csproj)$/.test(path)) ? ["dotnet test"] : []),
    ...(await pythonTests(paths, read)),
  ].slice(0, MOST_SCRIPTS);
}

function packageScripts(text: string, manager: string): string[] {
  try {
    const names = Object.keys(manifest.parse(JSON.parse(text)).scripts);
    // Hooks run with their script.
    const own = names.filter((name) => /^[\w:.-]+$/.test(name) && !/^(?:pre|post)(?!tti)/.test(name));
    const rank = (name: string) => (name === "test" ? 0 : CHECKING.test(name) ? 1 : 2);
    return own.sort((a, b) => rank(a) - rank(b)).map((name) => `${manager} ${name === "test" ? "" : "run "}${name}`);
  } catch {
    return [];
  }
}

/** pytest also runs unittest's tests, but a project that does not name it may not have it. */
async function pythonTests(paths: string[], read: (path: string) => Promise<string>): Promise<string[]> {
  const test = paths.find((path) => /(?:^|\/)(?:test_\w*|\w+_test)\.py$/.test(path));
  if (!test) return [];
  const python = process.platform === "win32" ? "python" : "python3";
  const [text = "", ...settings] = await Promise.all([test, "pyproject.toml", "setup.cfg", "pytest.ini"].map(read));
  if (!/\bunittest\b/.test(text) || /pytest/.test([text, ...settings].join())) return [`${python} -m pytest`];
  const folder = posix.dirname(test);
  const isFound = folder === "." || paths.includes(`${folder}/__init__.py`) || !/^[\w/.-]+$/.test(folder);
  return [`${python} -m unittest${isFound ? "" : ` discover -s ${folder}`}`];
}
