import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { outputReader } from "../../../src/runners/output.ts";
import { median } from "../sampling.js";

const script = fileURLToPath(import.meta.url);

export async function measure(rig) {
  const rows = [];
  for (const [name, tests, megabytes] of [
    ["100 MB of output", 1000, 100],
    ["100,000 tests", 100_000, 0],
  ]) {
    const sample = (share) =>
      JSON.parse(execFileSync(process.execPath, ["--no-warnings", script, tests * share, megabytes * share]));
    const samples = Array.from({ length: rig.rounds(3) }, () => [sample(1), sample(0.1)]);
    const [value, baseline] = [0, 1].map((at) => median(samples.map((pair) => pair[at].ms)));
    rows.push(
      { name: `Reading ${name}`, value, unit: "ms", baseline, against: "a tenth of it", ratio: 12 },
      { name: `More memory for ${name}`, value: median(samples.map(([all]) => all.megabytes)), unit: "MB", under: 100 },
    );
  }
  return rows;
}

/** Reads the TAP of `node --test`, in which the tests print so many megabytes between them. */
function read(tests, megabytes) {
  const printed = `# ${"what a test printed ".repeat(4)}\n`;
  const noise = printed.repeat(Math.ceil((megabytes * 1e6) / tests / printed.length));
  const [memory, time] = [process.memoryUsage.rss(), process.cpuUsage()];
  const reader = outputReader("npm test");
  let chunk = "TAP version 13\n";
  for (let number = 1; number <= tests; number++) {
    const name = `the price of an order of ${number} items includes the tax`;
    chunk += `${noise}# Subtest: ${name}\nok ${number} - ${name}\n  ---\n  duration_ms: 0.5\n  ...\n`;
    if (chunk.length < 65_536) continue;
    reader.write(Buffer.from(chunk).toString());
    chunk = "";
  }
  reader.write(`${chunk}# tests ${tests}\n# suites 0\n# pass ${tests}\n# fail 0\n`);
  reader.write("# cancelled 0\n# skipped 0\n# todo 0\n# duration_ms 1\n");
  assert.equal(reader.end().names.passed.length, tests);
  const { user, system } = process.cpuUsage(time);
  return { ms: (user + system) / 1000, megabytes: (process.resourceUsage().maxRSS * 1024 - memory) / 1e6 };
}

// Each sample has a process of its own, so that the peak of memory is its own.
if (process.argv[1] === script) console.log(JSON.stringify(read(...process.argv.slice(2).map(Number))));
