import { limits } from "../../limits.ts";
import { basisOf } from "../../project/disk.ts";
import { openJob } from "../../task/jobs.ts";
import { allCommands, commandsToRehearse } from "../../task/rehearsal.ts";
import { shownRevision } from "../../task/state.ts";
import { isPass } from "../../task/test-results.ts";
import type { Basis } from "../../task/values.ts";
import type { Place } from "../../workspace/rehearsal/place.ts";
import type { Baseline } from "../live.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { placeFor } from "../rehearsal/places.ts";
import { withDrafts } from "../rehearsal/staging.ts";
import { jobStart, type RunningJob, runJob } from "./run-job.ts";

// The checks without the drafts, which a trial is compared with.

/** Runs them while the model drafts, so that nobody waits for it. That also brings a copy up to date. */
export async function baselineAhead(open: OpenTask, ports: Ports): Promise<void> {
  const { task, live } = open;
  if (!live.goal?.rehearse || openJob(task, "trial") || openJob(task, "baseline")) return;
  await runJob(open, [jobStart({ kind: "baseline", goal: "rehearse" })], async (job) => {
    // The trial meets any fault again, and reports it.
    await start(job).catch(ports.log);
    return () => [];
  });

  async function start(job: RunningJob): Promise<void> {
    const place = await placeFor(open, ports, false);
    // The trial is the one to ask for a copy, or for the network.
    if (place.kind === "copy" ? !live.mayUseCopy : ports.rehearsalSettings().network && !place.network) return;
    const basis = await basisOf(open, ports.log);
    if (!openJob(open.task, "trial")) await baselineFor(open, ports, job, place, basis);
  }
}

/**
 * One run serves every trial on the same state of the project. A run with a failure serves only its own click, since
 * the developer may have mended it with something that git ignores, such as an install.
 */
export async function baselineFor(open: OpenTask, ports: Ports, job: RunningJob, place: Place, basis: Basis) {
  const { live } = open;
  const commands = checksWithoutDrafts(open);
  const key = JSON.stringify([basis, commands, place]);
  const known = live.baseline;
  const results = known?.key === key && basis.survey ? await known.results.catch(() => undefined) : undefined;
  if (results && (known?.goal === live.goal || [...results.values()].every(isPass))) return results;

  const run = async (): Baseline["results"] => {
    const found: Awaited<Baseline["results"]> = new Map();
    const all = allCommands(open.task, open.disk);
    const { signal, stream } = job;
    await withDrafts(open, ports, { place, commands: all, drafts: [], signal, stream }, async (stage) => {
      for (const command of commands) {
        const result = await stage.run(command, { ms: limits.rehearsedCheckMs, isCheck: true, isWithoutDrafts: true });
        found.set(command, result);
        if (result.exitCode === null) break;
      }
    });
    return found;
  };
  live.baseline = { key, goal: live.goal, results: run() };
  return live.baseline.results;
}

/** A check that names a file which the task creates can say nothing of the project as it is. */
export function checksWithoutDrafts({ task, disk }: OpenTask): string[] {
  const created = (shownRevision(task)?.files ?? []).filter((path) => disk.files.get(path) === null);
  const names = new Set(created.flatMap((path) => [path, path.replace(/^.*\//, "")]));
  const namesOne = (command: string) =>
    command.split(/[\s"'=]|::/).some((word) => names.has(word.replaceAll("\\", "/").replace(/^\.\//, "")));
  return commandsToRehearse(task, disk).flatMap(({ command, isGenerator }) =>
    isGenerator || namesOne(command) ? [] : command,
  );
}
