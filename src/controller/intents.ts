import * as z from "zod";
import { attachment, backlog, route, tagged } from "../task/events.ts";

const text = z.string();
const path = z.string();
const index = z.number().int().nonnegative();
const flag = z.boolean().optional();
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
  tagged("reopen", { root: z.string(), id: z.string() }),
  tagged("delete", { root: z.string(), id: z.string() }),
  tagged("takeOver", {}),

  tagged("reply", { text, route: route.optional(), attach }),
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
  tagged("addFiles", { paths: z.array(path), replacing: text.optional() }),
  tagged("approve", { write: route.optional(), draftAll: flag }),
  tagged("rejectContract", { reason: text.optional() }),

  tagged("authorize", { route, path: path.optional(), feedback: text.optional(), attach }),
  tagged("draftAll", {}),
  tagged("copyNextStep", {}),
  tagged("reuse", { path }),
  tagged("dismissOutside", { marks: z.record(path, z.string().nullable()) }),
  tagged("editProposal", { step: z.string(), text }),
  /** `onward` keeps the file and starts the next one. After the last, `check` runs the checks and `accept` accepts. */
  tagged("apply", { step: z.string().optional(), onward: flag, check: flag, accept: flag }),
  tagged("applyAll", { check: flag }),
  tagged("reject", { reason: text, step: z.string().optional(), attach }),
  tagged("keep", {}),
  tagged("skip", { path }),
  tagged("undo", { path: path.optional() }),
  tagged("undoTask", {}),
  tagged("answerUndo", { confirmed: z.boolean() }),
  tagged("answerCall", { allowed: z.boolean() }),
  tagged("stop", {}),

  tagged("runChecks", { index: index.optional(), keep: flag }),
  tagged("editCheck", { index, command: text }),
  tagged("reportCheck", { index, passed: z.boolean(), note: text }),
  tagged("validate", { route }),
  tagged("fix", {}),
  /** With a `message`, the task is committed too. */
  tagged("accept", { reason: text.optional(), message: text.optional() }),
  tagged("include", { path, included: z.boolean() }),
  tagged("commit", { message: text.optional() }),
  tagged("abandon", {}),
]);

export type Intent = z.infer<typeof intentSchema>;
export type IntentOf<Type extends Intent["type"]> = Extract<Intent, { type: Type }>;
