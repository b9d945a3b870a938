import type { Live } from "../../controller/live.ts";
import type { Route } from "../../task/events.ts";
import type { Disk, Task } from "../../task/state.ts";
import type { Action, Click, Gesture } from "../protocol.ts";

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

export const action = (label: string, send: Click, icon?: string): Action => ({ label, send, icon });

export const command = (label: string, name: Extract<Gesture, { type: "command" }>["name"], icon?: string) =>
  action(label, { type: "command", name }, icon);

export const asking = (label: string, send: Click, ask: Action["ask"], icon?: string): Action => ({
  label,
  send,
  ask,
  icon,
});

export const present = <T>(items: (T | false | undefined | "")[]): T[] => items.filter((item): item is T => !!item);

export const count = (n: number, noun: string) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** A path in a label. A long one is cut to its end, since the file list has it whole. */
export function literal(path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const end = name.length > 34 ? `…${name.slice(-34).toWellFormed()}` : `…/${name}`;
  return `\`${path.length > 40 ? end : path}\``;
}

export const named = (paths: string[], most = 3) =>
  paths.slice(0, most).map(literal).join(", ") + (paths.length > most ? ` and ${paths.length - most} more` : "");

/** A long command wraps, so each starts with a prompt. */
export const script = (commands: string[]) => commands.map((line) => `$ ${line}`).join("\n");

export const replyBox = (facts: TaskFacts, label: string, question: string): Action =>
  asking(label, { type: "reply", text: "", route: routeOf(facts) }, { field: "text", label: question });
