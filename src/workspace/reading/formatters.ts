import { inEnvironment, inPackages, type Toolchain, toolchainOf } from "./toolchain.ts";
import type { Visibility } from "./visibility.ts";

interface Formatter {
  program: string;
  /** The arguments that make it write. */
  words: string;
  /** Any of these files shows that the project uses it. */
  files?: string[];
  /** So does this, in one of the project's settings files. */
  setting?: RegExp;
  /** How to start it, if that is not simply from PATH. */
  find?(tools: Toolchain, program: string): Promise<string | undefined>;
}

const SETTINGS = ["package.json", "pyproject.toml", ".pre-commit-config.yaml", "Makefile", "tox.ini"];
const ENDINGS = ["js", "cjs", "mjs", "ts"];
const PRETTIER_FILES = [
  ".prettierrc",
  ...["json", "json5", "yaml", "yml", "toml", ...ENDINGS].map((ending) => `.prettierrc.${ending}`),
  ...ENDINGS.map((ending) => `prettier.config.${ending}`),
];

/** A project has one formatter for each language, so only the first that is set up in each list counts. */
const BY_LANGUAGE: Formatter[][] = [
  [
    { program: "dprint", words: "fmt", files: ["dprint.json", ".dprint.json", "dprint.jsonc"], find: fromNpm },
    { program: "prettier", words: "--write .", files: PRETTIER_FILES, setting: /"prettier"\s*:/, find: fromNpm },
    { program: "biome", words: "format --write .", files: ["biome.json", "biome.jsonc"], find: fromNpm },
    { program: "deno", words: "fmt", files: ["deno.json", "deno.jsonc"] },
  ],
  [
    { program: "ruff", words: "format .", setting: /\bruff[ .-]format\b/, find: fromPython },
    {
      program: "black",
      words: ".",
      setting: /^\[tool\.black\]|\bid: black\b|^black *=|"black(?:\[|[>=~]=)/m,
      find: fromPython,
    },
    {
      program: "ruff",
      words: "format .",
      files: ["ruff.toml", ".ruff.toml"],
      setting: /^\[tool\.ruff[\].]/m,
      find: fromPython,
    },
  ],
  [{ program: "gofmt", words: "-w .", files: ["go.mod"] }],
  [{ program: "cargo", words: "fmt", files: ["Cargo.toml"], find: withRustfmt }],
  [{ program: "mix", words: "format", files: [".formatter.exs"] }],
  [{ program: "dart", words: "format .", files: ["pubspec.yaml"] }],
];

/** The commands that format the project's files in place, for formatters that are set up and installed. None is run. */
export async function formattersOf(
  visibility: Visibility,
  paths: string[],
  platform = process.platform,
): Promise<string[]> {
  const tools = await toolchainOf(visibility, paths, platform);
  const settings = (await Promise.all(SETTINGS.map(tools.read))).join("\n");
  const commands = BY_LANGUAGE.map(async (formatters) => {
    for (const { program, words, files = [], setting, find } of formatters) {
      if (!setting?.test(settings) && !(await tools.nearest(...files))) continue;
      const command = await (find ? find(tools, program) : tools.installed(program));
      return command ? [`${command} ${words}`] : [];
    }
    return [];
  });
  return (await Promise.all(commands)).flat();
}

/** Not through `npx`, which would download one that is missing. */
async function fromNpm(tools: Toolchain, program: string): Promise<string | undefined> {
  if (await tools.nearest(".pnp.cjs")) return (await tools.installed("yarn")) && `yarn run ${program}`;
  return (await inPackages(tools, program)) ?? tools.installed(program);
}

async function fromPython(tools: Toolchain, program: string): Promise<string | undefined> {
  return (await inEnvironment(tools, program)) ?? tools.installed(program);
}

async function withRustfmt(tools: Toolchain): Promise<string | undefined> {
  return (await tools.installed("cargo-fmt")) && tools.installed("cargo");
}
