// Usage: node scripts/measure-choice.js [--tuning] [--each] REPOSITORY…
// The method is in docs/context.md. The repositories are only read.
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { runWithToolchain } from "./setup/toolchain.js";

const COMMITS = 20;
const MOST_FILES = 5;
const POLICY = { enabled: [], blocked: [] };
const SOURCE = /\.(?:py|go|rs|java|[jt]sx?)$/;

await runWithToolchain(async () => ({ main }));

async function main(args) {
  const options = { tuning: { type: "boolean" }, each: { type: "boolean" } };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (!positionals.length) throw new Error("Give the folder of at least one git repository.");
  // These need the project's own Node.
  const { git, makeProject, makeTarget } = await import("../test/support/target.js");
  const { LARGE_BUDGET, SMALL_BUDGET } = await import("../src/model/prompts/budget.ts");
  const { filesToShow } = await import("../src/model/prompts/showing.ts");

  const results = [];
  for (const folder of positionals) {
    const root = makeProject({}, { git: false });
    git(root, "clone", "-q", "--shared", resolve(folder), ".");
    const log = git(root, "log", "-1000", "--no-merges", "--no-renames", "--name-status", "--format=%x01%H%x02%B%x02");
    for (const { hash, message, changed } of commitsIn(log, values.tuning)) {
      git(root, "checkout", "-q", "--force", `${hash}^`);
      for (const [name, budget] of Object.entries({ large: LARGE_BUDGET, small: SMALL_BUDGET })) {
        const showing = { words: message, room: 120_000, budget, policy: POLICY, signal: new AbortController().signal };
        const { shown, overview } = await filesToShow(makeTarget(root), showing, []);
        const result = { budget: name, repository: basename(resolve(folder)), ...scoreOf(shown, overview, changed) };
        results.push(result);
        if (values.each)
          console.log(name, hash.slice(0, 8), result.hit, result.bytes, message.split("\n")[0], `${changed}`);
      }
    }
  }
  const groups = [
    ...Map.groupBy(results, ({ budget, repository }) => `${budget}, ${repository}`),
    ...Map.groupBy(results, ({ budget }) => `${budget}, all`),
  ];
  console.table(Object.fromEntries(groups.map(([name, group]) => [name, summaryOf(group)])));
}

/** The newest commits that edit source and few files. Every other one is for tuning, and the rest are for reporting. */
function commitsIn(log, isTuning) {
  const commits = log
    .split("\x01")
    .slice(1)
    .map((entry) => {
      const [hash, message, status] = entry.split("\x02");
      const rows = status.trim().split("\n");
      const changed = rows.filter((row) => /^[MD]\t/.test(row)).map((row) => row.slice(2));
      return { hash, message: message.trim(), changed, files: rows.length };
    });
  return commits
    .filter(({ changed, files }) => files <= MOST_FILES && changed.some((path) => SOURCE.test(path)))
    .filter((_, at) => at % 2 === (isTuning ? 0 : 1))
    .slice(0, COMMITS);
}

function scoreOf(shown, overview, changed) {
  const texts = shown.flatMap(({ passages }) => passages.map(({ text }) => text));
  return {
    hit: shown.some(({ path }) => changed.includes(path)),
    first: changed.includes(shown[0]?.path),
    none: !shown.length,
    bytes: Buffer.byteLength(texts.join("")),
    map: Buffer.byteLength(overview.map.join("\n")),
  };
}

function summaryOf(results) {
  const sum = (name) => results.reduce((total, result) => total + Number(result[name]), 0);
  return {
    commits: results.length,
    "changed file shown": sum("hit"),
    "shown first": sum("first"),
    "nothing shown": sum("none"),
    "mean bytes of files": Math.round(sum("bytes") / results.length),
    "of the map": Math.round(sum("map") / results.length),
  };
}
