import * as z from "zod";
import { revisionSchema as revision } from "../contract/revision.ts";
import { jobKind } from "./job-kinds.ts";
import * as value from "./values.ts";

const { hash, hashes, path, texts } = value;
const job = z.string();
const step = z.string();

/** An event names the job that caused it. One that comes from a click, or from the disk, names none. */
const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  value.tagged(type, { job: job.optional() }).extend(shape);

const aboutRequest = [
  event("started", {
    request: z.string(),
    /** Given where the start of the request holds one of the project's secrets. */
    title: z.string().optional(),
    operation: z.string(),
    source: value.envelopeSource,
    backlog: value.backlog.optional(),
    /** What the task did that this one follows. */
    earlier: z.string().optional(),
  }),
  /** With a `path`, they came with feedback on that file. */
  event("attached", { attachments: z.array(value.attachment), path: path.optional() }),
  event("enveloped", { source: value.envelopeSource, text: z.string() }),
  event("replied", { reply: value.reply }),
  event("dismissed", {}),
  event("contractRevised", { revision, amendment: z.string().optional(), report: z.string().optional() }),
  event("approved", { revision: z.number() }),
  event("amendmentRejected", { reason: z.string().optional() }),
  /** What the developer typed while the drafts were being made. */
  event("noteAdded", { text: z.string() }),
  event("feedbackAdded", { path, feedback: value.feedback }),
] as const;

const aboutJobs = [
  /** `about` is what the job works on, such as a check's text. */
  event("jobStarted", { job, kind: jobKind, goal: value.goalName.optional(), about: z.string().optional() }),
  event("jobEnded", { job, end: value.jobEnd, fault: value.fault.optional() }),
  /** Says more about a job that is a step. A WRITE has a `path`, and may make one draft of it. */
  event("stepStarted", {
    job,
    kind: value.stepKind,
    session: z.string(),
    message: z.string().optional(),
    /** The last reply was prose, and the developer wants it as a contract. */
    contractOnly: z.boolean().optional(),
    /** A DIAGNOSE step that finds the drafts which the developer's `message` is about. */
    isRequest: z.boolean().optional(),
    /** The threads that a WRITE is to answer, each with the number of comments that it had then. */
    threads: z.array(z.object({ id: z.string(), heard: z.number() })).optional(),
    /** What a VALIDATE step is about. */
    basis: value.basis.optional(),
    path: path.optional(),
    origin: value.origin.optional(),
    makes: value.draftMaker.optional(),
    /** The drafts that come and go with its own: the old path of a move, or the other files of one command. */
    others: z.array(z.object({ path, origin: value.origin, proposal: value.proposal })).optional(),
  }),
  event("sent", {
    job,
    prompt: z.string(),
    model: z.string().optional(),
    rules: texts,
    /** The names of the attachments that did not fit whole. */
    cut: texts.optional(),
    withoutTools: z.boolean().optional(),
  }),
  /** Tools failed with the step's model, so the task goes on without them. */
  event("toolsFailed", { job, why: z.string() }),
  event("surveyed", { survey: z.string().optional(), uncommitted: path.optional() }),
  event("called", { job, call: value.call }),
  event("tried", { job, tried: value.tried }),
  /** All that the step has used so far. It is recorded after each reply, and with a `finishReason` at the end. */
  event("spent", { job, usage: value.usage }),
  /** The developer lets the task go on past its spending limit. `spent` is what it had cost by then. */
  event("spendingAllowed", { spent: z.number() }),
  event("answered", {
    job,
    text: z.string().optional(),
    /** One for each of the step's threads. */
    answers: texts.optional(),
    /** The model found that its file needs no change. */
    needless: z.boolean().optional(),
    /** The files that a diagnosis wants changed. Their drafts stay until repairs replace them. */
    blamed: texts.optional(),
    /** The model wants the file as it is on disk, and has given up a draft, which may have been of a test. */
    takenBack: z.enum(["draft", "test"]).optional(),
  }),
] as const;

const aboutFiles = [
  /** The draft gets the id of its step. */
  event("draftMade", { job, proposal: value.proposal }),
  /** A child of a draft, made with no step of its own. */
  event("draftChanged", { id: z.string(), parent: z.string(), by: value.draftMaker, proposal: value.proposal }),
  event("draftsClosed", { step, status: z.enum(["rejected", "set aside"]) }),
  event("applying", { paths: texts, keep: z.boolean().optional() }),
  event("landed", { path, after: hash, by: value.author }),
  /** The command that generates the drafts of this step. */
  event("commandStarted", { job, step, keep: z.boolean().optional() }),
  event("commandRan", { step, run: value.commandRun }),
  /** Cline's own extension can write any file at any time, so those that are still to come are remembered. */
  event("watched", { origins: z.record(path, value.origin) }),
  event("landedEarly", { path, after: hash }),
  event("kept", { path, hash }),
  event("skipped", { path }),
  event("reopened", { path }),
  /** `left` are generated files that cannot be put back, such as one that is now a folder. */
  event("undoing", { undos: z.array(value.undo), left: texts.optional() }),
  event("undone", { undo: value.undo, byHand: z.boolean().optional() }),
  event("cameBack", { path }),
  /** What has not landed or been undone by now was not written. `unmade` is a file that a command failed to make. */
  event("batchEnded", { unmade: path.optional() }),
  /** The developer has seen these changes outside the contract, each by the mark of its content. */
  event("outsideDismissed", { marks: hashes }),
] as const;

const aboutReview = [
  /** Starts a thread, or adds to the one with this id. */
  event("commented", { thread: z.string(), path, anchor: value.anchor, by: value.commenter, text: z.string() }),
  event("commentsSent", { threads: texts }),
  event("threadsClosed", { threads: texts }),
  /** The developer has read this version of the file's draft. With no `hash`, they take the tick back. */
  event("markedRead", { path, hash: hash.optional() }),
] as const;

const aboutResults = [
  event("checkEdited", { check: z.string(), command: z.string() }),
  event("checked", { evidence: value.evidence }),
  /** Replaces the `markedOutputs` of the check's last result. */
  event("outputsMarked", { check: z.string(), paths: texts }),
  /** `made` has the generated files, and `lines` how much each differs from the file on disk. */
  event("rehearsed", {
    job,
    trial: value.trial,
    made: z.record(path, z.string()),
    lines: z.record(path, value.proposal.pick({ added: true, removed: true })).optional(),
  }),
  /** The last trial's runs, after some of its checks were tried on the project itself. */
  event("triedOnProject", { runs: z.array(value.trialRun) }),
  /** `trial` is the job whose drafts it is about. */
  event("experimented", { trial: job, proof: value.proof, isOver: z.boolean() }),
  event("reviewed", { review: value.review }),
  event("accepted", { outcome: value.outcome, reason: z.string().optional(), outside: texts, ...value.ending.shape }),
  event("included", { path, included: z.boolean() }),
  event("committing", { message: z.string() }),
  /** The files in which the developer's work cannot be left out of the commit, so none was made. */
  event("commitAsked", { asks: z.array(value.commitAsk) }),
  event("committed", {
    sha: z.string(),
    changed: texts.optional(),
    differences: z.array(value.difference).optional(),
    /** Files that changed while the hooks ran, and that the commit does not hold in their new form. */
    uncommitted: texts.optional(),
    /** The task's files in which the developer's own work stayed uncommitted. */
    ownWork: texts.optional(),
    /** The files with work that was there when the checks passed, and that the commit lacks. */
    checkedWith: texts.optional(),
    /** It was found in the repository, and not made while we watched. */
    found: z.boolean().optional(),
  }),
  /** A task with no approved contract has no files to describe. */
  event("abandoned", { leftAs: value.ending.optional() }),
] as const;

export const eventSchema = z.discriminatedUnion("type", [
  ...aboutRequest,
  ...aboutJobs,
  ...aboutFiles,
  ...aboutReview,
  ...aboutResults,
]);

export type TaskEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends TaskEvent["type"]> = Extract<TaskEvent, { type: Type }>;
