import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { criteriaOf, type Outline, outlineFrom, outlineOf, type Revision } from "../../contract/revision.ts";
import { limits } from "../../limits.ts";
import { asksForMore } from "../../model/listeners/listener.ts";
import { contractIn, looseContract } from "../../model/replies/contract.ts";
import type { Answer } from "../../model/request.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { resolveRevision, submitted } from "../../project/resolving.ts";
import { anchorAt } from "../../project/threads.ts";
import { closeDraft, revise } from "../../task/decide.ts";
import { draftFor, hasDrafts, plainProposal, startOf, waitingDrafts } from "../../task/drafts.ts";
import type { EventOf, TaskEvent } from "../../task/events.ts";
import { evolve } from "../../task/evolve.ts";
import { jobEnded, openSteps } from "../../task/jobs.ts";
import { refuse, requireSize } from "../../task/refusal.ts";
import { type Step, shownRevision, type Task, titleOf, underReview } from "../../task/state.ts";
import { findings, isEditable } from "../../task/threads.ts";
import { amend } from "../../tcaf/amendment.ts";
import { isStep, withoutMarkers } from "../../tcaf/envelope.ts";
import { readOutline } from "../../tcaf/outline.ts";
import { parseReply } from "../../tcaf/reply.ts";
import { parseReview } from "../../tcaf/review.ts";
import { clipped } from "../../text/cutting.ts";
import { remarksIn } from "../../text/places.ts";
import type { Target } from "../../workspace/target.ts";
import { wished } from "./wishes.ts";

/** What a step's answer or last words lead to. At most they put a draft before the developer; they grant nothing. */
export async function interpret(open: ReadOnlyTask, step: Step, text: string, answer?: Answer): Promise<TaskEvent[]> {
  requireSize(text, limits.replyBytes, "A reply");
  const { target } = open;
  const job = step.id;
  const ended = (told: Omit<EventOf<"answered">, "type" | "job"> = {}): TaskEvent[] => [
    { type: "answered", job, answers: answersIn(step, text, answer), ...told },
    jobEnded(job, "done"),
  ];
  const task = evolve(open.task, jobEnded(job, "done"), "");
  const changes = answer && "changes" in answer ? answer.changes : undefined;
  const wishes = changes ? await wished(target, task, step, changes) : [];
  if (answer && "proposal" in answer)
    return [{ type: "draftMade", job, proposal: answer.proposal }, ...ended(), ...wishes];
  if (step.basis) {
    const said = [text, changes?.reason].filter(Boolean).join("\n\n");
    const review = { ...parseReview(said, criteriaOf(shownRevision(task))), text: said, ...step.basis };
    if (!hasDrafts(task)) return [...ended({ text: said }), { type: "reviewed", review }, ...wishes];
    const found = await findingsOn(open, said);
    return [
      ...ended({ text: said }),
      { type: "reviewed", review: { ...review, isOfDrafts: true } },
      ...found,
      ...wishes,
    ];
  }
  if (step.isRequest && changes) {
    const reply = { kind: "answer", text: changes.reason || text } as const;
    return [...ended({ text: reply.text }), ...(wishes.length ? wishes : [{ type: "replied", reply } as const])];
  }
  // A move is still to be made if its text needs no change, and an earlier draft is still wanted.
  const takenBack = answer && "takenBack" in answer ? answer.takenBack : undefined;
  if (changes && step.threads && !takenBack) {
    // A session that only asks for another file has not acted on its comments, so they wait for the amendment.
    const isPutOff = wishes.some(({ type }) => type === "contractRevised") && !ownAnswers(answer)?.length;
    return [...ended({ text: changes.reason, ...(isPutOff && { answers: undefined }) }), ...wishes];
  }
  if (changes?.files.length === 0 && (step.origin?.from || step.origin?.draft) && !takenBack)
    return [{ type: "draftMade", job, proposal: plainProposal(startOf(step.origin)) }, ...ended()];
  if (changes) {
    const blamed =
      step.kind === "DIAGNOSE" ? wishes.flatMap((wish) => (wish.type === "feedbackAdded" ? wish.path : [])) : undefined;
    const own = takenBack ? closeDraft(task, step.path ?? "") : [];
    return [...ended({ text: changes.reason, needless: !changes.files.length, blamed, takenBack }), ...own, ...wishes];
  }
  if (step.kind === "DIAGNOSE" && !step.isRequest) return ended({ text });
  // A contract that went back to the model gives way to whatever the model then wrote in one of the forms.
  if (answer && "revision" in answer && parseReply(text, task.operation).kind === "unknown")
    return [...ended(), ...revise(task, { type: "contractRevised", ...answer })];
  if (step.kind === "WRITE" && !asksForMore(text)) return ended({ text });
  // TCAF's other operations, such as adopt, have written forms of their own.
  const mayAnswer = !step.contractOnly && task.operation === "task";
  const said = answer && "said" in answer && answer.said;
  if (said) return [...ended({ text: said }), { type: "replied", reply: { kind: "answer", text: said } }];
  return [...ended({ text }), ...(await received(target, task, text, mayAnswer))];
}

const ownAnswers = (answer?: Answer) => (answer && "answers" in answer ? answer.answers : undefined);

/** Every thread gets an answer. Where the model gave none of its own, that is what it said of the whole write. */
function answersIn({ threads }: Step, text: string, answer?: Answer): string[] | undefined {
  const given = ownAnswers(answer);
  const said =
    answer && "proposal" in answer
      ? answer.proposal.summary || "I have changed the draft."
      : (answer && "changes" in answer && answer.changes?.reason) || text.trim() || "I have left the draft as it is.";
  return threads?.map((_, at) => clipped(given?.[at]?.trim() || said, 4000));
}

/** A review's remarks on lines become threads. They replace those of an earlier review that nobody has replied to. */
async function findingsOn(open: ReadOnlyTask, review: string): Promise<TaskEvent[]> {
  const drafts = waitingDrafts(open.task).filter(isEditable);
  const events: TaskEvent[] = [{ type: "threadsClosed", threads: findings(open.task).map(({ id }) => id) }];
  const paths = drafts.map(({ path }) => path);
  for (const { path, line, text } of remarksIn(review, paths).slice(0, 50)) {
    const draft = draftFor(open.task, path);
    const anchor = draft && ((await anchorAt(open, draft, line)) ?? (await anchorAt(open, draft)));
    if (anchor) events.push({ type: "commented", thread: randomUUID(), path, anchor, by: "review", text });
  }
  return events;
}

/** The manual route's way back: Cline's reply, as the developer copied it. */
export async function pastedReply(open: ReadOnlyTask, text: string): Promise<TaskEvent[]> {
  const { task, target } = open;
  if (!text.trim()) refuse("Paste Cline's reply first.");
  if (isStep(text)) refuse("This is the step that was copied for Cline. Copy Cline's reply, and paste that.");
  const [step] = openSteps(task);
  // The write ends its step before Cline reports on it, and that report can look like a new list of files.
  const written = !step && task.steps.at(-1)?.end === "settled" && underReview(task);
  if (written && !asksForMore(text))
    refuse(`That reply asks for nothing more. Review ${written}, then keep or undo it.`);
  return step ? interpret(open, step, text) : received(target, task, text);
}

async function received(target: Target, task: Task, text: string, mayAnswer = false): Promise<TaskEvent[]> {
  const event = await readReply(target, text, "model", task);
  if (event.type === "contractRevised") return revise(task, event);
  const isAnswer = event.reply.kind === "unknown" && text.trim() && mayAnswer;
  // A small model may end its answer with the marker that it was sent.
  return [isAnswer ? { type: "replied", reply: { kind: "answer", text: withoutMarkers(text).trimEnd() } } : event];
}

export async function readReply(
  target: Target,
  text: string,
  by: Revision["by"],
  task?: Task,
): Promise<EventOf<"contractRevised" | "replied">> {
  const fields = text.search(/^\W{0,6}(?:Task ID|Goal|Modify)\b/m);
  if (fields >= 0) requireSize(text.slice(fields), limits.contractBytes, "A contract");
  const shown = task && shownRevision(task);
  const drafted = async (outline: Outline) =>
    ({ type: "contractRevised", revision: (await resolveRevision(target, outline, by, shown)).revision }) as const;
  const reply = parseReply(text, task?.operation ?? "task");
  const value = reply.kind === "unknown" && looseContract.safeParse(contractIn(text)).data;
  if (value) return { type: "contractRevised", revision: { ...(await submitted(target, value, shown)).revision, by } };
  switch (reply.kind) {
    case "contract":
      return drafted(readOutline(text));
    case "amendment":
      if (!shown) return { type: "replied", reply: { kind: "unknown", text } };
      return { ...(await drafted(amend(outlineFrom(shown), text))), amendment: text };
    case "files": {
      const paths = (reply.paths ?? []).map((path) => withoutProjectName(target, path));
      const { revision } = await drafted(documentsOutline(paths, task));
      const unresolved = reply.paths ? revision.unresolved : [unreadList];
      return { type: "contractRevised", revision: { ...revision, unresolved }, report: text };
    }
    default:
      return { type: "replied", reply: { ...reply, text } };
  }
}

const unreadList = {
  text: "The report's list of files",
  reason: "It could not be read. Pick the files that the report names, or ask the model to list them again.",
  candidates: [],
};

/** A tree of files often has the project's own folder at its top. */
function withoutProjectName({ root }: Target, path: string): string {
  const name = basename(root);
  return path.startsWith(`${name}/`) && !existsSync(join(root, name)) ? `./${path.slice(name.length + 1)}` : path;
}

/** A contract for the files that a bootstrap or adopt reply names. */
function documentsOutline(paths: string[], task?: Task): Outline {
  const type = task?.operation === "adopt" ? "FRAMEWORK_ADOPTION" : "PROJECT_ANALYSIS";
  const outline = outlineOf({
    goal: (task && titleOf(task)) || "Write the documents that the report proposes",
    files: paths.map((path) => ({ path, action: "edit", change: "" })),
    allowed: "write these documents as the reviewed reply describes them",
    forbidden: "changes to application code; dropping what an existing document says",
    checks: [{ manual: "Each document is true of the project" }],
  });
  const fields = {
    "Task ID": type.replaceAll("_", "-"),
    Type: type,
    Inspect: "the project's code and documents",
    "Check mode": "MANUAL",
    Stop: "when the last document is written",
  };
  return { ...outline, checkMode: "MANUAL", fields: Object.entries(fields).map(([name, value]) => ({ name, value })) };
}
