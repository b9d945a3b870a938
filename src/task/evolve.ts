import type { EventOf, TaskEvent } from "./events.ts";
import { type FileState, fileState, type Step, type Task } from "./state.ts";

/** These arrive by themselves, so they neither outdate a view nor clear its notice. */
const bookkeeping = new Set<TaskEvent["type"]>(["sent", "surveyed", "spent", "toolsFailed"]);

export function evolve(task: Task, event: TaskEvent, at: string): Task {
  if (bookkeeping.has(event.type)) return { ...task, ...change(task, event, at) };
  return { ...task, epoch: task.epoch + 1, notice: undefined, ...change(task, event, at) };
}

function change(task: Task, event: TaskEvent, at: string): Partial<Task> {
  switch (event.type) {
    case "started":
      return { request: event.request, operation: event.operation, source: event.source, backlog: event.backlog };
    case "enveloped":
      return { source: event.source, envelope: event.text, epoch: task.epoch };
    case "stepStarted": {
      const { step: id, kind, route, session, message, hashes } = event;
      return { reply: undefined, steps: [...task.steps, { id, kind, route, session, message, hashes }] };
    }
    case "sent": {
      const { prompt, model, rules, withoutTools } = event;
      return withStep(task, event.step, { prompt, model, rules, withoutTools });
    }
    case "toolsFailed":
      return {
        ...withStep(task, event.step, { toolsFailed: true }),
        notice: [task.notice, event.why].filter(Boolean).join(" "),
      };
    case "surveyed":
      return {
        surveys: { first: task.surveys?.first ?? event.survey, last: event.survey, step: event.step },
        ...(event.uncommitted !== undefined && withFile(task, event.uncommitted, { uncommitted: true })),
      };
    case "stepEnded":
      return stepEnded(task, event);
    case "spent":
      return withStep(task, event.step, { usage: event.usage });
    case "replied":
      return {
        reply: event.reply,
        notice: event.reply.kind === "unknown" ? noContract : task.notice,
      };
    case "dismissed":
      return { reply: undefined };
    case "drafted":
      return {
        reply: undefined,
        report: event.report ?? task.report,
        revisions: [...task.revisions, { ...event.revision, amendment: event.amendment, at }],
        shown: task.revisions.length,
      };
    case "approved":
      return { reply: undefined, approvals: [...task.approvals, { revision: event.revision, at }] };
    case "amendmentRejected":
      return { shown: task.approvals.at(-1)?.revision };
    case "authorized":
      return {
        authorization: { step: event.step, path: event.path, origin: event.origin },
        ...withStep(task, event.step, { path: event.path }),
        ...withFile(task, event.path, { status: "todo", undone: undefined }),
      };
    case "proposed":
      return { authorization: task.authorization && { ...task.authorization, proposal: event.proposal } };
    case "closed":
      return { authorization: undefined };
    case "noted":
      return withFile(task, event.path, { feedback: [...fileState(task, event.path).feedback, event.feedback] });
    case "applying":
      return { writing: "proposal" };
    case "landed":
      return landed(task, event, at);
    case "kept":
      return withFile(task, event.path, { status: "kept", kept: event.hash, feedback: [] });
    case "skipped":
      return withFile(task, event.path, { status: "skipped" });
    case "reopened":
      return withFile(task, event.path, { status: "todo" });
    case "undoing":
      return { writing: event.undo };
    case "undone":
      return undone(task, event, at);
    case "notWritten":
      return { writing: undefined };
    case "checkEdited":
      return { commands: new Map(task.commands).set(event.check, event.command) };
    case "checkStarted":
      return { runningCheck: event.check, cutShort: [...task.cutShort, event.check] };
    case "checkEnded":
      return checkEnded(task, event, at);
    case "reviewed":
      return { review: event.review };
    case "accepted":
      return { reply: undefined, acceptance: { ...event, at } };
    case "committed":
      return { commit: event.sha, changedSinceAcceptance: event.changed };
    case "abandoned":
      return { abandoned: true };
  }
}

const noContract = "The reply is no Task Contract, so it grants nothing. Ask again, or edit it into one.";

function stepEnded(task: Task, { step, end, fault, text, needless }: EventOf<"stepEnded">): Partial<Task> {
  const unused = task.authorization?.step === step && !task.authorization.proposal ? task.authorization : undefined;
  const why = {
    answered: unused && "No change was made.",
    failed: fault?.message,
    stopped: "Stopped.",
    interrupted: "The session ended when the editor closed.",
    revoked: undefined,
    settled: task.notice,
  }[end];
  return {
    ...withStep(task, step, { end, fault, text, needless }),
    authorization: unused ? undefined : task.authorization,
    notice: why && unused ? `${why} ${unused.path} is as it was.` : why,
  };
}

function landed(task: Task, { after, by }: EventOf<"landed">, at: string): Partial<Task> {
  if (!task.authorization) return {};
  const { path, origin } = task.authorization;
  const notice = {
    proposal: undefined,
    "edited proposal": undefined,
    "manual route": `${path} has changed. If Cline still shows "Pending", the write is done: do not approve it again there. Review it here.`,
    outside: task.writing
      ? `${path} was changed from outside just as the proposal was applied. Review what it holds now.`
      : `${path} was changed from outside while its step was pending. The step is over and wrote nothing.`,
  }[by];
  return {
    authorization: undefined,
    writing: undefined,
    notice,
    changes: [...task.changes, { path, before: origin.before, after, by, at }],
    ...withFile(task, path, {
      status: notice ? "changed" : "written",
      writes: [...fileState(task, path).writes, { ...origin, after, by }],
    }),
  };
}

function undone(task: Task, { undo, byHand }: EventOf<"undone">, at: string): Partial<Task> {
  const writes = fileState(task, undo.path).writes.slice(0, -undo.writes);
  return {
    writing: undefined,
    notice: byHand ? `${undo.path} is back as it was before its step, so there is nothing to review.` : undefined,
    changes: [...task.changes, { path: undo.path, before: undo.from, after: undo.to, by: "undo", at }],
    ...withFile(task, undo.path, { status: "todo", writes, kept: undefined, undone: undo }),
  };
}

function checkEnded(task: Task, { evidence }: EventOf<"checkEnded">, at: string): Partial<Task> {
  if (!evidence) return { runningCheck: undefined, notice: "The check was cut short, so it has no result." };
  return {
    runningCheck: undefined,
    evidence: [...task.evidence, { ...evidence, at }],
    cutShort: task.cutShort.filter((check) => check !== evidence.check),
  };
}

const withStep = (task: Task, id: string, fields: Partial<Step>) => ({
  steps: task.steps.map((step) => (step.id === id ? { ...step, ...fields } : step)),
});

const withFile = (task: Task, path: string, fields: Partial<FileState>) => ({
  files: new Map(task.files).set(path, { ...fileState(task, path), ...fields }),
});
