import type { Revision } from "../../contract/revision.ts";
import type { Step, Task } from "../../task/state.ts";
import type { Unit } from "../../text/passages.ts";
import type { Passage } from "../../workspace/reading/relevance.ts";

/** Everything that a step is told, already cut to size. */
export interface Briefing {
  step: Step;
  task: Task;
  revision?: Revision;
  wording: Wording;
  /** Project files, the one that matters most first. */
  shown: Shown[];
  /**
   * The files come before the contract. A small model's server keeps only its last prompt, and INSPECT's first file is
   * usually the one that WRITE changes, so that file is read only once.
   */
  hasFilesFirst: boolean;
  overview?: { map: string[]; scripts: string[]; formatters: string[] };
  /** The only files that a contract may edit or delete, for a model that has made one up. */
  realFiles?: string[];
  /** The branch, its base and the changed files. */
  git?: string;
  /** An attached file has only its name here. Its text is in `shown`. A `note` says why there is no text. `isOwn` is for this file alone. */
  attached: { name: string; text?: string; note?: string; isCut?: boolean; isOwn?: boolean }[];
  /** For a follow-up task: what the task before it did. */
  earlier?: string;
  report?: string;
  /** Earlier messages and replies that this session has not heard. */
  conversation: string[];
  /** A patch is missing where it is too long to include. */
  changed: { path: string; from?: string; patch?: string }[];
  checks: Result[];
  /** The model may ask to run a command in a rehearsal. */
  mayTry?: boolean;
  /** What VALIDATE found, for a diagnosis that has no failed check to start from. */
  review?: string;
  feedback: string[];
  /** The comments that a WRITE is to answer, and what the developer's review has settled before. */
  comments?: string;
  settled?: string;
  rejected?: string;
  /** A draft of the file under another instruction, as a diff. */
  earlierDraft?: string;
  /** A WRITE's file. `form` says how a model without tools is to give the new text. */
  target?: { exists: boolean } & WriteForm;
}

/** The whole file, edits, or one passage of it. With `choice`, the model is first to say which passage. */
export type WriteForm =
  { form: "whole" | "blocks" } | { form: "passage"; unit: Unit } | { form: "choice"; passages: { label: string }[] };

/** What a check or another command gave. */
export interface Result {
  words: string;
  hasFailed: boolean;
  output?: string;
}

export interface Shown {
  path: string;
  passages: Passage[];
  isWhole: boolean;
}

/** The words that differ between asking with tools, without tools, and through Cline's own extension. */
export interface Wording {
  /** The model can open further files by itself. */
  canRead: boolean;
  inspect(brief: Briefing): string;
  /** `change` is what the contract, or a diagnosis, wants done in the step's file. */
  write(brief: Briefing, change: string): string;
  /** The sentence that says how to give a diagnosis. */
  diagnose: string;
}
