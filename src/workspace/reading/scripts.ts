import { posix } from "node:path";
import * as z from "zod";
import { visibleText } from "./reads.ts";
import { commandFor, packageManagerIn, pythonIn } from "./toolchain.ts";
import type { Visibility } from "./visibility.ts";

const MOST_SCRIPTS = 8;
const CHECKING = /test|lint|check|type|build|verify/;

const manifest = z.object({
  scripts: z.record(z.string(), z.string()),
  packageManager: z.string().optional().catch(undefined),
});

const BY_BUILD_FILE: [file: string, command: string][] = [
  ["Cargo.toml", "cargo test"],
  ["go.mod", "go test ./..."],
  ["Package.swift", "swift test"],
  ["mix.exs", "mix test"],
  ["Rakefile", "rake test"],
  ["phpunit.xml", "phpunit"],
];

/** The commands that the project has for checking itself, read from its files. None is run. */
export async function scriptsOf(
  visibility: Visibility,
  paths: string[],
  platform = process.platform,
): Promise<string[]> {
  const { root } = visibility.target;
  const has = (path: string) => paths.includes(path);
  const read = async (path: string) => (has(path) && (await visibleText(visibility, path))) || "";
  const targets = (await read("Makefile")).match(/^[\w-]+(?=:(?!=))/gm) ?? [];
  const mavenWrapper = platform === "win32" ? "mvnw.cmd" : "mvnw";
  return [
    ...(await packageScripts(root, await read("package.json"))),
    ...targets.filter((target) => CHECKING.test(target)).map((target) => `make ${target}`),
    ...BY_BUILD_FILE.filter(([file]) => has(file)).map(([, command]) => command),
    ...(has("pom.xml") ? [`${has(mavenWrapper) ? commandFor(mavenWrapper, platform) : "mvn"} -q test`] : []),
    ...(has("gradlew") ? [`${commandFor("gradlew", platform)} test`] : []),
    ...(paths.some((path) => /^[^/]+\.(?:sln|csproj)$/.test(path)) ? ["dotnet test"] : []),
    ...(await pythonTests(paths, read, (pyproject) => pythonIn(root, pyproject, platform))),
  ].slice(0, MOST_SCRIPTS);
}

async function packageScripts(root: string, text: string): Promise<string[]> {
  try {
    const { scripts, packageManager } = manifest.parse(JSON.parse(text));
    const manager = await packageManagerIn(root, packageManager);
    const names = Object.keys(scripts);
    // Hooks run with their script.
    const own = names.filter((name) => /^[\w:.-]+$/.test(name) && !/^(?:pre|post)(?!tti)/.test(name));
    const rank = (name: string) => (name === "test" ? 0 : CHECKING.test(name) ? 1 : 2);
    // `bun test` starts Bun's own test runner, and not the script.
    const command = (name: string) => `${manager} ${name === "test" && manager !== "bun" ? "" : "run "}${name}`;
    return own.sort((a, b) => rank(a) - rank(b)).map(command);
  } catch {
    return [];
  }
}

/** pytest also runs unittest's tests, but a project that does not name it may not have it. */
async function pythonTests(
  paths: string[],
  read: (path: string) => Promise<string>,
  pythonFor: (pyproject: string) => Promise<string>,
): Promise<string[]> {
  const test = paths.find((path) => /(?:^|\/)(?:test_\w*|\w+_test)\.py$/.test(path));
  if (!test) return [];
  const [text = "", ...settings] = await Promise.all([test, "pyproject.toml", "setup.cfg", "pytest.ini"].map(read));
  const python = await pythonFor(settings[0] ?? "");
  if (!/\bunittest\b/.test(text) || /pytest/.test([text, ...settings].join())) return [`${python} -m pytest`];
  const folder = posix.dirname(test);
  const isFound = folder === "." || paths.includes(`${folder}/__init__.py`) || !/^[\w/.-]+$/.test(folder);
  return [`${python} -m unittest${isFound ? "" : ` discover -s ${folder}`}`];
}
