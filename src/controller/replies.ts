import { limits } from "../limits.ts";
import { draft, requireIdle, requireOpen } from "../task/decide.ts";
import type { EventOf, Revision, TaskEvent } from "../task/events.ts";
import { evolve } from "../task/evolve.ts";
import { refuse } from "../task/refusal.ts";
import { pendingStep, type Step, shownRevision, type Task, titleOf, underReview } from "../task/state.ts";
import { amend } from "../tcaf/amendment.ts";
import { isStep } from "../tcaf/envelope.ts";
import { contractFor } from "../tcaf/print.ts";
import { parseReply } from "../tcaf/reply.ts";
import { parseReview } from "../tcaf/review.ts";
import type { Target } from "../workspace/target.ts";
import type { OpenTask } from "./open-task.ts";
import { readRevision, requireSize } from "./revision.ts";

/** What a step's last words lead to. At most they put a draft before the developer; they grant nothing. */
export async function answered(open: OpenTask, step: Step, text: string): Promise<TaskEvent[]> {
  requireSize(text, limits.replyBytes, "A reply");
  const ended: TaskEvent = { type: "stepEnded", step: step.id, end: "answered", text };
  if (step.kind === "VALIDATE") {
    const review = parseReview(text, shownRevision(open.task)?.criteria ?? []);
    return [ended, { type: "reviewed", review: { ...review, text, hashes: step.hashes ?? {} } }];
  }
  if (step.kind === "WRITE" && !asksForMore(text)) return [ended];
  return [ended, ...(await received(open.target, evolve(open.task, ended, ""), text))];
}

/** The manual route's way back: Cline's reply, as the developer copied it. */
export async function pasteReply(open: OpenTask, text: string): Promise<void> {
  const { task } = open;
  requireOpen(task);
  requireIdle(task);
  if (!text.trim()) refuse("Paste Cline's reply first.");
  requireSize(text, limits.replyBytes, "A reply");
  if (isStep(text)) refuse("This is the step that was copied for Cline. Copy Cline's reply, and paste that.");
  const step = pendingStep(task);
  // The write ends its step before Cline reports on it, and that report can look like a new list of files.
  const written = !step && task.steps.at(-1)?.end === "settled" && underReview(task);
  if (written && !asksForMore(text))
    refuse(`That reply asks for nothing more. Review ${written}, then keep or undo it.`);
  const events = step ? answered(open, step, text) : received(open.target, task, text);
  await open.record(await events);
}

const asksForMore = (text: string) => ["amendment", "blocked", "separate"].includes(parseReply(text, "task").kind);

async function received(target: Target, task: Task, text: string): Promise<TaskEvent[]> {
  const event = await readReply(target, text, "model", task);
  return event.type === "drafted" ? draft(task, event) : [event];
}

export async function readReply(
  target: Target,
  text: string,
  by: Revision["by"],
  task?: Task,
): Promise<EventOf<"drafted" | "replied">> {
  requireSize(text, limits.replyBytes, "A reply");
  const shown = task && shownRevision(task);
  const drafted = async (contract: string) =>
    ({ type: "drafted", revision: await readRevision(target, contract, by, shown) }) as const;
  const reply = parseReply(text, task?.operation ?? "task");
  switch (reply.kind) {
    case "contract":
      return drafted(text);
    case "amendment":
      if (!shown) return { type: "replied", reply: { kind: "unknown", text } };
      return { ...(await drafted(amend(shown.text, text))), amendment: text };
    case "files": {
      const type = task?.operation === "adopt" ? "FRAMEWORK_ADOPTION" : "PROJECT_ANALYSIS";
      return {
        ...(await drafted(
          contractFor((task && titleOf(task)) || "Write the documents that the report proposes", type, reply.paths),
        )),
        report: text,
      };
    }
    default:
      return { type: "replied", reply: { ...reply, text } };
  }
}
