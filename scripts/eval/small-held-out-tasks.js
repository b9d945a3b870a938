import { checkedTasks } from "./checked-tasks.js";

/** Every task starts from this project. */
const project = {
  "package.json": `{
  "name": "trail-log",
  "version": "0.4.1",
  "type": "module",
  "scripts": {
    "test": "node --test"
  }
}
`,
  "README.md": `# Trail log

Keeps a record of your hikes.

## Usage

Run \`node bin/trail.js hikes.csv\` to print a summary.
Each line of the file holds a name, kilometres and minutes.

## License

MIT
`,
  "settings.json": `{
  "units": "metric",
  "backup": {
    "enabled": false,
    "keepDays": 7
  },
  "map": {
    "enabled": false,
    "zoom": 12
  }
}
`,
  "bin/trail.js": `import { readFileSync } from "node:fs";
import { parseLog } from "../lib/parse.js";
import { summary } from "../lib/summary.js";

const hikes = parseLog(readFileSync(process.argv[2], "utf8"));
console.log(summary(hikes));
`,
  "lib/parse.js": String.raw`export function parseLine(line) {
  const [name, km, minutes] = line.split(",");
  return { name: name.trim(), km: Number(km), minutes: Number(minutes) };
}

export function parseLog(text) {
  return text.split("\n").map(parseLine);
}
`,
  "lib/stats.js": `export function sumKm(hikes) {
  return hikes.reduce((km, hike) => km + hike.km, 0);
}

export function averageMinutes(hikes) {
  const minutes = hikes.reduce((sum, hike) => sum + hike.minutes, 0);
  return minutes / hikes.length;
}

export function longest(hikes, count) {
  return [...hikes].sort((a, b) => b.km - a.km).slice(0, count);
}
`,
  "lib/format.js": `export function formatDuration(minutes) {
  const hours = Math.floor(minutes / 60);
  return hours + ":" + (minutes % 60);
}

export function formatSteps(steps) {
  return steps + " steps";
}

export function formatDistance(km) {
  return km.toFixed(1) + " km";
}
`,
  "lib/difficulty.js": `export function difficulty(hike) {
  if (hike.km < 8) {
    return "easy";
  }
  if (hike.km < 16) {
    return "moderate";
  }
  return "hard";
}
`,
  "lib/summary.js": String.raw`import { difficulty } from "./difficulty.js";
import { formatDistance, formatDuration } from "./format.js";
import { sumKm } from "./stats.js";

function describe(hike) {
  return [hike.name, formatDistance(hike.km), formatDuration(hike.minutes), difficulty(hike)].join(" | ");
}

export function summary(hikes) {
  const lines = hikes.map(describe);
  lines.push("Total: " + formatDistance(sumKm(hikes)));
  return lines.join("\n");
}
`,
  "test/parse.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { parseLine } from "../lib/parse.js";

test("reads one hike", () => {
  assert.deepEqual(parseLine("Ridge,12.5,200"), { name: "Ridge", km: 12.5, minutes: 200 });
});
`,
};

const changed = (path, from, to) => ({ [path]: project[path].replaceAll(from, to) });

const hikes = 'const hikes = [{ name: "Lake", km: 4, minutes: 70 }, { name: "Ridge", km: 12.5, minutes: 200 }];';

/** No prompt may be tuned on these tasks. */
const tasks = [
  {
    name: "trail-duration",
    request: "a 125 minute hike shows up as 2:5 in the output, should be 2:05",
    criterion: "125 minutes are shown as 2:05",
    solution: changed("lib/format.js", "(minutes % 60)", 'String(minutes % 60).padStart(2, "0")'),
    check: `const { summary } = await load("lib/summary.js");
      const shown = (minutes) => summary([{ name: "Lake", km: 4, minutes }]).split(" | ")[2];
      assert.deepEqual([125, 60, 45, 190].map(shown), ["2:05", "1:00", "0:45", "3:10"]);`,
  },
  {
    name: "trail-blank-lines",
    request:
      "Blank lines in the csv (like the one at the end) turn into hikes with no name and NaN km. Can you skip them?",
    criterion: "Blank lines give no hikes",
    solution: changed("lib/parse.js", ".map(parseLine)", ".filter((line) => line.trim()).map(parseLine)"),
    check: String.raw`${hikes}
      const { parseLog } = await load("lib/parse.js");
      for (const text of ["Lake,4,70\n\nRidge,12.5,200\n", "Lake,4,70\nRidge,12.5,200"])
        assert.deepEqual(parseLog(text), hikes);`,
  },
  {
    name: "trail-average",
    request: "averageMinutes([]) gives NaN. Return 0 when there are no hikes.",
    criterion: "averageMinutes([]) is 0",
    solution: changed("lib/stats.js", "minutes / hikes.length", "hikes.length ? minutes / hikes.length : 0"),
    check: `${hikes}
      const { averageMinutes, longest, sumKm } = await load("lib/stats.js");
      assert.deepEqual([averageMinutes([]), averageMinutes(hikes)], [0, 135]);
      assert.deepEqual([sumKm(hikes), longest(hikes, 1)], [16.5, [hikes[1]]]);`,
  },
  {
    name: "trail-level",
    request: 'lib/difficulty.js needs a fourth level: anything 30 km or more is "extreme"',
    criterion: 'A hike of 30 km or more is "extreme", and shorter ones keep their level',
    solution: changed("lib/difficulty.js", 'return "hard"', 'return hike.km < 30 ? "hard" : "extreme"'),
    check: `const { difficulty } = await load("lib/difficulty.js");
      const levels = [7.9, 8, 15.9, 16, 29.9, 30, 42].map((km) => difficulty({ name: "Lake", km, minutes: 70 }));
      assert.deepEqual(levels, ["easy", "moderate", "moderate", "hard", "hard", "extreme", "extreme"]);`,
  },
  {
    name: "trail-decimals",
    request:
      "I'd like formatDistance to take the number of decimals as an optional second argument. Calls without it should work like they do now.",
    criterion: 'formatDistance(3.14159, 2) is "3.14 km", and formatDistance(3.14159) is "3.1 km"',
    solution: changed(
      "lib/format.js",
      "(km) {\n  return km.toFixed(1)",
      "(km, decimals = 1) {\n  return km.toFixed(decimals)",
    ),
    check: `const { formatDistance, formatDuration, formatSteps } = await load("lib/format.js");
      const shown = [formatDistance(3.14159, 2), formatDistance(3.14159, 0), formatDistance(3.14159), formatDistance(4)];
      assert.deepEqual(shown, ["3.14 km", "3 km", "3.1 km", "4.0 km"]);
      assert.deepEqual([formatDuration(190), formatSteps(9)], ["3:10", "9 steps"]);`,
  },
  {
    name: "trail-find",
    request:
      "add lib/find.js with a named export findHikes(hikes, text) that returns the hikes whose name contains the text, ignoring case",
    criterion: "findHikes gives the hikes whose name contains the text, in any case",
    solution: {
      "lib/find.js": `export function findHikes(hikes, text) {
  return hikes.filter((hike) => hike.name.toLowerCase().includes(text.toLowerCase()));
}
`,
    },
    check: `${hikes}
      const { findHikes } = await load("lib/find.js");
      const found = ["lake", "IDG", "e", "moor"].map((text) => findHikes(hikes, text));
      assert.deepEqual(found, [[hikes[0]], [hikes[1]], hikes, []]);`,
  },
  {
    name: "trail-backups",
    request: "Turn backups on in the settings and keep them for 30 days.",
    criterion: "Backups are enabled and kept for 30 days",
    solution: changed("settings.json", 'false,\n    "keepDays": 7', 'true,\n    "keepDays": 30'),
    check: `assert.deepEqual(JSON.parse(read("settings.json")), {
        ...${project["settings.json"]},
        backup: { enabled: true, keepDays: 30 },
      });`,
  },
  {
    name: "trail-readme",
    request: 'Please add a "Testing" section to the readme, above License, telling people to run npm test.',
    criterion: "The README has a Testing section with npm test, before License",
    solution: changed("README.md", "## License", "## Testing\n\nRun `npm test`.\n\n## License"),
    check: String.raw`const text = read("README.md");
      assert.match(text, /^#+ Testing\b.*npm (run )?test.*^## License\s+MIT/ims);
      for (const line of ${JSON.stringify(project["README.md"].split("\n"))}) assert.ok(text.includes(line));`,
  },
  {
    name: "trail-rename",
    request: "sumKm is a bad name, call it totalDistance instead and update whatever uses it",
    criterion: "lib/stats.js exports totalDistance and no sumKm, and the summary still shows the total",
    solution: {
      ...changed("lib/stats.js", "sumKm", "totalDistance"),
      ...changed("lib/summary.js", "sumKm", "totalDistance"),
    },
    check: String.raw`${hikes}
      const stats = await load("lib/stats.js");
      const { summary } = await load("lib/summary.js");
      assert.deepEqual([Object.keys(stats), stats.totalDistance(hikes)], [["averageMinutes", "longest", "totalDistance"], 16.5]);
      assert.equal(summary(hikes), "Lake | 4.0 km | 1:10 | easy\nRidge | 12.5 km | 3:20 | moderate\nTotal: 16.5 km");`,
  },
  {
    name: "trail-steps",
    request: "We don't count steps any more, so get rid of formatSteps in format.js.",
    criterion: "formatSteps is gone, and the other functions remain",
    solution: changed("lib/format.js", 'export function formatSteps(steps) {\n  return steps + " steps";\n}\n\n', ""),
    check: String.raw`const format = await load("lib/format.js");
      assert.deepEqual(Object.keys(format), ["formatDistance", "formatDuration"]);
      assert.doesNotMatch(read("lib/format.js"), /function\s+formatSteps/);
      assert.deepEqual([format.formatDistance(4), format.formatDuration(190)], ["4.0 km", "3:10"]);`,
  },
];

export const smallHeldOutTasks = checkedTasks("small-held-out", project, tasks);
