import { randomUUID } from "node:crypto";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { anchorAt } from "../../project/threads.ts";
import { onlyDraft, requestOn } from "../../task/asking.ts";
import { startAlone } from "../../task/decide.ts";
import { startWrite } from "../../task/decide-files.ts";
import { draftFor } from "../../task/drafts.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { IntentOf } from "../../task/intents.ts";
import { refuse } from "../../task/refusal.ts";
import type { Task } from "../../task/state.ts";
import { findings, openThreads, sentThreads, unanswered } from "../../task/threads.ts";
import type { GoalName } from "../../task/values.ts";
import type { Started } from "../jobs/run-job.ts";
import { runStep } from "../jobs/step.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { readGrant } from "./origins.ts";

// Comments on the drafts, and the sessions that answer them.

export async function comment(
  open: ReadOnlyTask,
  { path, line, text, thread }: IntentOf<"comment">,
): Promise<TaskEvent[]> {
  if (!text.trim()) refuse("Type your comment first.");
  if (thread && !openThreads(open.task).some((each) => each.id === thread && each.path === path))
    refuse("That thread is closed. Copy your text into a new comment.");
  const draft = draftFor(open.task, path) ?? refuse(`${path} has no draft.`);
  const anchor = (await anchorAt(open, draft, line)) ?? refuse(`The draft of ${path} has no line ${line}.`);
  return [{ type: "commented", thread: thread ?? randomUUID(), path, anchor, by: "developer", text: text.trim() }];
}

export function sendComments(task: Task, withFindings = false): TaskEvent[] {
  const addressed = withFindings ? findings(task) : [];
  const text = "Address this.";
  return [
    ...addressed.map(
      ({ id, path, anchor }): TaskEvent => ({ type: "commented", thread: id, path, anchor, by: "developer", text }),
    ),
    { type: "commentsSent", threads: [...unanswered(task), ...addressed].map(({ id }) => id) },
  ];
}

/** Takes the developer's request to the drafts, together with their comments. `attach` stores what came with it. */
export async function askForChange(
  open: OpenTask,
  ports: Ports,
  { message, goal }: { message: string; goal?: GoalName },
  attach: (path?: string) => Promise<TaskEvent[]>,
): Promise<Started | undefined> {
  const { task } = open;
  const only = onlyDraft(task);
  const events = [...(await attach(only?.path)), ...sendComments(task)];
  if (only)
    return void (await open.record([
      ...events,
      { type: "dismissed" },
      ...requestOn(only, "developer", message, randomUUID()),
    ]));
  const start = { id: randomUUID(), route: "session", goal } as const;
  return runStep(open, ports, [...events, ...startAlone(task, start, { kind: "DIAGNOSE", message, isRequest: true })]);
}

/** One fresh session for a file's comments. It starts from the draft, which stays until the session has a better one. */
export async function answerComments(open: OpenTask, ports: Ports, path: string, goal: GoalName): Promise<Started> {
  const { task, disk, contents } = open;
  const { origin, others } = await readGrant(open, ports.editor, path);
  const draft = draftFor(task, path);
  if (!draft?.proposal.after || draft.origin.before !== origin.before)
    refuse(`${path} has changed since it was drafted. Update its draft first.`);
  const { after } = draft.proposal;
  const threads = sentThreads(task, path).map(({ id, comments }) => ({ id, heard: comments.length }));
  const grant = { path, origin: { ...origin, draft: after }, others, makes: "comments", threads } as const;
  const events = startWrite(task, disk, grant, { id: randomUUID(), route: "session", goal });
  return runStep(open, ports, events, await contents.text(after, origin.encoding));
}
