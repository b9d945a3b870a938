import assert from "node:assert/strict";
import { chmodSync, existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { formattersOf } from "../../../src/workspace/reading/formatters.ts";
import { pathsIn } from "../../../src/workspace/reading/likely-files.ts";
import { scriptsOf } from "../../../src/workspace/reading/scripts.ts";
import { visibilityOf } from "../../../src/workspace/reading/visibility.ts";
import { makeProject, makeTarget } from "../../support/target.js";

const isWindows = process.platform === "win32";

/** Calls `list` with only these programs on PATH, and sees that it starts none of them. */
async function offered(list, files, programs, { platform = "linux", open = "" } = {}) {
  const root = makeProject({ ".gitignore": ".venv\nvenv\nnode_modules\n", ...files }, { git: Boolean(open) });
  if (files.mvnw) chmodSync(join(root, "mvnw"), 0o755);
  const visibility = await visibilityOf(makeTarget(join(root, open)));
  const paths = await pathsIn(visibility, new AbortController().signal);
  const bin = makeProject({}, { git: false });
  for (const name of programs.split(" ").filter(Boolean))
    writeFileSync(join(bin, isWindows ? `${name}.cmd` : name), `#!/bin/sh\n: > ${bin}/ran\n`, { mode: 0o755 });
  if (!isWindows) symlinkSync(which.sync("git"), join(bin, "git"));
  const { PATH, JAVA_HOME } = process.env;
  Object.assign(process.env, { PATH: bin, JAVA_HOME: "" });
  try {
    const commands = await list(visibility, paths, platform);
    assert.ok(!existsSync(join(bin, "ran")));
    return commands.join(", ");
  } finally {
    Object.assign(process.env, { PATH, JAVA_HOME });
    if (JAVA_HOME === undefined) delete process.env.JAVA_HOME;
  }
}

const windows = { platform: "win32" };
const npm = (more) => ({ "package.json": JSON.stringify({ scripts: { test: "" }, ...more }) });

function table(list, rows) {
  for (const [files, programs, commands, options] of rows)
    it(`are ${commands || "none"} for ${Object.keys(files).join(", ")}, with ${programs || "nothing"} installed`, async () =>
      assert.equal(await offered(list, files, programs, options), commands));
}

describe("a project's scripts", () => {
  const pytest = { "test_a.py": "" };
  const uv = { ...pytest, ".venv/bin/python": "", "uv.lock": "" };
  const make = { "package.json": "{", "go.mod": "", Makefile: "X:=1\nclean:\ncheck: all\n" };
  const chained = npm({ scripts: { test: "pnpm lint && vitest run", lint: "eslint", ci: "npm test" } });
  table(scriptsOf, [
    [
      { "package.json": '\ufeff{"scripts":{"dev":"","pretest":"","test":"","a; b":""}}', "yarn.lock": "" },
      "npm yarn",
      "yarn test, yarn run dev",
    ],
    [{ ...npm({ packageManager: "pnpm@9.1.0" }), "yarn.lock": "" }, "npm yarn pnpm", "pnpm test"],
    [npm({ packageManager: "pnpm@9.1.0" }), "npm", "npm test"],
    [npm({ packageManager: "other; thing" }), "npm", "npm test"],
    [{ ...npm(), "bun.lock": "" }, "npm bun", "bun run test"],
    [{ ...npm(), ".pnp.cjs": "" }, "npm", ""],
    [npm(), "", ""],
    [{ ...chained, "node_modules/.bin/vitest": "" }, "node npm", "node_modules/.bin/vitest run, npm run lint"],
    [{ "web/package.json": npm()["package.json"], "pnpm-lock.yaml": "" }, "npm pnpm", "pnpm test", { open: "web" }],
    [make, "make go", "make check, go test ./..."],
    [make, "go", "go test ./..."],
    [{ Makefile: "sync:\n\t@uv sync\ntest: sync\n\tpytest\nlint:\n\tflake8\n" }, "make", "make lint"],
    [{ justfile: "test:\n  cargo test\n", "Cargo.toml": "" }, "just cargo", "just test, cargo test"],
    [{ justfile: "test:\n  cargo test\n", "Cargo.toml": "" }, "just", ""],
    [{ "tests/test_a.py": "import unittest" }, "python3 python", "python3 -m unittest discover -s tests"],
    [{ "test_a.py": "import unittest" }, "python", "python -m unittest"],
    [pytest, "py", "py -m pytest", windows],
    [pytest, "", ""],
    [uv, "uv", "uv run python -m pytest"],
    [uv, "python3", ".venv/bin/python -m pytest"],
    [{ ...uv, "venv/Scripts/python.exe": "" }, "", ".\\venv\\Scripts\\python.exe -m pytest", windows],
    [{ ...pytest, "pyproject.toml": "[tool.poetry]\n" }, "poetry python3", "poetry run python -m pytest"],
    [{ ...pytest, "poetry.lock": "", "tox.ini": "[tox]" }, "python3", "python3 -m pytest"],
    [{ ...pytest, "pdm.lock": "", "tox.ini": "[tox]" }, "pdm tox", "pdm run python -m pytest, tox -e py"],
    [{ ...pytest, "Pipfile.lock": "" }, "pipenv", "pipenv run python -m pytest"],
    [{ ...pytest, "hatch.toml": "" }, "hatch", "hatch run python -m pytest"],
    [{ "pom.xml": "", mvnw: "#!/bin/sh" }, "java", "./mvnw -q test"],
    [{ "pom.xml": "", mvnw: "#!/bin/sh" }, "", ""],
    [{ "pom.xml": "", "mvnw.cmd": "" }, "java", ".\\mvnw.cmd -q test", windows],
    [{ "pom.xml": "", "build.gradle.kts": "" }, "gradle", "gradle test"],
    [{ gradlew: "" }, "java", `${isWindows ? "" : "sh "}./gradlew test`],
  ]);
});

describe("a project's formatters", () => {
  const prettier = { ".prettierrc": "", "node_modules/.bin/prettier": "", "node_modules/.bin/prettier.cmd": "" };
  table(formattersOf, [
    [prettier, "node", "node_modules/.bin/prettier --write ."],
    [prettier, "node", ".\\node_modules\\.bin\\prettier.cmd --write .", windows],
    [{ ...prettier, "web/a.js": "" }, "node", "../node_modules/.bin/prettier --write .", { open: "web" }],
    [npm({ devDependencies: { prettier: "3" } }), "node npx", ""],
    [{ ...npm(), "node_modules/.bin/prettier": "" }, "node prettier", ""],
    [{ "biome.json": "", "node_modules/.bin/biome": "" }, "node", "node_modules/.bin/biome format --write ."],
    [{ "pyproject.toml": "[tool.ruff]\n", ".venv/bin/ruff": "" }, "ruff", ".venv/bin/ruff format ."],
    [{ "pyproject.toml": "[tool.ruff]\n[tool.black]\n" }, "ruff black", "black ."],
    [{ "pyproject.toml": "[tool.ruff]\n[tool.black]\n" }, "ruff", ""],
    [{ "go.mod": "", "Cargo.toml": "" }, "gofmt cargo cargo-fmt", "gofmt -w ., cargo fmt"],
    [{ "Cargo.toml": "" }, "cargo", ""],
  ]);
});
