import { availableParallelism } from "node:os";
import { join } from "node:path";
import { obtainVsix } from "../package/vsix.js";
import { root } from "../setup/paths.js";
import { run } from "../setup/processes.js";

let building;
const vsix = () => (building ??= obtainVsix());

/** Starts the build that later tiers need while the first ones run. Its failure is reported by those tiers. */
export function prepare(names) {
  if (names.includes("editor") || names.includes("browser")) vsix().catch(() => {});
}

/** Each runs `files` with mocha's `options`, and leaves its counts in `totalsFile`. */
export const tiers = {
  unit: (job) => runMocha(sideBySide(job)),
  async agent(job) {
    const { bundleWorker } = await import("../bundle-worker.js");
    await bundleWorker();
    await runMocha(sideBySide(job));
  },
  async editor(job) {
    const { runInEditor } = await import("./in-editor.js");
    await runInEditor(job, await vsix());
  },
  async browser(job) {
    const options = ["--require=./test/support/editor/shared.js", "--timeout=400000", "--slow=20000", ...job.options];
    await runMocha({ ...job, options }, { TASK_CONTRACT_VSIX: await vsix() });
  },
};

/** One more than the cores, since tests also wait. Each job has a worker of 250 MB. */
const jobs = Math.min(availableParallelism() + 1, 8);

/** Mocha refuses `.only` in parallel, so a single file is run as it is. */
const sideBySide = (job) =>
  job.files.length > 1 ? { ...job, options: ["--parallel", `--jobs=${jobs}`, ...job.options] } : job;

function runMocha({ files, options, totalsFile }, env) {
  const args = ["node_modules/mocha/bin/mocha.js", `--reporter=${join(root, "scripts/test/reporter.js")}`];
  return run(process.execPath, [...args, ...options, ...files], {
    name: "mocha",
    cwd: root,
    env: { ...process.env, ...env, TASK_CONTRACT_TOTALS: totalsFile },
  });
}
