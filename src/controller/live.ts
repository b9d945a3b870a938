import type { Traits } from "../agent/agent.ts";
import type { Goal } from "../task/goal.ts";
import type { Draft } from "../task/state.ts";
import type { Undo } from "../task/values.ts";
import type { OutsideChange } from "../workspace/git/changes.ts";
import type { LeftOut } from "../workspace/git/plan.ts";
import type { Use } from "../workspace/reading/callers.ts";
import type { CopyProgress } from "../workspace/rehearsal/layout.ts";
import type { Place } from "../workspace/rehearsal/place.ts";
import type { StageResult } from "../workspace/rehearsal/stage.ts";
import type { Problem } from "./ports.ts";

/** What is known about a task and is not worth keeping across a reload. */
export interface Live {
  goal?: Goal;
  /** What each running job shows, by its id. */
  streams: Map<string, Stream>;
  /** What the jobs ask of the developer. The first is on screen. */
  questions: (Question & { id: string; answer(consent?: Consent): void })[];
  /** A command or the commit waits for one of another task. */
  isQueued?: boolean;
  /** The survey from before the task's first write, while it is being taken. */
  surveying?: Promise<string | undefined>;
  baseline?: Baseline;
  /** Where a rehearsal would run, as last found. */
  place?: Place;
  /** The developer has agreed to rehearsals in a copy of this folder. */
  mayUseCopy?: boolean;
  /** The developer has made a choice for this folder's rehearsals that can be taken back, such as to open the network. */
  hasOpened?: boolean;
  /** How the copy is coming on, while it is being brought up to date. */
  copying?: CopyProgress;
  /** Real files that changed while a command ran in a copy, also one that was stopped or that the model tried. */
  changedInRehearsal?: string[];
  /** The developer has allowed all of the model's commands in the sandbox, for this task. */
  allowsCommands?: boolean;
  /** An undo that would remove the developer's own work, which waits for a click. */
  undo?: Undo[];
  /** New in the Problems view since the task's first write. */
  problems: Problem[];
  problemsBefore?: ProblemsBefore;
  /** Ignored paths that the model has asked to read. */
  unread?: string[];
  /** The developer does not want dependencies read, so this task does not ask again. */
  declinedDependencies?: boolean;
  /** `drafts` are those that it was searched for. */
  leftBehind?: UsesLeft & { drafts: Draft[] };
  outside: OutsideChange[];
  /** Files of an accepted contract that the task did not write, and that hold uncommitted work. */
  byHand?: string[];
  /** The task's files with work that its commit would leave out, once it can be accepted. */
  leftOut?: LeftOut[];
  /** The files with work that was there when the checks passed, and that the commit would leave out. */
  checkedWith?: string[];
  /** What the model's server said of it at an earlier step. */
  traits?: Traits & { about: string };
  /** The repository's recent commit subjects. Missing where there is no repository. */
  subjects?: string[];
}

/** Each check's result without the drafts. `key` names the state of the project, and `goal` the click that ran it. */
export interface Baseline {
  key: string;
  goal?: Goal;
  results: Promise<Map<string, StageResult>>;
}

export interface UsesLeft {
  files: LeftBehind[];
  /** The names and paths whose search did not finish, so that other files may still use them. */
  unfinished: string[];
}

/** A file that still uses a name or a file which the drafts take away. */
export interface LeftBehind extends Use {
  /** The name, or the old path. */
  what: string;
  /** The instruction for that file. */
  change: string;
}

/** Something outside the write gate, which waits for a click. */
export interface Question {
  /** A call that acts for real, a command to try in a rehearsal, or this folder's first rehearsal in a copy, with the network, or first read of a dependency. For "spending", `input` is the limit in dollars. */
  kind: "call" | "try" | "copy" | "network" | "dependencies" | "spending";
  title: string;
  input: string;
}

/** The developer's yes. With `network`, the command that was asked about has that too. */
export type Consent = { network?: boolean };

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
  /** What the session has cost so far, in US dollars. */
  cost?: number;
  /** The command that is running on a stage, with the end of its output. Until one starts, the stage is being set up. */
  command?: { text: string; isWithoutDrafts?: boolean; output: string; since: number };
}
