import { fieldValue, fileChangeOf, type Revision } from "../contract/revision.ts";
import type {
  Author,
  Backlog,
  EnvelopeSource,
  EventOf,
  Evidence,
  Fault,
  Feedback,
  Hash,
  Hashes,
  Origin,
  Proposal,
  Reply,
  Review,
  Route,
  StepEnd,
  StepKind,
  Undo,
  Usage,
} from "./events.ts";

/** All that the journal says about one task. */
export interface Task {
  id: string;
  root: string;
  createdAt: string;
  /** Counts the events that change what a click means. */
  epoch: number;
  request: string;
  operation: string;
  source: EnvelopeSource;
  envelope?: string;
  backlog?: Backlog;
  steps: Step[];
  /** The last reply that was no contract, until the developer acts on it. */
  reply?: Reply;
  /** The reply that a `bootstrap` or `adopt` file list came from. */
  report?: string;
  revisions: Draft[];
  /** The index of the revision on screen. */
  shown?: number;
  approvals: { revision: number; at: string }[];
  authorization?: Authorization;
  /** A write that has been announced and not yet found on disk. */
  writing?: "proposal" | Undo;
  files: ReadonlyMap<string, FileState>;
  /** Every write and undo, for the record. */
  changes: { path: string; before: Hash; after: Hash; by: Author | "undo"; at: string }[];
  /** Stored surveys of the project: from before the first step that could change it, and the latest. */
  surveys?: { first: string; last: string; step: string };
  commands: ReadonlyMap<string, string>;
  runningCheck?: string;
  evidence: (Evidence & { at: string })[];
  /** Checks whose last run gave no result, which voids their earlier evidence. */
  cutShort: string[];
  review?: Review;
  acceptance?: EventOf<"accepted"> & { at: string };
  commit?: string;
  /** Files that were committed with other bytes than the accepted ones. */
  changedSinceAcceptance?: string[];
  abandoned: boolean;
  notice?: string;
}

export type Draft = Revision & { at: string; amendment?: string };

export interface Step {
  id: string;
  kind: StepKind;
  route: Route;
  session: string;
  path?: string;
  /** What the developer said to start this turn. */
  message?: string;
  /** The bytes that a VALIDATE step is about. */
  hashes?: Hashes;
  /** The stored text of what was sent. */
  prompt?: string;
  model?: string;
  rules?: string[];
  withoutTools?: boolean;
  toolsFailed?: boolean;
  needless?: boolean;
  end?: StepEnd;
  fault?: Fault;
  text?: string;
  usage?: Usage;
}

/** Permission for one session to propose, and for one write to one file. */
export interface Authorization {
  step: string;
  path: string;
  origin: Origin;
  proposal?: Proposal;
}

export interface FileState {
  status: "todo" | "written" | "changed" | "kept" | "skipped";
  /** The writes that still stand, oldest first. */
  writes: (Origin & { after: Hash; by: Author })[];
  kept?: Hash;
  feedback: Feedback[];
  undone?: Undo;
  /** It held work that git lacked before the task touched it. */
  uncommitted?: boolean;
}

/** The hash of each of the task's files, as last read. */
export type Disk = ReadonlyMap<string, Hash>;

export function emptyTask(id: string, root: string, createdAt: string): Task {
  return {
    id,
    root,
    createdAt,
    epoch: 0,
    request: "",
    operation: "task",
    source: "built-in",
    steps: [],
    revisions: [],
    approvals: [],
    files: new Map(),
    changes: [],
    commands: new Map(),
    evidence: [],
    cutShort: [],
    abandoned: false,
  };
}

export const shownRevision = (task: Task) => (task.shown === undefined ? undefined : task.revisions[task.shown]);

export function lastApproved(task: Task): Draft | undefined {
  const approval = task.approvals.at(-1);
  return approval && task.revisions[approval.revision];
}

/** The revision that grants permission now. A newer draft suspends it. */
export const inForce = (task: Task) => (shownRevision(task) === lastApproved(task) ? shownRevision(task) : undefined);

export function pendingStep(task: Task): Step | undefined {
  const step = task.steps.at(-1);
  return step?.end ? undefined : step;
}

export const isFinished = (task: Task) => task.abandoned || task.acceptance !== undefined;

export const isBusy = (task: Task) => pendingStep(task)?.route === "session" || task.runningCheck !== undefined;

export const fileState = (task: Task, path: string): FileState =>
  task.files.get(path) ?? { status: "todo", writes: [], feedback: [] };

export const writtenPaths = (task: Task) =>
  [...task.files].filter(([, file]) => file.writes.length).map(([path]) => path);

/** The contract's files, then any that were written under an earlier revision. */
export const taskPaths = (task: Task) => [...new Set([...(shownRevision(task)?.files ?? []), ...writtenPaths(task)])];

export const underReview = (task: Task) =>
  [...task.files].find(([, file]) => file.status === "written" || file.status === "changed")?.[0];

export const nextFile = (task: Task) =>
  shownRevision(task)?.files.find((path) => fileState(task, path).status === "todo");

export const hashesOn = (task: Task, disk: Disk): Hashes =>
  Object.fromEntries(taskPaths(task).map((path) => [path, disk.get(path) ?? null]));

/** All that has been said about what this file should become. */
export function askedOf(task: Task, path: string): string {
  const revision = shownRevision(task);
  const feedback = fileState(task, path).feedback.map(({ text }) => text);
  return [fileChangeOf(revision, path)?.change, ...feedback, revision?.contract.goal, task.request].join("\n");
}

export const titleOf = (task: Task) =>
  (
    fieldValue(shownRevision(task), "Title") ||
    shownRevision(task)?.contract.goal ||
    task.request.trim() ||
    `TCAF ${task.operation}`
  )
    .slice(0, 200)
    .trim()
    .split(/\r?\n/, 1)[0] ?? "";
