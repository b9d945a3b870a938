import { draftFor } from "../../task/drafts.ts";
import type { Task, Thread } from "../../task/state.ts";
import { findings, openThreads, unanswered } from "../../task/threads.ts";
import { clipped } from "../../text/cutting.ts";
import type { Row, Section } from "../protocol.ts";
import { action } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";

/** The threads on the drafts, a line or two each. The diff has them whole. */
export function commentsSection({ task }: TaskFacts): Section | undefined {
  const threads = openThreads(task);
  if (!threads.length) return undefined;
  return {
    title: "Comments",
    badge: `${threads.length}`,
    open: true,
    rows: threads.map((thread) => threadRow(task, thread)),
  };
}

function threadRow(task: Task, thread: Thread): Row {
  const { id, path, anchor, comments } = thread;
  // The line that it was made on may have moved since.
  const line = anchor.line && anchor.hash === draftFor(task, path)?.proposal.after ? `:${anchor.line}` : "";
  const answer = comments.at(-1)?.by === "model" ? ` · ${comments.at(-1)?.text}` : "";
  const [icon, tone, status] = findings(task).includes(thread)
    ? (["lightbulb", "warning", "finding"] as const)
    : unanswered(task).includes(thread)
      ? (["comment", "active", thread.isSent ? "sent" : "not sent"] as const)
      : (["comment-discussion", "good", "answered"] as const);
  return {
    label: clipped(comments[0]?.text.replace(/\s+/g, " ") ?? "", 100),
    icon,
    tone,
    status,
    note: clipped(`${path}${line}${answer}`, 400),
    isBrief: true,
    open: { type: "showThread", thread: id },
    tools: [action("Resolve", { type: "closeThread", thread: id }, "check")],
  };
}
