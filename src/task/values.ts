import * as z from "zod";

// The values that events carry.

/** The SHA-256 of a file's bytes, or null where there is no file. */
export const hash = z.string().nullable();
export const hashes = z.record(z.string(), hash);
export const texts = z.array(z.string());
export const path = z.string();

export const envelopeSource = z.enum(["built-in", "runner", "pasted"]);
/** What a click asked for. With `fileByFile`, each draft is decided on before the next file is started. */
export const goalName = z.enum(["fileByFile", "draftAll", "rehearse", "apply", "check"]);
export const route = z.enum(["session", "manual"]);
export const outcome = z.enum(["PASS", "READY FOR CHECK", "PARTIAL", "BLOCKED", "FAIL"]);

export const reply = z.object({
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
export const origin = z.object({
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

export const proposal = z.object({
  after: hash,
  summary: z.string().optional(),
  edited: z.boolean(),
  added: z.number(),
  removed: z.number(),
  warnings: texts,
  /** What the developer changed in the model's text, as a diff. */
  handEdits: z.string().optional(),
  /** It was made from a draft that the developer had edited, and holds none of those edits. */
  dropsEdits: z.boolean().optional(),
  /** What makes a generated file. Until it has run, `after` is the file as it was. */
  command: z.string().optional(),
  /** What the command made of the file in the last trial. */
  preview: z.string().optional(),
  /** A repair has changed a test in it. */
  repairedTest: z.boolean().optional(),
});

/** What a result is about: the task's files by their hashes, and all others by a stored survey. It is empty if none could be taken. */
export const basis = z.object({ hashes, survey: z.string() });

/** What a known test runner reported. The lists hold the first names only. */
export const tests = z.object({
  runner: z.string(),
  passed: z.number(),
  failed: z.number(),
  skipped: z.number(),
  failures: texts,
  notLoaded: texts,
  isUnread: z.boolean().optional(),
});

export const evidence = basis.extend({
  tests: tests.optional(),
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

export const place = z.enum(["sandbox", "copy"]);

/** One command's result in a rehearsal. `trouble` is a fault of the place, which makes it inconclusive. */
export const rehearsed = z.object({
  exitCode: z.number().nullable(),
  durationMs: z.number(),
  output: z.string(),
  trouble: z.string().optional(),
  tests: tests.optional(),
});

/** A run with the drafts against one without them, test by test. A test about which that cannot be told is in no list. */
export const comparison = z.object({
  newFailures: texts,
  oldFailures: texts,
  lostTests: texts,
  /** How many tests no longer run, named or not, and how many are surely new. */
  lost: z.number(),
  added: z.number(),
  /** Some names are gone and others are new, so a lost test may only have been renamed. */
  mayBeRenamed: z.boolean(),
  /** Every test ran, and all that fail are old failures. */
  isNothingNew: z.boolean(),
});

/** `without` is the result with no drafts, for a command that fails, and `forReal` that on the project itself. */
export const trialRun = rehearsed.extend({
  command: z.string(),
  /** The click that would remove the trouble. */
  cure: z.enum(["network", "secrets", "copy", "command", "apply"]).optional(),
  without: rehearsed.optional(),
  compared: comparison.optional(),
  forReal: rehearsed.optional(),
});

/** A run of the format command. It `changed` these drafts, and its edits to those that it `left` could not be separated. */
const formatting = rehearsed.extend({ command: z.string(), changed: texts, left: texts });

/** One run of the generators and checks on the drafts. `hashes` are those of the files as the commands saw them. */
export const trial = basis.extend({
  place,
  /** How many repairs the same click had made before it, and how many that click allowed. */
  round: z.number(),
  rounds: z.number(),
  /** All that it was to run. */
  commands: texts,
  runs: z.array(trialRun),
  formatting: formatting.optional(),
  /** The project's files that were missing there, or not as they are on disk. */
  hidden: texts,
  /** Real files that changed while it ran in a copy. */
  changed: texts.optional(),
  /** Why the commands may not have seen the drafts. */
  blind: z.string().optional(),
  /** A repair was taken back, because these failed with it as well. The runs are those from before it. */
  brokenByRepair: texts.optional(),
  /** Whether experiments follow by themselves, or wait for a click. */
  experiments: z.enum(["start", "offer"]).optional(),
});

/** With `isNew`, the tests that fail do not run in the project as it is. */
const experiment = z.object({
  result: z.enum(["fails", "does not load", "passes"]),
  failures: texts,
  isNew: z.boolean().optional(),
});

/** What the experiments on one trial's drafts have found so far. */
export const proof = z.object({
  withoutChange: experiment.optional(),
  withOldTests: experiment.optional(),
  unloaded: texts,
  unnoticed: z.array(z.object({ path, line: z.number() })),
  /** How many hunks a check has noticed. */
  noticed: z.number(),
  /** How many experiments have not run, and how many gave no clear result. */
  left: z.number(),
  unclear: z.number(),
  /** Breaking a draft made a check fail, so the checks do see the drafts. */
  seesDrafts: z.boolean().optional(),
});

/** A command that the model asked to try. It has no result if the developer declined. */
export const tried = z.object({ command: z.string(), place, result: rehearsed.optional() });

/** A comment is the developer's own, a finding of the model's review, or what another step wants of this draft. */
export const commenter = z.enum(["developer", "review", "step"]);

/** A line of a draft, counted from 1, and its text. A comment on the whole file has neither. */
export const anchor = z.object({ hash, line: z.number().optional(), quote: z.string().optional() });

export const review = basis.extend({
  /** It read the drafts, before they were applied. */
  isOfDrafts: z.boolean().optional(),
  text: z.string(),
  verdict: z.string().optional(),
  criteria: z.array(z.object({ text: z.string(), opinion: z.enum(["met", "not met", "unclear"]), note: z.string() })),
});

/** The project as a task left it: the task's files, those that had lost their change, and what had made a result stale. */
export const ending = z.object({ hashes, gone: texts, drift: z.record(z.string(), texts) });

export const usage = z.object({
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

export const feedback = z.object({
  text: z.string(),
  attempt: z.object({ before: hash, after: hash }).optional(),
  /** What the file needs now, in place of the contract's instruction. */
  change: z.string().optional(),
  /** The developer says what the file should be, which replaces any earlier `change`. */
  isRequest: z.boolean().optional(),
});
export const commandRun = z.object({ exitCode: z.number().nullable(), output: z.string(), others: texts });
export const fault = z.object({ kind: z.string(), message: z.string() });
export const undo = z.object({ path, from: hash, to: hash, writes: z.number() });
export const author = z.enum(["proposal", "edited proposal", "command", "manual route", "outside"]);
export const call = z.object({ name: z.string(), input: z.string(), outcome: z.enum(["made", "declined"]) });
export const difference = z.object({
  path,
  kind: z.enum([
    "changed by a hook",
    "left out",
    "left out, marked skip-worktree",
    "left out, marked assume-unchanged",
    "not the task's",
  ]),
});
export const commitAsk = z.object({ path, why: z.enum(["same lines", "untracked", "staged", "hook", "unseen"]) });
export const stepKind = z.enum(["INSPECT", "WRITE", "VALIDATE", "DIAGNOSE"]);
/**
 * A job is `revoked` by a click that makes it pointless, `settled` by a change to its file, and `restarted` when
 * another job has found more for it to do.
 */
export const jobEnd = z.enum(["done", "failed", "stopped", "interrupted", "revoked", "settled", "restarted"]);
/** What made a draft from its parent. A first draft is the model's, even if the contract alone says what it is. */
export const draftMaker = z.enum([
  "model",
  "repair",
  "reuse",
  "hand",
  "formatter",
  "taking back",
  "comments",
  "drop",
  "restore",
]);

export const tagged = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export type Hash = z.infer<typeof hash>;
export type Hashes = z.infer<typeof hashes>;
export type EnvelopeSource = z.infer<typeof envelopeSource>;
export type GoalName = z.infer<typeof goalName>;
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
export type JobEnd = z.infer<typeof jobEnd>;
export type DraftMaker = z.infer<typeof draftMaker>;
export type Trial = z.infer<typeof trial>;
export type Tried = z.infer<typeof tried>;
export type Tests = z.infer<typeof tests>;
export type Comparison = z.infer<typeof comparison>;
export type Proof = z.infer<typeof proof>;
export type Commenter = z.infer<typeof commenter>;
export type Anchor = z.infer<typeof anchor>;
