import { readFileSync, writeFileSync } from "node:fs";
import { cpus, loadavg, totalmem, type } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root } from "../setup/paths.js";
import { tableOf } from "./report.js";
import { startRig } from "./rig.js";

/** Those with no editor come first, so that it does not compete with them. */
const figures = [
  "size",
  "requests",
  "search",
  "evidence",
  "rehearsal",
  "runners",
  "copy",
  "drafting",
  "proof",
  "storage",
  "scale",
  "memory",
  "activation",
  "authorize",
  "watcher",
  "blocking",
];

/** Those that a user feels. */
const reported = [
  "size",
  "requests",
  "search",
  "evidence",
  "rehearsal",
  "runners",
  "copy",
  "drafting",
  "proof",
  "memory",
  "activation",
  "authorize",
  "watcher",
];

const usage = `Usage: npm run bench -- [FIGURE…] [--quick] [--write]

  FIGURE    Some of: ${figures.join(", ")}
  --quick   Take few samples, to try a change
  --write   Run the figures that docs/performance.md reports, and put their table there`;

export async function main(args) {
  const { chosen, quick, write } = readOptions(args);
  const [loadBefore] = loadavg();
  const rig = await startRig({ quick });
  const rows = [];
  try {
    for (const name of chosen) {
      const start = performance.now();
      rig.model.reset();
      rows.push(...(await (await import(`./figures/${name}.js`)).measure(rig)));
      console.error(`Measured ${name} in ${Math.round((performance.now() - start) / 1000)} s`);
    }
  } finally {
    await rig.stop();
  }

  const machine = [
    `${cpus().length} cores of ${cpus()[0].model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB`,
    `${type()}, Node ${process.versions.node}`,
    rig.editorName,
  ];
  const report = `${tableOf(rows)}\n\n${machine.filter(Boolean).join(", ")}. Load average before the run: ${loadBefore.toFixed(1)}.`;
  console.log(`\n${report}`);
  if (write) {
    const page = join(root, "docs/performance.md");
    const between = /(?<=<!-- figures -->\n)[\s\S]*(?=<!-- end of figures -->)/;
    writeFileSync(
      page,
      readFileSync(page, "utf8").replace(between, () => `${report}\n`),
    );
  }
}

function readOptions(args) {
  try {
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: { quick: { type: "boolean" }, write: { type: "boolean" } },
    });
    const unknown = positionals.find((name) => !figures.includes(name));
    if (unknown) throw new Error(`There is no figure named ${unknown}.`);
    if (values.write && (positionals.length || values.quick)) throw new Error("--write needs a whole run.");
    const named = values.write ? reported : positionals;
    return { chosen: figures.filter((name) => !named.length || named.includes(name)), ...values };
  } catch (error) {
    throw new Error(`${error.message}\n\n${usage}`);
  }
}
