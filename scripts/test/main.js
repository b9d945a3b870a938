import { existsSync, globSync, readFileSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { useBubblewrap } from "../setup/bubblewrap.js";
import { scratchDirectory } from "../setup/cleanup.js";
import { root, typedPath } from "../setup/paths.js";
import { prepare, tiers } from "./tiers.js";

/** `npm test -- [TIER…] [FILE…] [mocha options]` */
export async function main(args) {
  const { selection, options } = select(args);
  // Whatever a test leaves behind, even a killed one, goes with this. macOS's own is too long a home for sockets.
  const temporary = scratchDirectory("run", process.platform === "darwin" ? "/tmp" : undefined);
  Object.assign(process.env, { TMPDIR: temporary, TEMP: temporary, TMP: temporary });
  // Dozens of processes load the same sources and the same worker.
  process.env.NODE_COMPILE_CACHE = join(temporary, "compiled");

  process.env.TASK_CONTRACT_COPIES = temporary;

  await useBubblewrap();
  prepare(selection.map(([tier]) => tier));
  const results = [];
  for (const [tier, files] of selection) {
    console.log(`\n=== ${tier} ===`);
    const started = performance.now();
    const result = await runTier(tier, files, options);
    results.push({ tier, ...result, seconds: Math.round((performance.now() - started) / 1000) });
  }

  console.log();
  for (const { tier, passed, failed, pending, seconds, fault, names = [] } of results) {
    const counts = `passed ${passed}, failed ${failed}, pending ${pending}, in ${seconds} s`;
    console.log(`${tier.padEnd(8)}${counts}${fault ? `. ${fault}` : ""}`);
    for (const name of names) console.log(`        failed: ${name}`);
  }
  const sum = (key) => results.reduce((total, result) => total + result[key], 0);
  console.log(`${sum("passed")} passed, ${sum("failed")} failed`);
  return sum("failed") === 0 ? 0 : 1;
}

function select(args) {
  const firstOption = args.findIndex((arg) => arg.startsWith("-"));
  // After an option, a bare word may be its value.
  const isPath = (arg, index) => firstOption < 0 || index < firstOption || /^[^-].*\.test\.js$/.test(arg);
  const targets = args.filter(isPath);
  const selection = new Map();
  for (const target of targets.length > 0 ? targets : Object.keys(tiers)) {
    const path = Object.hasOwn(tiers, target) ? join(root, "test", target) : typedPath(target);
    const [top, tier] = relative(root, path).split(sep);
    if (top !== "test" || !Object.hasOwn(tiers, tier) || (target !== tier && !existsSync(path))) {
      throw new Error(`"${target}" is neither a tier (${Object.keys(tiers).join(", ")}) nor a path inside one.`);
    }
    // Naming files narrows a tier that was named before them.
    const earlier = selection.get(tier)?.filter((other) => other !== join(root, "test", tier)) ?? [];
    selection.set(tier, [...earlier, path]);
  }
  return {
    selection: [...selection].map(([tier, paths]) => [tier, [...new Set(paths.flatMap(testFiles))]]),
    options: args.filter((arg, index) => !isPath(arg, index)),
  };
}

function testFiles(path) {
  if (!existsSync(path)) return [];
  if (statSync(path).isFile()) return [path];
  return globSync("**/*.test.js", { cwd: path })
    .sort()
    .map((file) => resolve(path, file));
}

/** Only the totals file proves that a tier ran: an editor whose extension host was killed still exits with 0. */
async function runTier(tier, files, options) {
  const broken = (fault, totals) => ({ passed: 0, pending: 0, ...totals, failed: 1, fault });
  if (files.length === 0) return broken(`test/${tier} holds no tests.`);

  const totalsFile = join(scratchDirectory("totals"), "totals.json");
  let error;
  try {
    await tiers[tier]({ files, totalsFile, options: process.env.CI ? [...options, "--forbid-only"] : options });
  } catch (caught) {
    error = caught;
  }
  const totals = existsSync(totalsFile) ? JSON.parse(readFileSync(totalsFile, "utf8")) : undefined;
  if (totals?.failed > 0) return totals;
  if (error) console.error(error.message);
  if (error || !totals) return broken("The tier did not run to its end.", totals);
  return totals.passed > 0 ? totals : broken("No test ran.", totals);
}
