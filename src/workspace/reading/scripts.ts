import { posix } from "node:path";
import { packageScripts, recipes } from "./named-scripts.ts";
import { inEnvironment, pythonIn, type Toolchain, toolchainOf } from "./toolchain.ts";
import type { Visibility } from "./visibility.ts";

const MOST_SCRIPTS = 8;

const BY_BUILD_FILE: [file: RegExp, program: string, words: string][] = [
  [/^Cargo\.toml$/, "cargo", "test"],
  [/^go\.mod$/, "go", "test ./..."],
  [/^Package\.swift$/, "swift", "test"],
  [/^mix\.exs$/, "mix", "test"],
  [/^Rakefile$/, "rake", "test"],
  [/^[^/]+\.(?:sln|csproj)$/, "dotnet", "test"],
];

/** The commands that the project has for checking itself, and that this machine has the tools for. None is run. */
export async function scriptsOf(
  visibility: Visibility,
  paths: string[],
  platform = process.platform,
): Promise<string[]> {
  const tools = await toolchainOf(visibility, paths, platform);
  const has = (file: RegExp) => paths.some((path) => file.test(path));
  const found = await Promise.all([
    packageScripts(tools),
    recipes(tools),
    ...BY_BUILD_FILE.map(
      async ([file, program, words]) => has(file) && (await tools.installed(program)) && `${program} ${words}`,
    ),
    has(/^phpunit\.xml$/) && phpunit(tools),
    has(/^pom\.xml$/) && javaBuild(tools, "mvn", ".cmd", "-q test"),
    has(/^(?:gradlew|(?:build|settings)\.gradle(?:\.kts)?)$/) && javaBuild(tools, "gradle", ".bat", "test"),
    pythonTests(tools),
    tox(tools),
  ]);
  return found.flatMap((commands) => commands || []).slice(0, MOST_SCRIPTS);
}

async function phpunit(tools: Toolchain): Promise<string | undefined> {
  const isOwn = (await tools.exists("vendor/bin/phpunit")) && (await tools.installed("php"));
  return isOwn ? "php vendor/bin/phpunit" : tools.installed("phpunit");
}

/** The project's wrapper, such as `mvnw`, fetches the build tool but not Java. */
async function javaBuild(tools: Toolchain, program: string, onWindows: string, words: string) {
  const isWindows = tools.platform === "win32";
  const wrapper = `${program}w${isWindows ? onWindows : ""}`;
  if (!tools.paths.includes(wrapper)) return (await tools.installed(program)) && `${program} ${words}`;
  if (!process.env.JAVA_HOME && !(await tools.installed("java"))) return undefined;
  // A wrapper that was committed on Windows often lacks its executable bit.
  return `${isWindows || (await tools.isExecutable(wrapper)) ? "" : "sh "}${tools.commandFor(wrapper)} ${words}`;
}

async function tox(tools: Toolchain): Promise<string | undefined> {
  const settings = (await tools.read("tox.ini")) + (await tools.read("pyproject.toml"));
  if (!/^\[(?:tox|testenv|tool\.tox)[\].]/m.test(settings)) return undefined;
  const program = (await inEnvironment(tools, "tox")) ?? (await tools.installed("tox"));
  // Without an environment's name, it runs the tests for every version of Python.
  return program && `${program} -e py`;
}

/** pytest also runs unittest's tests, but a project that does not name it may not have it. */
async function pythonTests(tools: Toolchain): Promise<string | undefined> {
  const { paths, read } = tools;
  const test = paths.find((path) => /(?:^|\/)(?:test_\w*|\w+_test)\.py$/.test(path));
  const python = test && (await pythonIn(tools));
  if (!test || !python) return undefined;
  const [text = "", ...settings] = await Promise.all([test, "pyproject.toml", "setup.cfg", "pytest.ini"].map(read));
  if (!/\bunittest\b/.test(text) || /pytest/.test([text, ...settings].join())) return `${python} -m pytest`;
  const folder = posix.dirname(test);
  const isFound = folder === "." || paths.includes(`${folder}/__init__.py`) || !/^[\w/.-]+$/.test(folder);
  return `${python} -m unittest${isFound ? "" : ` discover -s ${folder}`}`;
}
