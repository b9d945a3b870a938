import type { Live } from "../../controller/live.ts";
import type { RehearsalSettings } from "../../controller/ports.ts";
import { checksOf } from "../../task/progress.ts";
import { type Disk, inForce, isUnderTcaf, type Task } from "../../task/state.ts";
import type { Route } from "../../task/values.ts";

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
  rehearsal?: RehearsalSettings;
  habits?: Habits;
}

/** What the developer chose last time, which then has the primary button. */
export interface Habits {
  draftAll?: boolean;
  rehearse?: boolean;
  /** Accept and commit, and not Accept. */
  commit?: boolean;
  applyAndCommit?: boolean;
}

/** Steps go on by hand once the developer has taken that route, or while there is no model. */
export function routeOf({ task, model }: TaskFacts): Route {
  const last = task.steps.at(-1);
  return last ? last.route : model ? "session" : "manual";
}

export const undismissed = ({ task, live }: TaskFacts) =>
  live.outside.filter(({ path, mark }) => task.dismissedOutside[path] !== mark);

/** Whether files can be drafted ahead, and kept as they are applied. */
export const mayDraft = (facts: TaskFacts) => routeOf(facts) === "session" && !isUnderTcaf(facts.task);

/** The commands that a button can run once the last file is kept. */
export const checksToFollow = ({ task, disk }: TaskFacts) =>
  inForce(task)?.checkMode === "CI" ? [] : checksOf(task, disk).flatMap((check) => check.command ?? []);

/** The command that is running on a stage. */
export const stagedCommand = (live: Live) => [...live.streams.values()].find(({ command }) => command)?.command;
