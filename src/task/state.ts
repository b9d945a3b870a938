import { fileChangeOf, headingOf, type Revision } from "../contract/revision.ts";
import { plainTitle } from "../text/title.ts";
import type { EventOf } from "./events.ts";
import type { JobKind } from "./job-kinds.ts";
import type {
  Anchor,
  Attachment,
  Author,
  Backlog,
  Call,
  CommandRun,
  Commenter,
  DraftMaker,
  Ending,
  EnvelopeSource,
  Evidence,
  Fault,
  Feedback,
  GoalName,
  Hash,
  Hashes,
  JobEnd,
  Origin,
  Proof,
  Proposal,
  Reply,
  Review,
  Route,
  Trial,
  Tried,
  Undo,
  Usage,
} from "./values.ts";

/** All that the journal says about one task. */
export interface Task {
  id: string;
  root: string;
  createdAt: string;
  /** Counts the events that change what a click means. */
  epoch: number;
  request: string;
  /** Use `titleOf`, since most tasks store none. */
  title?: string;
  operation: string;
  source: EnvelopeSource;
  envelope?: string;
  backlog?: Backlog;
  earlier?: string;
  /** `about` is the file whose feedback it came with, and `turn` the index of the first step after it. */
  attachments: (Attachment & { about?: string; turn: number })[];
  /** The jobs that have started and not ended. */
  jobs: Job[];
  /** The goal of the job that started last. The sidebar offers to go on with it. */
  lastGoal?: GoalName;
  steps: Step[];
  /** Typed while drafts were being made. `steps` is how many had started by then, and every later one is told. */
  notes: { text: string; steps: number }[];
  /** What the task had cost when the developer last let it go on. The spending limit counts from there. */
  spentWhenAllowed: number;
  /** The last reply that was no contract, until the developer acts on it. */
  reply?: Reply;
  /** The reply that a `bootstrap` or `adopt` file list came from. */
  report?: string;
  revisions: DatedRevision[];
  /** The index of the revision on screen. */
  shown?: number;
  approvals: { revision: number; at: string }[];
  /** Amendments that the developer turned down. */
  refusals: { revision: number; reason?: string }[];
  /** Every draft that the task has had, oldest first. */
  drafts: Draft[];
  threads: Thread[];
  /** For each file that the developer has ticked, the version of its draft that they read. */
  read: ReadonlyMap<string, Hash>;
  /** A write that has been announced, with the paths that have not been found written yet. `job` is its command's. */
  batch?: { paths: string[]; keep?: boolean; undos?: Undo[]; job?: string };
  /** One path for each write that the last click applied and kept. One Undo takes them back. */
  lastBatch: string[];
  /** A command of the last batch failed, so whatever is applied next counts as a part of that batch. */
  isBatchUnfinished?: boolean;
  files: ReadonlyMap<string, FileState>;
  /** Every write and undo, for the record. */
  changes: { path: string; before: Hash; after: Hash; by: Author | "undo"; at: string }[];
  /** The stored survey of the project from before the first step that could change it. */
  survey?: string;
  dismissedOutside: Hashes;
  commands: ReadonlyMap<string, string>;
  evidence: (Evidence & { at: string })[];
  /** Checks whose last run gave no result. That voids an earlier pass, and leaves a failure standing. */
  cutShort: string[];
  trials: DatedTrial[];
  review?: Review;
  acceptance?: EventOf<"accepted"> & { at: string };
  /** Files that the developer wants in the commit as they are on disk, own work included. */
  included: string[];
  /** The message of the last attempt to commit. */
  commitMessage?: string;
  /** Why the last attempt to commit waits for the developer. */
  commitAsks?: EventOf<"commitAsked">["asks"];
  commit?: EventOf<"committed">;
  /** Acceptances and commits that an Undo has since overturned. */
  overturned: { at: string; acceptedAt: string; outcome: string; commit?: string }[];
  abandoned: boolean;
  /** The project as it was when the task was abandoned. */
  leftAs?: Ending;
  /** What has just happened that the developer should be told. `notice.ts` has the words. */
  notice?: Notice[];
}

/** `job` is the one that it is about. */
export type Notice = { text: string; job?: string };

export interface Job {
  id: string;
  kind: JobKind;
  goal?: GoalName;
  about?: string;
  at: string;
}

export type DatedRevision = Revision & { at: string; amendment?: string };

/** `steps` and `changes` are how many of each the task had when the trial ended. */
export type DatedTrial = Trial & {
  job: string;
  at: string;
  steps: number;
  changes: number;
  proof?: Proof & { isOver: boolean };
};

type Told<Type extends "stepStarted" | "sent" | "answered"> = Omit<EventOf<Type>, "type" | "job">;

/** A job for the model, with all that came of it. */
export interface Step extends Told<"stepStarted">, Partial<Told<"sent">>, Told<"answered"> {
  id: string;
  route: Route;
  goal?: GoalName;
  at: string;
  /** The index of the revision that was shown when it started. */
  revision?: number;
  calls?: Call[];
  tried?: Tried[];
  toolsFailed?: boolean;
  usage?: Usage;
  end?: Exclude<JobEnd, "done"> | "answered";
  fault?: Fault;
}

/** While it is open, it is the permission to make one draft of its file. */
export type WriteStep = Step & { path: string; origin: Origin };

/** Takes one path from the state in `origin` to the state in `proposal`, once the developer applies it. */
export interface Draft {
  id: string;
  status: "waiting" | "replaced" | "applied" | "rejected" | "set aside";
  /** The draft that it was made from. */
  parent?: string;
  by: DraftMaker;
  /** The WRITE step that it goes back to. The drafts of one step wait and go together. */
  step: string;
  goal?: GoalName;
  path: string;
  /** Given if it only comes along with the draft of this path, as the old path of a move does. */
  owner?: string;
  origin: Origin;
  proposal: Proposal;
  /** The result of its command's last run. */
  run?: CommandRun;
}

/** The comments on one place in a draft, and the model's answers. */
export interface Thread {
  id: string;
  path: string;
  anchor: Anchor;
  /** How many writes its file had when it began. It ends with the next one. */
  writes: number;
  comments: { by: Commenter | "model"; text: string }[];
  /** A click has sent it to the model, which has not answered yet. */
  isSent?: boolean;
}

/** With `mends`, it was made because a command failed on the write before it. */
export type Write = Origin & { after: Hash; by: Author; mends?: boolean };

export interface FileState {
  status: "todo" | "written" | "changed" | "kept" | "skipped";
  /** The writes that still stand, oldest first. */
  writes: Write[];
  kept?: Hash;
  /** When it was kept: how many of the task's `changes` had been made, and which revision was shown. */
  keptAt?: { changes: number; revision: number };
  feedback: Feedback[];
  /** The last Undo, and the file as it was before the writes that it took back. */
  undone?: Undo & { origin?: Origin };
  /** A write under review that was taken away from outside, as by a stash, and may come back. */
  stashedWrite?: Write;
  /** How it was when the manual route began, until its own step. */
  watched?: Origin;
  /** It held work that git lacked before the task touched it. */
  uncommitted?: boolean;
}

/** The project, as last read. */
export interface Disk {
  /** The hash of each of the task's files. */
  files: ReadonlyMap<string, Hash>;
  /** Written files that no longer hold their change. */
  gone: string[];
  /** For each survey that a result names, the other files that differ from it. Missing where that is not known. */
  drift: Record<string, string[]>;
  /** The files whose draft has been typed in, and not saved. */
  typedIn?: string[];
}

/** In place of a hash. Such a file decides nothing. */
export const UNREADABLE = "unreadable";

/** Whether a command has left a file at a path with this fingerprint. */
export const isMade = (hash: Hash | undefined) => Boolean(hash) && hash !== "directory";

export function emptyTask(id: string, root: string, createdAt: string): Task {
  return {
    id,
    root,
    createdAt,
    epoch: 0,
    request: "",
    operation: "task",
    source: "built-in",
    attachments: [],
    jobs: [],
    steps: [],
    notes: [],
    spentWhenAllowed: 0,
    revisions: [],
    approvals: [],
    refusals: [],
    dismissedOutside: {},
    drafts: [],
    threads: [],
    read: new Map(),
    lastBatch: [],
    included: [],
    overturned: [],
    files: new Map(),
    changes: [],
    commands: new Map(),
    evidence: [],
    cutShort: [],
    trials: [],
    abandoned: false,
  };
}

export const shownRevision = (task: Task) => (task.shown === undefined ? undefined : task.revisions[task.shown]);

export function lastApproved(task: Task): DatedRevision | undefined {
  const approval = task.approvals.at(-1);
  return approval && task.revisions[approval.revision];
}

/** The revision that grants permission now. A newer draft suspends it. */
export const inForce = (task: Task) => (shownRevision(task) === lastApproved(task) ? shownRevision(task) : undefined);

export const isFinished = (task: Task) => task.abandoned || task.acceptance !== undefined;

export const fileState = (task: Task, path: string): FileState =>
  task.files.get(path) ?? { status: "todo", writes: [], feedback: [] };

export const isDone = (task: Task, path: string) => ["kept", "skipped"].includes(fileState(task, path).status);

export const writtenPaths = (task: Task) =>
  [...task.files].filter(([, file]) => file.writes.length).map(([path]) => path);

/** The contract's files, then any that were written under an earlier revision. */
export const taskPaths = (task: Task) => [...new Set([...(shownRevision(task)?.files ?? []), ...writtenPaths(task)])];

export const underReview = (task: Task) =>
  [...task.files].find(([, file]) => file.status === "written" || file.status === "changed")?.[0];

/** TCAF's own envelopes ask for a stop at each actual diff, and for VALIDATE. */
export const isUnderTcaf = (task: Task) => task.source !== "built-in";

/** The file as it was before the first write that the task made, or approved, in it. */
export const originOf = (task: Task, path: string) => fileState(task, path).writes.find(({ by }) => by !== "outside");

/** The content that holds a file's change: what was kept, or else its last write. Undefined where there is none to hold. */
export function changedContent(task: Task, path: string): Hash | undefined {
  const { status, kept = null, writes } = fileState(task, path);
  if (status === "kept") return kept;
  return status === "skipped" ? undefined : writes.findLast(({ by }) => by !== "outside")?.after;
}

/** A finished task is shown as it ended, whatever has become of its files since. */
export function asItEnded(task: Task, now: Disk): Disk {
  const ended = task.acceptance ?? task.leftAs;
  return ended ? { files: new Map(Object.entries(ended.hashes)), gone: ended.gone, drift: ended.drift } : now;
}

export const committedPaths = (task: Task) => [...new Set([...writtenPaths(task), ...task.included])];

export const hashesOn = (task: Task, disk: Disk): Hashes =>
  Object.fromEntries(taskPaths(task).map((path) => [path, disk.files.get(path) ?? null]));

/** All that has been said about what this file should become. */
export function askedOf(task: Task, path: string): string {
  const revision = shownRevision(task);
  const feedback = fileState(task, path).feedback.flatMap(({ text, change }) => [text, change]);
  return [
    fileChangeOf(revision, path)?.change,
    ...feedback,
    ...task.threads.flatMap((thread) =>
      thread.path === path && thread.isSent ? [thread.anchor.quote, ...thread.comments.map(({ text }) => text)] : [],
    ),
    ...task.notes.map(({ text }) => text),
    revision?.contract.goal,
    task.request,
  ].join("\n");
}

/** The notes that came too late for every session so far. */
export const unheardNotes = ({ notes, steps }: Task) =>
  notes.filter((note) => !steps.slice(note.steps).some(({ prompt }) => prompt !== undefined)).map(({ text }) => text);

/** Whether the developer's last words have a question mark. It is a hint, and never decides what a reply may be. */
export const isAsked = (task: Task) => /[?？؟]/.test(task.steps.at(-1)?.message ?? task.request);

export function titleOf(task: Task): string {
  const revision = shownRevision(task);
  return (
    (revision && (revision.title ?? plainTitle(headingOf(revision)))) || requestTitle(task) || `TCAF ${task.operation}`
  );
}

export const requestTitle = (task: Task) => task.title ?? plainTitle(task.request);
