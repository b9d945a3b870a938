import * as z from "zod";
import { attachment, backlog, route, tagged } from "./values.ts";

const text = z.string();
const path = z.string();
const index = z.number().int().nonnegative();
const flag = z.boolean().optional();
/** What is to follow the decision. `goal.ts` turns it into actions. */
const goal = z.enum(["keep", "writeNext", "draftAll", "check", "accept"]).optional();
const attach = z.array(attachment).optional();
const folder = z.string().optional();
/** The id of a task that the new one replaces. Its remaining steps, and the task that it followed, carry over. */
const continues = z.string().optional();

/** Everything that a developer can ask for. Nothing else changes a task, apart from the disk. */
export const intentSchema = z.discriminatedUnion("type", [
  tagged("new", {
    request: text,
    folder,
    operation: z.string().optional(),
    builtIn: flag,
    route: route.optional(),
    backlog: backlog.optional(),
    attach,
    /** It follows the current task, and is told what that did. */
    followUp: flag,
    continues,
  }),
  tagged("importContract", { text, folder, builtIn: flag, operation: z.string().optional(), continues }),
  tagged("pickStep", { index, route }),
  tagged("reopen", { root: z.string().optional(), id: z.string() }),
  tagged("delete", { root: z.string(), id: z.string() }),
  tagged("takeOver", {}),

  /** While drafts wait, it goes to them, unless it is about the `plan`. */
  tagged("reply", { text, route: route.optional(), attach, plan: flag }),
  /** For the sessions that are still to come. It ends nothing. */
  tagged("note", { text }),
  /** Asks for the last reply, which was prose, as a contract. */
  tagged("makeContract", {}),
  tagged("pasteReply", { text }),
  tagged("retry", { route, builtIn: flag }),
  tagged("dismiss", {}),
  /** Only settles the task, as every intent does first. */
  tagged("look", {}),
  /** `base` is the text that the edits were made to, in case the contract has changed since. */
  tagged("editContract", { text, base: text.optional() }),
  tagged("tick", { path, ticked: z.boolean() }),
  tagged("move", { path, by: z.union([z.literal(-1), z.literal(1)]) }),
  tagged("addFiles", { paths: z.array(path), replacing: text.optional(), change: text.optional() }),
  tagged("approve", { goal: z.union([goal, z.literal("rehearse")]).optional(), route: route.optional() }),
  tagged("rejectContract", { reason: text.optional() }),

  tagged("authorize", { route, path: path.optional(), feedback: text.optional(), attach }),
  tagged("draftAll", {}),
  /** `allow` is stored for the folder first. */
  tagged("rehearse", { allow: z.enum(["network", "secrets", "copy-instead"]).optional() }),
  /** Agrees to a copy before a trial asks, or takes back what this folder's rehearsals were allowed. */
  tagged("allowRehearsals", { what: z.enum(["copy", "nothing"]) }),
  /** Runs on the real project the checks that fail in a rehearsal even without the drafts. */
  tagged("tryOnProject", {}),
  /** With `always`, they start by themselves in this folder from now on. */
  tagged("runExperiments", { always: flag }),
  /** Has the model write a test for the hunks that no check notices. */
  tagged("askForTest", {}),
  tagged("copyNextStep", {}),
  /** With no `path`, every file that has an earlier change, as after an Undo. */
  tagged("reuse", { path: path.optional() }),
  tagged("dismissOutside", { marks: z.record(path, z.string().nullable()) }),
  tagged("editProposal", { step: z.string(), text }),
  /** Starts a thread on that line of the file's draft, or adds to a `thread`. */
  tagged("comment", { path, line: z.int().positive().optional(), text, thread: z.string().optional() }),
  tagged("closeThread", { thread: z.string() }),
  /** With `findings`, the model is also asked to address what its review found. */
  tagged("sendComments", { findings: flag }),
  tagged("dropHunk", { path, line: z.int().positive() }),
  tagged("restoreHunk", { path }),
  /** `hash` is the content that the developer has read. Without it, the tick is taken back. */
  tagged("markRead", { path, hash: z.string().nullable().optional() }),
  /** With no `goal`, the file stops at its actual diff. */
  tagged("apply", { step: z.string().optional(), goal }),
  tagged("applyAll", { goal }),
  tagged("applyAndCommit", { message: text.optional() }),
  tagged("reject", { reason: text, step: z.string().optional(), attach }),
  tagged("keep", { goal }),
  tagged("skip", { path }),
  tagged("undo", { path: path.optional() }),
  tagged("undoTask", {}),
  tagged("answerUndo", { confirmed: z.boolean() }),
  /** With `always`, the model may try all further commands of this task in the sandbox. With `network`, this one has that. */
  tagged("answerCall", { allowed: z.boolean(), always: flag, network: flag }),
  tagged("stop", {}),

  tagged("runChecks", { index: index.optional() }),
  tagged("editCheck", { index, command: text }),
  tagged("reportCheck", { index, passed: z.boolean(), note: text }),
  /** Says whether the tracked files that changed in a check's last run are that check's output. */
  tagged("markOutputs", { index, isOutput: z.boolean() }),
  tagged("validate", { route }),
  tagged("fix", {}),
  /** With a `message`, the task is committed too. */
  tagged("accept", { reason: text.optional(), message: text.optional() }),
  tagged("include", { path, included: z.boolean() }),
  /** With `everything`, the developer's own work in the task's files is committed too. */
  tagged("commit", { message: text.optional(), everything: z.boolean().optional() }),
  tagged("abandon", {}),
]);

/** `task` is the id of the task that it is about. Without one, it is about the task on screen. */
export type Intent = z.infer<typeof intentSchema> & { task?: string };
export type IntentOf<Type extends Intent["type"]> = Extract<Intent, { type: Type }>;
