import { eventSchema, type TaskEvent } from "../../task/events.ts";
import { evolve } from "../../task/evolve.ts";
import type { Task } from "../../task/state.ts";
import { fromFormat1 } from "./format-1.ts";
import { fromFormat3 } from "./format-3.ts";
import { fromFormat4, oldEvent } from "./format-4.ts";

/** The events of one line of an older `format`, in today's. `before` is the task up to that line. Throws if they are damaged. */
export function upgraded(before: Task, format: number, line: { at: string; events: unknown[] }): TaskEvent[] {
  const old = line.events
    .map((event) => (format === 1 ? fromFormat1(event) : event))
    .map((event) => oldEvent.parse(format < 4 ? fromFormat3(event) : event));
  let task = before;
  return old.flatMap((event, at) => {
    const events = fromFormat4(task, event, old[at + 1]).map((each) => eventSchema.parse(each));
    task = events.reduce((state, each) => evolve(state, each, line.at), task);
    return events;
  });
}
