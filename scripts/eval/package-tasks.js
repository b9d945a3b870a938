import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { putFiles } from "../../test/support/target.js";
import { cache } from "../setup/paths.js";
import { run } from "../setup/processes.js";
import { runConfined } from "./confined.js";
import { contents } from "./contents.js";

/** All under the MIT or ISC licence. `tests` matches the test files that each one ships. */
const packages = {
  minimist: { version: "1.2.8", source: "index.js", tests: /^test\/\w+\.js$/ },
  traverse: { version: "0.6.7", source: "index.js", tests: /^test\/\w+\.js$/ },
  fastq: { version: "1.17.1", source: "queue.js", tests: /^test\/(test|promise)\.js$/ },
};
const testTools = ["tape@5.9.0", "reusify@1.0.4"];

/** `plant` breaks the package's source, or takes a feature out of it. No prompt was tuned on a held-out task. */
const tasks = [
  {
    name: "minimist-hex",
    set: "tuning",
    request: "A hexadecimal value with letters, as in --color 0xff, stays a string. It should become a number.",
    plant: [["0x[0-9a-f]+", "0x[0-9]+"]],
  },
  {
    name: "traverse-has",
    set: "tuning",
    request: "Add a method has(path) beside get(path). It returns true if an element exists at that path, else false.",
    plant: [[/Traverse\.prototype\.has = .*?\n};\n\n/s, ""]],
  },
  {
    name: "fastq-get-queue",
    set: "tuning",
    request: "Add queue.getQueue() beside queue.length(). It returns an array of the waiting tasks' values, in order.",
    plant: [
      ["    getQueue: getQueue,\n", ""],
      [/ {2}function getQueue .*?\n {2}}\n\n/s, ""],
    ],
  },
  {
    name: "minimist-stop-early",
    set: "held-out",
    request:
      "Add the option opts.stopEarly. When it is true, everything after the first non-option argument goes into argv._ unparsed.",
    plant: [[/\t{3}if \(opts\.stopEarly\).*?\n\t{3}}\n/s, ""]],
  },
  {
    name: "traverse-is-last",
    set: "held-out",
    request: "During a traversal, isLast is never true. It should be true for the last child of a node.",
    plant: [["i === state.keys.length - 1", "i === state.keys.length"]],
  },
  {
    name: "fastq-idle",
    set: "held-out",
    request: "queue.idle() returns true while a task is still running, if no other task waits. It should return false.",
    plant: [["_running === 0 && self", "_running === 0 || self"]],
  },
];

const home = join(cache, "eval-packages");
const modules = join(home, "node_modules");

export const packageTasks = tasks.map(({ plant, ...task }) => {
  const [name] = task.name.split("-");
  const { source, tests } = packages[name];
  return {
    ...task,
    criterion: "The package's tests pass",
    needs: [source],
    async files() {
      await install();
      const files = contents(join(modules, name));
      return { ...files, [source]: plant.reduce((text, [from, to]) => text.replace(from, to), `${files[source]}`) };
    },
    /** The tests as shipped, whatever the model has made of them. */
    passes(root) {
      const shipped = Object.entries(contents(join(modules, name))).filter(([path]) => path.startsWith("test/"));
      putFiles(root, Object.fromEntries(shipped));
      const script = shipped.flatMap(([path]) => (tests.test(path) ? `require("./${path}");` : [])).join("");
      return /^# ok$/m.test(runConfined(root, ["--eval", script], modules) ?? "");
    },
  };
});

async function install() {
  if (existsSync(join(home, "package-lock.json"))) return;
  mkdirSync(home, { recursive: true });
  const pinned = Object.entries(packages).map(([name, { version }]) => `${name}@${version}`);
  await run("npm", ["install", "--prefix", home, "--ignore-scripts", ...pinned, ...testTools], { quiet: true });
}
