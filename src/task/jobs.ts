import type { EventOf, TaskEvent } from "./events.ts";
import { type JobKind, jobKinds } from "./job-kinds.ts";
import type { Job, Step, Task, WriteStep } from "./state.ts";
import type { JobEnd } from "./values.ts";

// The work that is in flight.

export const isOpen = (task: Task, id: string | undefined) => task.jobs.some((job) => job.id === id);

export const openJob = (task: Task, kind: JobKind) => task.jobs.find((job) => job.kind === kind);

export const isAwaited = ({ kind }: Job) => !jobKinds[kind].isInBackground;

/** The job that the developer waits for. Of a session and a check that it asked for, this is the check. */
export const awaitedJob = (task: Task) => task.jobs.findLast(isAwaited);

export const isBusy = (task: Task) => awaitedJob(task) !== undefined;

export const stepOf = (task: Task, id: string | undefined) => task.steps.findLast((step) => step.id === id);

/** The steps that have not ended. Only WRITE steps run side by side. */
export const openSteps = (task: Task) => task.jobs.flatMap(({ id }) => stepOf(task, id) ?? []);

export const isWrite = (step: Step | undefined): step is WriteStep => step?.origin !== undefined;

export const openWrites = (task: Task) => openSteps(task).filter(isWrite);

export const openWrite = (task: Task, path: string) => openWrites(task).find((step) => step.path === path);

export const jobEnded = (job: string, end: JobEnd): EventOf<"jobEnded"> => ({ type: "jobEnded", job, end });

export const endSteps = (task: Task, end: JobEnd): TaskEvent[] => openSteps(task).map(({ id }) => jobEnded(id, end));

/** Ends every job that can be ended at once. */
export const endJobs = (task: Task, end: JobEnd): TaskEvent[] =>
  task.jobs.filter(({ kind }) => !jobKinds[kind].windsDown).map(({ id }) => jobEnded(id, end));

export const endKinds = (task: Task, ...kinds: JobKind[]): TaskEvent[] =>
  task.jobs.filter(({ kind }) => kinds.includes(kind)).map(({ id }) => jobEnded(id, "revoked"));

/** Ends the jobs of a window that is gone. */
export const interrupt = (task: Task): TaskEvent[] =>
  task.jobs.filter(({ kind }) => !jobKinds[kind].outlivesWindow).map(({ id }) => jobEnded(id, "interrupted"));
