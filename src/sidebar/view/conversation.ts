import { draftOfStep } from "../../task/drafts.ts";
import { type Step, shownRevision, type Task, unheardNotes } from "../../task/state.ts";
import type { Section } from "../protocol.ts";
import type { TaskFacts } from "./facts.ts";
import { present } from "./labels.ts";

type Turn = NonNullable<Section["paragraphs"]>[number];

/** The request and all that was said after it. The last reply has a section of its own while it waits. */
export function conversationSection({ task }: TaskFacts): Section {
  const notesBefore = (at: number) => task.notes.filter(({ steps }) => steps === at).map(({ text }) => you(text));
  const said = [
    ...task.steps.flatMap((step, at) => [...notesBefore(at), ...turnsIn(task, step)]),
    ...notesBefore(task.steps.length),
  ];
  return {
    title: said.length ? "Conversation" : "Request",
    open: (!shownRevision(task) && !task.reply) || unheardNotes(task).length > 0,
    paragraphs: [said.length ? you(task.request) : { text: task.request }, ...said],
    rows: task.attachments.map(({ name }) => ({ label: name, literal: true, icon: "attach", tone: "plain" })),
  };
}

const you = (text: string): Turn => ({ name: "You", text });

function turnsIn(task: Task, step: Step): Turn[] {
  const { id, kind, path, end, message, text, isRequest, threads, answers } = step;
  if (end && end !== "answered") return [];
  const model = (text: string): Turn => ({ name: path ? `The model, on ${path}` : "The model", text, markdown: true });
  // A request about a whole draft is a thread with no line. Comments on lines stay in the diff.
  if (threads) {
    return threads.flatMap(({ id, heard }, at) => {
      const { anchor, comments } = task.threads.find((thread) => thread.id === id) ?? {};
      const [asked, answer] = [comments?.[heard - 1], answers?.[at]];
      if (!asked || anchor?.line) return [];
      return present([asked.by === "developer" && you(asked.text), answer && model(answer)]);
    });
  }
  const isTalk = kind === "INSPECT" || isRequest || (kind === "WRITE" && !draftOfStep(task, id));
  const isElsewhere = text === task.reply?.text || task.revisions.some((revision) => revision.text === text);
  return isTalk ? present([message && you(message), text && !isElsewhere && model(text)]) : [];
}
