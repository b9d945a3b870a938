import type { Live } from "../../controller/live.ts";
import type { Route } from "../../task/events.ts";
import type { Disk, Task } from "../../task/state.ts";

/** All that a task's screen is made from. */
export interface TaskFacts {
  task: Task;
  disk: Disk;
  live: Live;
  model?: string;
  /** Files of the target with unsaved changes. */
  unsaved: string[];
  /** The target's name, where several folders are open. */
  folder?: string;
  /** The settings let the model ask to run checks. */
  mayRunCommands?: boolean;
}

/** Steps go on by hand once the developer has taken that route, or while there is no model. */
export function routeOf({ task, model }: TaskFacts): Route {
  const last = task.steps.at(-1);
  return last ? last.route : model ? "session" : "manual";
}

export const undismissed = ({ task, live }: TaskFacts) =>
  live.outside.filter(({ path, mark }) => task.dismissedOutside[path] !== mark);
