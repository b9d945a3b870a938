import * as z from "zod";
import { revisionSchema as revision } from "../contract/revision.ts";

/** The SHA-256 of a file's bytes, or null where there is no file. */
const hash = z.string().nullable();
const hashes = z.record(z.string(), hash);
const texts = z.array(z.string());
const path = z.string();
const step = z.string();

const envelopeSource = z.enum(["built-in", "runner", "pasted"]);
/** One file at a time, or all files drafted before any is applied. */
const pace = z.enum(["file", "all"]);
export const route = z.enum(["session", "manual"]);
const outcome = z.enum(["PASS", "READY FOR CHECK", "PARTIAL", "BLOCKED", "FAIL"]);

const reply = z.object({
  kind: z.enum(["blocked", "decomposition", "plan", "separate", "clarification", "answer", "unknown"]),
  text: z.string(),
  headline: z.string().optional(),
  reasons: texts.optional(),
  decisions: texts.optional(),
  steps: texts.optional(),
  recommended: z.number().optional(),
});

export const backlog = z.object({ request: z.string(), steps: texts, decided: texts.optional() });

/** What is needed to put a file back as it was before a step. */
const origin = z.object({
  before: hash,
  encoding: z.string(),
  mode: z.number().optional(),
  missingDirectory: z.string().optional(),
  /** For the new path of a move, the file whose content it starts from. */
  from: z.object({ path, hash, mode: z.number().optional() }).optional(),
  /** Its present content is moved to another path, so it is written as a new file. */
  startsEmpty: z.boolean().optional(),
  /** The earlier draft that the model is given in place of the file. */
  draft: z.string().optional(),
  /** It is no text that can be edited, so it can only be moved, deleted or generated. */
  opaque: z.boolean().optional(),
});

const proposal = z.object({
  after: hash,
  summary: z.string().optional(),
  edited: z.boolean(),
  added: z.number(),
  removed: z.number(),
  warnings: texts,
  /** What the developer changed in the model's text, as a diff. */
  handEdits: z.string().optional(),
  /** What makes a generated file. Until it has run, `after` is the file as it was. */
  command: z.string().optional(),
  /** What the command made of the file in the last trial. */
  preview: z.string().optional(),
  /** A repair has changed a test in it. */
  repairedTest: z.boolean().optional(),
});

/** What a result is about: the task's files by their hashes, and all others by a stored survey. Format 1 took none. */
const basis = z.object({ hashes, survey: z.string().optional() });

const evidence = basis.extend({
  check: z.string(),
  command: z.string().optional(),
  how: z.enum(["run", "agent", "reported", "manual"]),
  passed: z.boolean(),
  exitCode: z.number().nullable().optional(),
  durationMs: z.number().optional(),
  output: z.string().optional(),
  note: z.string().optional(),
  /** Files that this run wrote and git does not track, such as a report. */
  outputs: texts.optional(),
  /** Tracked files outside the contract that changed while it ran, and those of them that are marked as its output. */
  changedInRun: texts.optional(),
  markedOutputs: texts.optional(),
});

const place = z.enum(["sandbox", "copy"]);

/** One command's result in a rehearsal. `trouble` is a fault of the place, which makes it inconclusive. */
const rehearsed = z.object({
  exitCode: z.number().nullable(),
  durationMs: z.number(),
  output: z.string(),
  trouble: z.string().optional(),
});

/** `without` is the result with no drafts, for a command that fails, and `forReal` that on the project itself. */
const trialRun = rehearsed.extend({
  command: z.string(),
  /** The click that would remove the trouble. */
  cure: z.enum(["network", "secrets", "copy", "command", "apply"]).optional(),
  without: rehearsed.optional(),
  forReal: rehearsed.optional(),
});

/** One run of the generators and checks on the drafts. `hashes` are those of the files as the commands saw them. */
const trial = basis.extend({
  place,
  /** How many repairs the same click had made before it, and how many that click allowed. */
  round: z.number(),
  rounds: z.number(),
  /** All that it was to run. */
  commands: texts,
  runs: z.array(trialRun),
  /** The project's files that were missing there, or not as they are on disk. */
  hidden: texts,
  /** Real files that changed while it ran in a copy. */
  changed: texts.optional(),
  /** Why the commands may not have seen the drafts. */
  blind: z.string().optional(),
});

/** A command that the model asked to try. It has no result if the developer declined. */
const tried = z.object({ command: z.string(), place, result: rehearsed.optional() });

const review = basis.extend({
  text: z.string(),
  verdict: z.string().optional(),
  criteria: z.array(z.object({ text: z.string(), opinion: z.enum(["met", "not met", "unclear"]), note: z.string() })),
});

/** The project as a task left it: the task's files, those that had lost their change, and what had made a result stale. */
const ending = z.object({ hashes, gone: texts.optional(), drift: z.record(z.string(), texts).optional() });

const usage = z.object({
  finishReason: z.string(),
  iterations: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedTokens: z.number().optional(),
  cost: z.number().optional(),
});

/** What the developer points at: a file or folder, some of its lines, a text or a picture. It grants no write. */
export const attachment = z.object({
  name: z.string(),
  path: path.optional(),
  lines: z.tuple([z.int(), z.int()]).optional(),
  text: z.string().optional(),
  /** `data` is base64 on its way in, and the hash of the stored bytes in the journal. */
  picture: z
    .object({ mediaType: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]), data: z.string() })
    .optional(),
});

const feedback = z.object({
  text: z.string(),
  attempt: z.object({ before: hash, after: hash }).optional(),
  /** What the file needs now, in place of the contract's instruction. */
  change: z.string().optional(),
});
const commandRun = z.object({ exitCode: z.number().nullable(), output: z.string(), others: texts });
const fault = z.object({ kind: z.string(), message: z.string() });
const undo = z.object({ path, from: hash, to: hash, writes: z.number() });
const author = z.enum(["proposal", "edited proposal", "command", "manual route", "outside"]);
const call = z.object({ name: z.string(), input: z.string(), outcome: z.enum(["made", "declined"]) });
const difference = z.object({
  path,
  kind: z.enum([
    "changed by a hook",
    "left out",
    "left out, marked skip-worktree",
    "left out, marked assume-unchanged",
    "not the task's",
  ]),
});
const commitAsk = z.object({ path, why: z.enum(["same lines", "untracked", "staged", "hook"]) });
const stepKind = z.enum(["INSPECT", "WRITE", "VALIDATE", "DIAGNOSE"]);
const stepEnd = z.enum(["answered", "failed", "stopped", "interrupted", "revoked", "settled"]);

export const tagged = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export const eventSchema = z.discriminatedUnion("type", [
  tagged("started", {
    request: z.string(),
    /** Given where the start of the request holds one of the project's secrets. */
    title: z.string().optional(),
    operation: z.string(),
    source: envelopeSource,
    backlog: backlog.optional(),
    /** What the task did that this one follows. */
    earlier: z.string().optional(),
  }),
  /** With a `path`, they came with feedback on that file. */
  tagged("attached", { attachments: z.array(attachment), path: path.optional() }),
  tagged("enveloped", { source: envelopeSource, text: z.string() }),
  tagged("stepStarted", {
    step,
    kind: stepKind,
    route,
    session: z.string(),
    message: z.string().optional(),
    /** The last reply was prose, and the developer wants it as a contract. */
    contractOnly: z.boolean().optional(),
    ...basis.partial().shape,
  }),
  tagged("sent", {
    step,
    prompt: z.string(),
    model: z.string().optional(),
    rules: texts,
    /** The names of the attachments that did not fit whole. */
    cut: texts.optional(),
    withoutTools: z.boolean().optional(),
  }),
  /** Tools failed with the step's model, so the task goes on without them. */
  tagged("toolsFailed", { step, why: z.string() }),
  tagged("surveyed", { step, survey: z.string().optional(), uncommitted: path.optional() }),
  /** The developer has seen these changes outside the contract, each by the mark of its content. */
  tagged("outsideDismissed", { marks: hashes }),
  tagged("called", { step, call }),
  tagged("tried", { step, tried }),
  tagged("stepEnded", {
    step,
    end: stepEnd,
    fault: fault.optional(),
    text: z.string().optional(),
    /** The model found that its file needs no change. */
    needless: z.boolean().optional(),
    /** The files that a diagnosis wants changed. Their drafts stay until repairs replace them. */
    blamed: texts.optional(),
    /** The model wants the file as it is on disk, and has given up a draft, which may have been of a test. */
    takenBack: z.enum(["draft", "test"]).optional(),
  }),
  tagged("spent", { step, usage }),
  tagged("replied", { reply }),
  tagged("dismissed", {}),
  tagged("drafted", { revision, amendment: z.string().optional(), report: z.string().optional() }),
  tagged("approved", { revision: z.number() }),
  tagged("amendmentRejected", { reason: z.string().optional() }),
  tagged("authorized", {
    step,
    path,
    origin,
    pace,
    /** The drafts that come and go with its own: the old path of a move, or the other files of one command. */
    others: z.array(z.object({ path, origin, proposal })).optional(),
  }),
  /** With `step`, the developer's edit of that step's proposal, which may no longer be waiting. */
  tagged("proposed", { proposal, step: step.optional() }),
  /** Drops the drafts of a step. With no `step` it withdraws the authorization, and file by file drops the drafts too. */
  tagged("closed", { why: z.enum(["rejected", "revoked"]), step: step.optional() }),
  /** What the developer typed while the drafts were being made. */
  tagged("told", { text: z.string() }),
  tagged("noted", { path, feedback }),
  /** Before format 3 only one file could be open, so these two name none. */
  tagged("applying", { paths: texts.optional(), keep: z.boolean().optional() }),
  tagged("landed", { path: path.optional(), after: hash, by: author }),
  tagged("commandStarted", { step, keep: z.boolean().optional() }),
  tagged("commandEnded", { run: commandRun.optional() }),
  /** Cline's own extension can write any file at any time, so those that are still to come are remembered. */
  tagged("watched", { origins: z.record(path, origin) }),
  tagged("landedEarly", { path, after: hash }),
  tagged("kept", { path, hash }),
  tagged("skipped", { path }),
  tagged("reopened", { path }),
  /** `left` are generated files that cannot be put back, such as one that is now a folder. */
  tagged("undoing", { undos: z.array(undo), left: texts.optional() }),
  tagged("undone", { undo, byHand: z.boolean().optional() }),
  tagged("cameBack", { path }),
  /** What has not landed or been undone by now was not written. `unmade` is a file that a command failed to make. */
  tagged("batchEnded", { unmade: path.optional() }),
  tagged("checkEdited", { check: z.string(), command: z.string() }),
  tagged("checkStarted", { check: z.string() }),
  tagged("checkEnded", { evidence: evidence.optional() }),
  /** Replaces the `markedOutputs` of the check's last result. */
  tagged("outputsMarked", { check: z.string(), paths: texts }),
  tagged("trialStarted", {}),
  /** With no `trial` it gave no result: it was stopped, or `why` says what went wrong. `made` has the generated files. */
  tagged("trialEnded", {
    trial: trial.optional(),
    made: z.record(path, z.string()).optional(),
    /** In place of a `trial`: the last one's runs, after some of its checks were tried on the project itself. */
    runs: z.array(trialRun).optional(),
    why: z.string().optional(),
  }),
  tagged("reviewed", { review }),
  tagged("accepted", {
    outcome,
    reason: z.string().optional(),
    outside: texts,
    ...ending.shape,
  }),
  tagged("included", { path, included: z.boolean() }),
  tagged("committing", { message: z.string() }),
  /** With no commit. `asks` are the files in which the developer's work cannot be left out of it. */
  tagged("commitEnded", { asks: z.array(commitAsk).optional() }),
  tagged("committed", {
    sha: z.string(),
    changed: texts.optional(),
    differences: z.array(difference).optional(),
    /** Files that changed while the hooks ran, and that the commit does not hold in their new form. */
    uncommitted: texts.optional(),
    /** The task's files in which the developer's own work stayed uncommitted. */
    ownWork: texts.optional(),
    /** The files with work that was there when the checks passed, and that the commit lacks. */
    checkedWith: texts.optional(),
    /** It was found in the repository, and not made while we watched. */
    found: z.boolean().optional(),
  }),
  tagged("abandoned", { leftAs: ending.optional() }),
]);

export type TaskEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends TaskEvent["type"]> = Extract<TaskEvent, { type: Type }>;
export type Hash = z.infer<typeof hash>;
export type Hashes = z.infer<typeof hashes>;
export type EnvelopeSource = z.infer<typeof envelopeSource>;
export type Pace = z.infer<typeof pace>;
export type Route = z.infer<typeof route>;
export type Outcome = z.infer<typeof outcome>;
export type Reply = z.infer<typeof reply>;
export type Backlog = z.infer<typeof backlog>;
export type Origin = z.infer<typeof origin>;
export type Proposal = z.infer<typeof proposal>;
export type Attachment = z.infer<typeof attachment>;
export type Basis = z.infer<typeof basis>;
export type Call = z.infer<typeof call>;
export type Difference = z.infer<typeof difference>;
export type Ending = z.infer<typeof ending>;
export type Evidence = z.infer<typeof evidence>;
export type Review = z.infer<typeof review>;
export type Usage = z.infer<typeof usage>;
export type Feedback = z.infer<typeof feedback>;
export type CommandRun = z.infer<typeof commandRun>;
export type Fault = z.infer<typeof fault>;
export type Undo = z.infer<typeof undo>;
export type Author = z.infer<typeof author>;
export type StepKind = z.infer<typeof stepKind>;
export type StepEnd = z.infer<typeof stepEnd>;
export type Trial = z.infer<typeof trial>;
export type Tried = z.infer<typeof tried>;
