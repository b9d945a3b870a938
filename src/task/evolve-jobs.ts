import type { EventOf } from "./events.ts";
import { withFile } from "./evolve-files.ts";
import { jobKinds } from "./job-kinds.ts";
import { stepOf } from "./jobs.ts";
import { notices } from "./notice.ts";
import type { Step, Task } from "./state.ts";

// How jobs and steps start and end.

export function withJob(task: Task, { job: id, kind, goal, about }: EventOf<"jobStarted">, at: string) {
  return {
    jobs: [...task.jobs, { id, kind, goal, about, at }],
    lastGoal: goal ?? task.lastGoal,
    cutShort: kind === "check" && about !== undefined ? [...task.cutShort, about] : task.cutShort,
  };
}

export function withNewStep(task: Task, { type, job: id, ...told }: EventOf<"stepStarted">, at: string): Partial<Task> {
  const { kind, goal } = task.jobs.find((job) => job.id === id) ?? {};
  const route = kind === "manual" ? kind : "session";
  const afresh = { status: "todo", undone: undefined, stashedWrite: undefined, watched: undefined } as const;
  return {
    reply: undefined,
    steps: [...task.steps, { ...told, id, route, goal, at, revision: task.shown }],
    ...(told.path !== undefined && withFile(task, told.path, afresh)),
  };
}

export function afterJob(task: Task, { job, end, fault }: EventOf<"jobEnded">): Partial<Task> {
  const { kind } = task.jobs.find(({ id }) => id === job) ?? {};
  if (!kind) return {};
  const { path, threads } = stepOf(task, job) ?? {};
  const hasNoDraft = path !== undefined && !task.drafts.some(({ step }) => step === job);
  const { stopped, interrupted } = jobKinds[kind];
  const reasons: Partial<Record<typeof end, string | false>> = {
    done: hasNoDraft && !threads && notices.noDraft,
    failed: fault?.message,
    stopped,
    interrupted,
  };
  const why = reasons[end];
  const texts = why ? [why, ...(hasNoDraft ? [notices.untouched(path)] : [])] : [];
  return {
    jobs: task.jobs.filter(({ id }) => id !== job),
    ...withStep(task, job, { end: end === "done" ? "answered" : end, fault }),
    notice: [...(task.notice ?? []), ...texts.map((text) => ({ text, job }))],
  };
}

export function withStep({ steps }: Task, id: string, fields: Partial<Step>): Pick<Task, "steps"> {
  const at = steps.findLastIndex((step) => step.id === id);
  const step = steps[at];
  return { steps: step ? steps.with(at, { ...step, ...fields }) : steps };
}
