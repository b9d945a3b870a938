import { basisOf } from "../../project/disk.ts";
import { markOutputs, outputsOf } from "../../store/outputs.ts";
import { storeFor } from "../../store/tasks.ts";
import type { IntentOf } from "../../task/intents.ts";
import { jobEnded } from "../../task/jobs.ts";
import { CHANGING, checksOf } from "../../task/progress.ts";
import { refuse } from "../../task/refusal.ts";
import { hashesOn } from "../../task/state.ts";
import { isPass, storedTests } from "../../task/test-results.ts";
import { watchTracked } from "../../workspace/git/watching.ts";
import { runInProject } from "../finish/running.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import type { Finish, RunningJob, Started } from "./run-job.ts";
import { jobStart, runJob } from "./run-job.ts";

/** Runs a check on the project itself. One that is stopped gives no evidence. */
export function startCheck(open: OpenTask, ports: Ports, check: string, how: "run" | "agent"): Promise<Started> {
  const { command = "" } = checksOf(open.task, open.disk).find(({ text }) => text === check) ?? {};
  const start = jobStart({ kind: "check", goal: open.live.goal?.name, about: check });
  return runJob(open, [start], (job) => open.alone(job.signal, () => run(job)));

  async function run({ id, signal }: RunningJob): Promise<Finish> {
    const hashes = hashesOn(open.task, open.disk);
    const own = Object.keys(hashes);
    const endWatch = await watchTracked(open.target, own).catch(ports.log);
    // With CI set, a test runner that would watch runs once. A generator gets none: package managers would freeze their lock file.
    const {
      stopped,
      saved = [],
      changes,
      tests,
      ...ran
    } = await runInProject(open, ports, command, signal, { CI: "true" }, true);
    // The watch ends after the survey, so that no change falls between the two.
    const basis = stopped ? undefined : await basisOf(open, ports.log);
    const changed = await endWatch?.(changes).catch(ports.log);
    const survey = (changed && basis?.survey) ?? "";
    const tracked = new Set(changed);
    const outputs = changes.map(({ path }) => path).filter((path) => !tracked.has(path));
    for (const path of [...tracked, ...outputs])
      if (own.includes(path) || saved.includes(path)) hashes[path] = CHANGING;
    const changedInRun = [...tracked].filter((path) => !Object.hasOwn(hashes, path));
    const marked = await outputsOf(storeFor(ports.storage, open.task.root), command);
    const files = { outputs, changedInRun, markedOutputs: marked.filter((path) => changedInRun.includes(path)) };
    return () => {
      if (stopped) return [jobEnded(id, "stopped")];
      for (const [path, hash] of open.disk.files) if (hash !== hashes[path]) hashes[path] = CHANGING;
      const result = { ...ran, tests: storedTests(tests) };
      const evidence = { check, command, how, passed: isPass(result), hashes, survey, ...result, ...files };
      return [{ type: "checked", evidence }];
    };
  }
}

/** The mark holds for the last result, and for every later run of the same command in this folder. */
export async function markCheckOutputs(open: OpenTask, ports: Ports, { index, isOutput }: IntentOf<"markOutputs">) {
  const { check, command, changedInRun = [] } = checksOf(open.task, open.disk)[index]?.evidence ?? {};
  if (!check || !command || !changedInRun.length) refuse("No tracked file changed while that check ran.");
  await markOutputs(storeFor(ports.storage, open.task.root), command, changedInRun, isOutput);
  await open.record([{ type: "outputsMarked", check, paths: isOutput ? changedInRun : [] }]);
}
