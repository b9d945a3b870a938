import { openJob } from "../../task/jobs.ts";
import { commandsToRehearse } from "../../task/rehearsal.ts";
import { prepareCopy } from "../../workspace/rehearsal/copy/copy.ts";
import { settingFor } from "../../workspace/rehearsal/stage.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { placeFor } from "../rehearsal/places.ts";
import { showingProgress } from "../rehearsal/staging.ts";
import { jobStart, runJob } from "./run-job.ts";

/** While the model drafts for a rehearsal, brings the copy up to date, if the developer has agreed to one. */
export async function copyAhead(open: OpenTask, ports: Ports): Promise<void> {
  if (!open.live.goal?.rehearse || openJob(open.task, "trial") || openJob(open.task, "copy")) return;
  await runJob(open, [jobStart({ kind: "copy", goal: "rehearse" })], async ({ signal }) => {
    // The trial meets any fault again, and reports it.
    await update(open, ports, signal).catch(ports.log);
    return () => [];
  });
}

async function update(open: OpenTask, ports: Ports, signal: AbortSignal): Promise<void> {
  const place = await placeFor(open, ports, false);
  if (place.kind !== "copy" || !open.live.mayUseCopy) return;
  const commands = commandsToRehearse(open.task, open.disk).map(({ command }) => command);
  const { onProgress, end } = showingProgress(open);
  const setting = await settingFor(open.target, { drafts: new Map(), commands, signal, onProgress });
  await prepareCopy(setting, place).finally(end);
}
