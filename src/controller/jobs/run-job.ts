import { randomUUID } from "node:crypto";
import { faultOf } from "../../agent/agent.ts";
import type { EventOf, TaskEvent } from "../../task/events.ts";
import { isOpen, jobEnded } from "../../task/jobs.ts";
import type { Consent, Question, Stream } from "../live.ts";
import type { OpenTask } from "../open/open-task.ts";
import { askDeveloper } from "./stream.ts";

export interface RunningJob {
  id: string;
  /** Aborts when the job is stopped or ended, or when its window lets go of the task. */
  signal: AbortSignal;
  /** Change it, and then call the task's `publish`. */
  stream: Stream;
  ask(question: Question, signal?: AbortSignal): Promise<Consent | undefined>;
  /** Records what has happened on the way, even if the job has been ended since. */
  record(...events: TaskEvent[]): Promise<void>;
}

/** Runs in the queue, unless the job has been ended by then, and gives the events that are the job's result. */
export type Finish = () => TaskEvent[] | Promise<TaskEvent[]>;

/** Runs outside the queue. With no `Finish`, the job goes on in another program and stays open. */
export type Work = (job: RunningJob) => Promise<Finish | undefined>;

export interface Started {
  job: string;
  /** Resolves once the work is over and recorded. It never rejects. */
  done: Promise<void>;
}

export const jobStart = (start: Omit<EventOf<"jobStarted">, "type" | "job">): EventOf<"jobStarted"> => ({
  type: "jobStarted",
  job: randomUUID(),
  ...start,
});

/** Records `events`, one of which starts the job, and runs its work. However that goes, the job's end is recorded. */
export async function runJob(open: OpenTask, events: TaskEvent[], work: Work): Promise<Started> {
  const id = events.find(({ type }) => type === "jobStarted")?.job;
  if (id === undefined) throw new Error("A job needs an event that starts it.");
  await open.record(events);
  const signal = open.signalOf(id);
  const named = (facts: TaskEvent[]) => facts.map((fact) => ({ job: id, ...fact }));
  const job: RunningJob = {
    id,
    signal,
    stream: { text: "", activity: [] },
    ask: (question, own = signal) => askDeveloper(open, question, own),
    record: (...facts) => open.later(() => open.recordFact(named(facts)), { readsDisk: false }),
  };
  open.live.streams.set(id, job.stream);

  const end = async (finish: Finish) => {
    if (!isOpen(open.task, id)) return;
    const result = await Promise.resolve()
      .then(finish)
      .catch((error): TaskEvent[] =>
        error === signal.reason ? [] : [{ ...jobEnded(id, "failed"), fault: faultOf(error) }],
      );
    const hasEnd = result.some((event) => event.type === "jobEnded" && event.job === id);
    await open.recordFact(named([...result, ...(hasEnd ? [] : [jobEnded(id, signal.aborted ? "stopped" : "done")])]));
    if (open.task.batch) await open.settle();
  };
  const done = work(job)
    .catch((error) => () => Promise.reject(error))
    .then((finish) => finish && open.later(() => end(finish)))
    .finally(() => open.live.streams.delete(id));
  return { job: id, done };
}
