import type { RunningJob } from "../jobs/run-job.ts";
import type { OpenTask } from "../open/open-task.ts";

/** Resolves when the job may send a request. At the limit, that is once the developer has said to go on. */
export async function withinLimit(open: OpenTask, job: RunningJob, limit = 0): Promise<void> {
  if (!limit || spentBy(open) - open.task.spentWhenAllowed < limit - ROUNDING) return;
  if (!(await job.ask({ kind: "spending", title: "Paused at the spending limit", input: `${limit}` })))
    throw job.signal.reason;
}

/** The limit counts afresh from here. */
export const allowSpending = (open: OpenTask) => open.record([{ type: "spendingAllowed", spent: spentBy(open) }]);

/** In floating point, ten requests of $0.10 come to just under $1. */
const ROUNDING = 1e-9;

/** A running session's cost is taken from its stream, since its latest record may still be in the queue. */
const spentBy = ({ task, live }: OpenTask) =>
  task.steps.reduce((sum, { id, usage }) => sum + (live.streams.get(id)?.cost ?? usage?.cost ?? 0), 0);
