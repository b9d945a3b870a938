import type { Traits } from "../agent/agent.ts";
import type { UndoPlan } from "../task/undo.ts";
import type { OutsideChange } from "../workspace/git/survey.ts";
import type { Problem } from "./ports.ts";

/** What is known about a task and is not worth keeping across a reload. */
export interface Live {
  stream?: Stream;
  /** A call outside the write gate, which waits for a click. */
  call?: { id: string; title: string; input: string; answer(allowed: boolean): void };
  /** An undo that would remove the developer's own work, which waits for a click. */
  undo?: UndoPlan[];
  committing?: AbortController;
  /** New in the Problems view since the task's first write. */
  problems: Problem[];
  problemsBefore?: Problem[];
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

export interface Stream {
  text: string;
  activity: string[];
  retry?: string;
}
