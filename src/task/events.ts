import * as z from "zod";
import { revisionSchema as revision } from "../contract/revision.ts";

/** The SHA-256 of a file's bytes, or null where there is no file. */
const hash = z.string().nullable();
const hashes = z.record(z.string(), hash);
const texts = z.array(z.string());
const path = z.string();
const step = z.string();

const envelopeSource = z.enum(["built-in", "runner", "pasted"]);
export const route = z.enum(["session", "manual"]);
const outcome = z.enum(["PASS", "READY FOR CHECK", "PARTIAL", "BLOCKED", "FAIL"]);

const reply = z.object({
  kind: z.enum(["blocked", "decomposition", "plan", "separate", "clarification", "unknown"]),
  text: z.string(),
  headline: z.string().optional(),
  reasons: texts.optional(),
  decisions: texts.optional(),
  steps: texts.optional(),
  recommended: z.number().optional(),
});

export const backlog = z.object({ request: z.string(), steps: texts });

/** What is needed to put a file back as it was before a step. */
const origin = z.object({
  before: hash,
  encoding: z.string(),
  mode: z.number().optional(),
  missingDirectory: z.string().optional(),
});

const proposal = z.object({
  after: hash,
  summary: z.string().optional(),
  edited: z.boolean(),
  added: z.number(),
  removed: z.number(),
  warnings: texts,
});

const evidence = z.object({
  check: z.string(),
  command: z.string().optional(),
  how: z.enum(["run", "agent", "reported", "manual"]),
  passed: z.boolean(),
  exitCode: z.number().nullable().optional(),
  durationMs: z.number().optional(),
  output: z.string().optional(),
  note: z.string().optional(),
  hashes,
});

const review = z.object({
  text: z.string(),
  verdict: z.string().optional(),
  criteria: z.array(z.object({ text: z.string(), opinion: z.enum(["met", "not met", "unclear"]), note: z.string() })),
  hashes,
});

const usage = z.object({
  finishReason: z.string(),
  iterations: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  cost: z.number().optional(),
});

const feedback = z.object({ text: z.string(), attempt: z.object({ before: hash, after: hash }).optional() });
const fault = z.object({ kind: z.string(), message: z.string() });
const undo = z.object({ path, from: hash, to: hash, writes: z.number() });
const author = z.enum(["proposal", "edited proposal", "manual route", "outside"]);
const stepKind = z.enum(["INSPECT", "WRITE", "VALIDATE"]);
const stepEnd = z.enum(["answered", "failed", "stopped", "interrupted", "revoked", "settled"]);

export const tagged = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export const eventSchema = z.discriminatedUnion("type", [
  tagged("started", {
    request: z.string(),
    operation: z.string(),
    source: envelopeSource,
    backlog: backlog.optional(),
  }),
  tagged("enveloped", { source: envelopeSource, text: z.string() }),
  tagged("stepStarted", {
    step,
    kind: stepKind,
    route,
    session: z.string(),
    message: z.string().optional(),
    hashes: hashes.optional(),
  }),
  tagged("sent", {
    step,
    prompt: z.string(),
    model: z.string().optional(),
    rules: texts,
    withoutTools: z.boolean().optional(),
  }),
  /** Tools failed with the step's model, so the task goes on without them. */
  tagged("toolsFailed", { step, why: z.string() }),
  tagged("surveyed", { step, survey: z.string(), uncommitted: path.optional() }),
  tagged("stepEnded", {
    step,
    end: stepEnd,
    fault: fault.optional(),
    text: z.string().optional(),
    /** The model found that its file needs no change. */
    needless: z.boolean().optional(),
  }),
  tagged("spent", { step, usage }),
  tagged("replied", { reply }),
  tagged("dismissed", {}),
  tagged("drafted", { revision, amendment: z.string().optional(), report: z.string().optional() }),
  tagged("approved", { revision: z.number() }),
  tagged("amendmentRejected", {}),
  tagged("authorized", { step, path, origin }),
  tagged("proposed", { proposal }),
  tagged("closed", { why: z.enum(["rejected", "revoked"]) }),
  tagged("noted", { path, feedback }),
  tagged("applying", {}),
  tagged("landed", { after: hash, by: author }),
  tagged("kept", { path, hash }),
  tagged("skipped", { path }),
  tagged("reopened", { path }),
  tagged("undoing", { undo }),
  tagged("undone", { undo, byHand: z.boolean().optional() }),
  tagged("notWritten", {}),
  tagged("checkEdited", { check: z.string(), command: z.string() }),
  tagged("checkStarted", { check: z.string() }),
  tagged("checkEnded", { evidence: evidence.optional() }),
  tagged("reviewed", { review }),
  tagged("accepted", { outcome, reason: z.string().optional(), hashes, outside: texts }),
  tagged("committed", { sha: z.string(), changed: texts.optional() }),
  tagged("abandoned", {}),
]);

export type TaskEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends TaskEvent["type"]> = Extract<TaskEvent, { type: Type }>;
export type Hash = z.infer<typeof hash>;
export type Hashes = z.infer<typeof hashes>;
export type EnvelopeSource = z.infer<typeof envelopeSource>;
export type Route = z.infer<typeof route>;
export type Outcome = z.infer<typeof outcome>;
export type Reply = z.infer<typeof reply>;
export type Backlog = z.infer<typeof backlog>;
export type Origin = z.infer<typeof origin>;
export type Proposal = z.infer<typeof proposal>;
export type Evidence = z.infer<typeof evidence>;
export type Review = z.infer<typeof review>;
export type Usage = z.infer<typeof usage>;
export type Feedback = z.infer<typeof feedback>;
export type Fault = z.infer<typeof fault>;
export type Undo = z.infer<typeof undo>;
export type Author = z.infer<typeof author>;
export type StepKind = z.infer<typeof stepKind>;
export type StepEnd = z.infer<typeof stepEnd>;
