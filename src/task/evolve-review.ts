import type { EventOf } from "./events.ts";
import { stepOf } from "./jobs.ts";
import { fileState, type Task, type Thread } from "./state.ts";

// How threads and ticks change.

export function commented(task: Task, { thread: id, path, anchor, by, text }: EventOf<"commented">): Partial<Task> {
  const known = task.threads.find((thread) => thread.id === id);
  const thread = known ?? { id, path, anchor, writes: fileState(task, path).writes.length, comments: [] };
  const grown: Thread = { ...thread, comments: [...thread.comments, { by, text }] };
  return { threads: known ? task.threads.map((each) => (each === known ? grown : each)) : [...task.threads, grown] };
}

/** An answer follows the comments that its session heard. One that was added meanwhile waits for the next click. */
export function withAnswers(task: Task, { job, answers }: EventOf<"answered">): Partial<Task> {
  const asked = stepOf(task, job)?.threads;
  if (!asked || !answers) return {};
  return {
    threads: task.threads.map((thread) => {
      const at = asked.findIndex(({ id }) => id === thread.id);
      if (at < 0) return thread;
      const comments = thread.comments.toSpliced(asked[at]?.heard ?? 0, 0, { by: "model", text: answers[at] ?? "" });
      return { ...thread, comments, isSent: false };
    }),
  };
}

export function withTick({ read }: Task, { path, hash }: Pick<EventOf<"markedRead">, "path" | "hash">): Partial<Task> {
  const ticks = new Map(read);
  if (hash === undefined) ticks.delete(path);
  else ticks.set(path, hash);
  return { read: ticks };
}
