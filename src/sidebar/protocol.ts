import * as z from "zod";
import { intentSchema } from "../task/intents.ts";
import { attachment, tagged } from "../task/values.ts";

const path = z.string();

/** Clicks that show or choose something. They never change a task by themselves. */
const gesture = z.discriminatedUnion("type", [
  tagged("showFile", { path }),
  tagged("showOutside", { path }),
  tagged("showUndone", { path }),
  tagged("showUndoLoss", {}),
  tagged("showDrafts", {}),
  /** What has changed in this draft since it was ticked as read or, with no `path`, all that has not been read. */
  tagged("showUnread", { path: path.optional() }),
  tagged("showThread", { thread: z.string() }),
  tagged("showProposal", { step: z.string() }),
  tagged("showRepair", { step: z.string() }),
  /** `trial` is the time at which that ended. */
  tagged("showOutput", { trial: z.string(), command: z.string(), without: z.boolean().optional() }),
  tagged("showCall", {}),
  tagged("editRequest", {}),
  tagged("showLine", { path, line: z.number() }),
  tagged("allowReading", { path }),
  tagged("showSent", { step: z.string() }),
  tagged("showEnvelope", {}),
  tagged("pickFiles", { replacing: z.string().optional() }),
  tagged("askUndoTask", {}),
  tagged("backToTask", {}),
  tagged("openFolder", {}),
  tagged("saveAll", {}),
  tagged("openSettings", {}),
  tagged("command", {
    name: z.enum([
      "new",
      "newFromFile",
      "chooseModel",
      "setKey",
      "testConnection",
      "editContract",
      "showContract",
      "showTaskDiff",
      "copyRecord",
      "showLog",
    ]),
  }),
]);

const click = z.discriminatedUnion("type", [intentSchema, gesture]);

const action = z.object({
  label: z.string(),
  icon: z.string().optional(),
  send: click,
  /** Text to ask for first, which goes into this field of `send`. `submit` names the box's button, if `label` does not. */
  ask: z
    .object({
      field: z.string(),
      label: z.string(),
      value: z.string().optional(),
      optional: z.boolean().optional(),
      submit: z.string().optional(),
    })
    .optional(),
  /** In a menu, a line parts it from the items before. */
  isApart: z.boolean().optional(),
});
const actions = z.array(action);
const tone = z.enum(["plain", "active", "good", "warning", "bad"]);

const row = z.object({
  label: z.string(),
  icon: z.string(),
  tone,
  /** The label is a path or a command. */
  literal: z.boolean().optional(),
  status: z.string().optional(),
  lines: z.object({ added: z.number(), removed: z.number() }).optional(),
  comments: z.number().optional(),
  note: z.string().optional(),
  /** The note is cut to one line. */
  isBrief: z.boolean().optional(),
  /** Lines that start with − or +. */
  diff: z.string().optional(),
  output: z.string().optional(),
  open: click.optional(),
  tick: z.object({ label: z.string(), checked: z.boolean(), send: click }).optional(),
  /** Icon buttons at the end of the line. */
  tools: actions.optional(),
  /** Labelled buttons below it. */
  actions: actions.optional(),
});

const section = z.object({
  title: z.string(),
  badge: z.string().optional(),
  open: z.boolean(),
  /** It is what the card is about, so it comes before the buttons. */
  leads: z.boolean().optional(),
  paragraphs: z
    .array(
      z.object({
        name: z.string().optional(),
        text: z.string(),
        was: z.string().optional(),
        markdown: z.boolean().optional(),
      }),
    )
    .optional(),
  rows: z.array(row).optional(),
  /** Streamed text, below the rows. */
  stream: z.string().optional(),
  note: z.string().optional(),
  actions: actions.optional(),
});

/** The present state, and what can be done about it. */
const card = z.object({
  title: z.string(),
  busy: z.boolean().optional(),
  /** When the wait began, in milliseconds since 1970. */
  since: z.number().optional(),
  body: z.string().optional(),
  /** What the primary button would do. It stands between the warnings and the commands. */
  terms: z.string().optional(),
  code: z.string().optional(),
  warnings: z.array(z.string()).optional(),
  /** What answers one of those sentences, right below them. */
  links: actions.optional(),
  primary: action.optional(),
  /** The obvious alternative, if there is one. */
  secondary: action.optional(),
  /** The menu. Where there is no primary button, the first of them has its place, but not its look or its shortcut. */
  actions,
});

const notice = z.object({ text: z.string(), actions });

const startView = z.object({
  screen: z.literal("start"),
  notice: notice.optional(),
  folders: z.array(z.object({ name: z.string(), root: z.string() })),
  model: z.string().optional(),
  /** Present where there is a TCAF runner. */
  operations: z.array(z.string()).optional(),
  warning: z.string().optional(),
  canGoBack: z.boolean(),
});

const taskView = z.object({
  screen: z.literal("task"),
  notice: notice.optional(),
  id: z.string(),
  seen: z.string(),
  title: z.string(),
  badge: z.object({ text: z.string(), tone }),
  links: actions,
  /** The folder, where several are open, and what the task has cost. */
  asides: z.array(z.string()),
  sections: z.array(section),
  next: card,
});

/** What can be attached: a thing that is given whole, or one that the editor is to look up. */
const pointer = z.union([
  attachment,
  z.object({ uri: z.string() }),
  z.object({ root: z.string(), git: z.union([z.enum(["uncommitted", "branch"]), z.object({ commit: z.string() })]) }),
  z.enum(["selection", "file", "problems", "terminal"]),
]);
const completion = z.object({ label: z.string(), detail: z.string().optional(), icon: z.string(), pointer });

/** The task whose request is back in the box, and in words what a new task would take over from it. */
export const continued = z.object({ id: z.string(), note: z.string() });

export const toWebview = z.discriminatedUnion("type", [
  tagged("view", { view: z.discriminatedUnion("screen", [startView, taskView]) }),
  /** The text typed in this box has been stored, so the box can be emptied. */
  tagged("stored", { box: z.string() }),
  tagged("compose", { text: z.string(), folder: z.string().optional(), continued: continued.optional() }),
  tagged("pressPrimary", {}),
  /** The leads of `findCited` that end in a file's path, each with that path. */
  tagged("cited", { paths: z.array(z.tuple([z.string(), path])) }),
  tagged("completions", { query: z.string(), completions: z.array(completion) }),
  /** The names of what is attached to each box, and why the last thing was not. */
  tagged("chips", {
    boxes: z.record(z.string(), z.object({ names: z.array(z.string()), refusal: z.string().optional() })),
  }),
]);

export const fromWebview = z.discriminatedUnion("type", [
  tagged("ready", {}),
  tagged("focus", { has: z.boolean(), isTyping: z.boolean() }),
  tagged("findCited", { leads: z.array(z.string()) }),
  tagged("complete", { query: z.string() }),
  tagged("attach", { box: z.string(), pointer }),
  tagged("detach", { box: z.string(), name: z.string().optional() }),
  tagged("click", { click, seen: z.string().optional(), box: z.string().optional() }),
]);

export type Gesture = z.infer<typeof gesture>;
export type Pointer = z.infer<typeof pointer>;
export type Completion = z.infer<typeof completion>;
export type Continued = z.infer<typeof continued>;
export type Click = z.infer<typeof click>;
export type Action = z.infer<typeof action>;
export type Tone = z.infer<typeof tone>;
export type Row = z.infer<typeof row>;
export type Section = z.infer<typeof section>;
export type Card = z.infer<typeof card>;
export type ViewNotice = z.infer<typeof notice>;
export type StartView = z.infer<typeof startView>;
export type TaskView = z.infer<typeof taskView>;
export type View = StartView | TaskView;
export type ToWebview = z.infer<typeof toWebview>;
export type FromWebview = z.infer<typeof fromWebview>;

/** The part of `seen` that leaves out the files' bytes. */
export const momentOf = (seen: string) => seen.slice(0, seen.indexOf("|") + 1);

const gestureTypes = new Set<string>(gesture.options.map(({ shape }) => shape.type.value));

export const isGesture = (click: Click): click is Gesture => gestureTypes.has(click.type);

export const requestBox = "request";

export const takesAttachments = (
  click: Click,
): click is Extract<Click, { type: "new" | "reply" | "reject" | "authorize" }> =>
  ["new", "reply", "reject", "authorize"].includes(click.type);
