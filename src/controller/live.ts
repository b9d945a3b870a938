import type { Traits } from "../agent/agent.ts";
import type { Undo } from "../task/events.ts";
import type { Goal } from "../task/goal.ts";
import type { OutsideChange } from "../workspace/git/changes.ts";
import type { Problem } from "./ports.ts";

/** What is known about a task and is not worth keeping across a reload. */
export interface Live {
  goal?: Goal;
  stream?: Stream;
  /** A call outside the write gate, which waits for a click. */
  call?: { id: string; title: string; input: string; answer(allowed: boolean): void };
  /** An undo that would remove the developer's own work, which waits for a click. */
  undo?: Undo[];
  /** New in the Problems view since the task's first write. */
  problems: Problem[];
  problemsBefore?: ProblemsBefore;
  /** Ignored paths that the model has asked to read. */
  unread?: string[];
  outside: OutsideChange[];
  /** Files of an accepted contract that the task did not write, and that hold uncommitted work. */
  byHand?: string[];
  /** What the model's server said of it at an earlier step. */
  traits?: Traits & { about: string };
  /** The repository's recent commit subjects. Missing where there is no repository. */
  subjects?: string[];
}

/** What tells a problem that the task brought from one that was there. */
export interface ProblemsBefore {
  /** Those from before the first write, and those that came to light when their file was opened. */
  old: Problem[];
  /** The keys of those that have counted as new. */
  listed: Set<string>;
  /** The files that a language server was looking at when the last write was made. */
  inTabs: string[];
  /** The task's files that were not valid JSON before it wrote them. */
  notJson: Set<string>;
}

export interface Stream {
  text: string;
  activity: string[];
  retry?: string;
}
