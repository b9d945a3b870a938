import * as z from "zod";
import { inPackages, packageManagerIn, type Toolchain } from "./toolchain.ts";

// The commands that a project has given names to. One is left out if it would call a tool that is not installed.

const CHECKING = /test|lint|check|type|build|verify/;
const TOOL =
  /^[\s@-]*(?:\w+=\S* +)*(npm|npx|pnpm|yarn|bunx?|uvx?|poetry|pdm|pipenv|hatch|tox|make|just|mvn|gradle|cargo|go|python3?)(?:\s|$)/;
const OTHER_SCRIPT = /\b(?:npm|pnpm|yarn|bun) +(?:run +)?([\w:.-]+)/g;
const RECIPE = /^@?([\w-]+):(?!=)(.*)((?:\r?\n[ \t].*)*)/gm;

const manifest = z.object({
  scripts: z.record(z.string(), z.string()).catch({}),
  packageManager: z.string().optional().catch(undefined),
});

interface Script {
  body: string;
  /** The names of the scripts that it runs. */
  calls: string[];
}

export async function packageScripts(tools: Toolchain): Promise<string[]> {
  const { scripts, packageManager } = parsed(await tools.read("package.json"));
  // Hooks run with their script.
  const own = Object.keys(scripts).filter((name) => /^[\w:.-]+$/.test(name) && !/^(?:pre|post)(?!tti)/.test(name));
  const manager = own.length > 0 && (await packageManagerIn(tools, packageManager));
  if (!manager) return [];
  const callsIn = (body: string) => [...body.matchAll(OTHER_SCRIPT)].map(([, name = ""]) => name);
  const all = new Map(
    Object.entries(scripts).map(([name, body]) => [name, { body, calls: [`pre${name}`, ...callsIn(body)] }]),
  );
  const rank = (name: string) => (name === "test" ? 0 : CHECKING.test(name) ? 1 : 2);
  const commands = own
    .sort((one, other) => rank(one) - rank(other))
    .map(async (name) => {
      // `bun test` starts Bun's own test runner, and not the script.
      if (await canRun(tools, all, name))
        return `${manager} ${name === "test" && manager !== "bun" ? "" : "run "}${name}`;
      return name === "test" ? lastStepOf(tools, scripts[name] ?? "") : [];
    });
  return (await Promise.all(commands)).flat();
}

function parsed(text: string): z.infer<typeof manifest> {
  try {
    return manifest.parse(JSON.parse(text));
  } catch {
    return { scripts: {} };
  }
}

/** Of `pnpm lint && vitest run`, the tests can run without pnpm. */
async function lastStepOf(tools: Toolchain, body: string): Promise<string[]> {
  const [, program, words] = /&& *([\w-]+)((?: +[\w./=:-]+)*) *$/.exec(body) ?? [];
  const command = program && (await inPackages(tools, program));
  return command ? [command + words] : [];
}

/** The targets of a Makefile and the recipes of a justfile that check something. */
export async function recipes(tools: Toolchain): Promise<string[]> {
  const commands: string[] = [];
  for (const [program, pattern] of [
    ["make", /^(?:GNUm|[Mm])akefile$/],
    ["just", /^\.?justfile$/i],
  ] as const) {
    const file = tools.paths.find((path) => pattern.test(path));
    if (!file || !(await tools.installed(program))) continue;
    const all = new Map<string, Script>();
    for (const [, name = "", needs = "", body = ""] of (await tools.read(file)).matchAll(RECIPE))
      all.set(name, { body, calls: needs.replace(/#.*/, "").split(/\s+/) });
    for (const name of all.keys())
      if (CHECKING.test(name) && (await canRun(tools, all, name))) commands.push(`${program} ${name}`);
  }
  return commands;
}

async function canRun(tools: Toolchain, all: Map<string, Script>, first: string): Promise<boolean> {
  const reached = new Set([first]);
  for (const name of reached) {
    const { body = "", calls = [] } = all.get(name) ?? {};
    // Such a script chooses among tools, or puts more of them on its PATH.
    if (/\|\||\bif |activate\b|PATH=/.test(body)) continue;
    for (const step of body.split(/&&|[;\n]/)) {
      const tool = TOOL.exec(step)?.[1];
      if (tool && !(await tools.installed(tool)) && !(await inPackages(tools, tool))) return false;
    }
    for (const call of calls) reached.add(call);
  }
  return true;
}
