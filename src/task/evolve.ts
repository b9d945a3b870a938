import type { EventOf, TaskEvent } from "./events.ts";
import {
  closed,
  commandEnded,
  landed,
  landedEarly,
  proposed,
  undone,
  withFile,
  withStep,
  withWrite,
} from "./evolve-files.ts";
import { fileState, type Notice, type Task } from "./state.ts";

/** These arrive by themselves, so they neither outdate a view nor clear its notice. */
const bookkeeping = new Set<TaskEvent["type"]>([
  "sent",
  "surveyed",
  "spent",
  "toolsFailed",
  "called",
  "tried",
  "told",
  "watched",
]);

export function evolve(task: Task, event: TaskEvent, at: string): Task {
  if (bookkeeping.has(event.type)) return { ...task, ...change(task, event, at) };
  return { ...task, epoch: task.epoch + 1, notice: undefined, isCommitting: false, ...change(task, event, at) };
}

function change(task: Task, event: TaskEvent, at: string): Partial<Task> {
  switch (event.type) {
    case "started":
      return {
        request: event.request,
        title: event.title,
        operation: event.operation,
        source: event.source,
        backlog: event.backlog,
        earlier: event.earlier,
      };
    case "attached":
      return {
        attachments: [
          ...task.attachments,
          ...event.attachments.map((each) => ({ ...each, about: event.path, turn: task.steps.length })),
        ],
      };
    case "enveloped":
      return { source: event.source, envelope: event.text, epoch: task.epoch };
    case "stepStarted": {
      const { step: id, kind, route, session, message, contractOnly, hashes, survey } = event;
      const basis = hashes && { hashes, survey };
      return {
        reply: undefined,
        steps: [...task.steps, { id, kind, route, session, at, revision: task.shown, message, contractOnly, basis }],
      };
    }
    case "sent": {
      const { prompt, model, rules, cut, withoutTools } = event;
      return withStep(task, event.step, { prompt, model, rules, cut, withoutTools });
    }
    case "toolsFailed":
      return {
        ...withStep(task, event.step, { toolsFailed: true }),
        notice: [...(task.notice ?? []), { text: event.why }],
      };
    case "surveyed":
      return {
        survey: task.survey ?? event.survey,
        ...(event.uncommitted !== undefined && withFile(task, event.uncommitted, { uncommitted: true })),
      };
    case "outsideDismissed":
      return { dismissedOutside: { ...task.dismissedOutside, ...event.marks }, epoch: task.epoch };
    case "called": {
      const earlier = task.steps.find(({ id }) => id === event.step)?.calls ?? [];
      return withStep(task, event.step, { calls: [...earlier, event.call] });
    }
    case "tried": {
      const earlier = task.steps.find(({ id }) => id === event.step)?.tried ?? [];
      return withStep(task, event.step, { tried: [...earlier, event.tried] });
    }
    case "stepEnded":
      return stepEnded(task, event);
    case "spent":
      return withStep(task, event.step, { usage: event.usage });
    case "replied":
      return {
        reply: event.reply,
        notice: event.reply.kind === "unknown" ? [{ kind: "noContract" }] : task.notice,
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
      return {
        shown: task.approvals.at(-1)?.revision,
        refusals: [...task.refusals, { revision: task.shown ?? 0, reason: event.reason }],
      };
    case "authorized": {
      const { type, ...authorization } = event;
      return {
        authorization,
        pace: event.pace,
        ...withStep(task, event.step, { path: event.path, origin: event.origin }),
        ...withFile(task, event.path, {
          status: "todo",
          undone: undefined,
          stashedWrite: undefined,
          watched: undefined,
        }),
      };
    }
    case "proposed":
      return proposed(task, event);
    case "closed":
      return closed(task, event);
    case "told":
      return { notes: [...task.notes, { text: event.text, steps: task.steps.length }] };
    case "noted":
      return withFile(task, event.path, { feedback: [...fileState(task, event.path).feedback, event.feedback] });
    case "applying":
      return {
        batch: { paths: event.paths ?? task.drafts.map(({ path }) => path), keep: event.keep },
        lastBatch: task.isBatchUnfinished ? task.lastBatch : [],
        isBatchUnfinished: false,
      };
    case "commandStarted":
      return { generating: event.step, batch: { paths: [], keep: event.keep } };
    case "commandEnded":
      return commandEnded(task, event);
    case "landed":
      return landed(task, event, at);
    case "watched": {
      const files = new Map(task.files);
      for (const [path, watched] of Object.entries(event.origins))
        files.set(path, { ...fileState(task, path), watched });
      return { files };
    }
    case "landedEarly":
      return landedEarly(task, event, at);
    case "kept":
      return withFile(task, event.path, {
        status: "kept",
        kept: event.hash,
        keptAt: { changes: task.changes.length, revision: task.shown ?? 0 },
        feedback: [],
      });
    case "skipped":
      return withFile(task, event.path, { status: "skipped", watched: undefined });
    case "reopened":
      return { ...withFile(task, event.path, { status: "todo" }), notice: task.notice };
    case "undoing":
      return {
        batch: { paths: event.undos.map(({ path }) => path), undos: event.undos },
        notice: event.left?.map((path) => ({ kind: "notUndone", path })),
      };
    case "undone":
      return undone(task, event, at);
    case "cameBack": {
      const { stashedWrite } = fileState(task, event.path);
      return stashedWrite
        ? { ...withWrite(task, event.path, stashedWrite, at), notice: [{ kind: "cameBack", path: event.path }] }
        : {};
    }
    case "batchEnded":
      return { batch: undefined, notice: event.unmade ? [{ kind: "unmade", path: event.unmade }] : task.notice };
    case "checkEdited":
      return { commands: new Map(task.commands).set(event.check, event.command) };
    case "checkStarted":
      return { runningCheck: event.check, cutShort: [...task.cutShort, event.check] };
    case "checkEnded":
      return checkEnded(task, event, at);
    case "outputsMarked": {
      const last = task.evidence.findLast(({ check }) => check === event.check);
      return {
        evidence: task.evidence.map((each) => (each === last ? { ...each, markedOutputs: event.paths } : each)),
      };
    }
    case "trialStarted":
      return { isInTrial: true };
    case "trialEnded":
      return trialEnded(task, event, at);
    case "reviewed":
      return { review: event.review };
    case "accepted":
      return { reply: undefined, acceptance: { ...event, at }, commitAsks: undefined };
    case "included":
      return {
        included: [...task.included.filter((path) => path !== event.path), ...(event.included ? [event.path] : [])],
      };
    case "committing":
      return { commitMessage: event.message, isCommitting: true, commitAsks: undefined };
    case "commitEnded":
      return { commitAsks: event.asks };
    case "committed":
      return { commit: event };
    case "abandoned":
      return { abandoned: true, leftAs: event.leftAs };
  }
}

function stepEnded(
  task: Task,
  { step, end, fault, text, needless, blamed, takenBack }: EventOf<"stepEnded">,
): Partial<Task> {
  const unused = task.authorization?.step === step ? task.authorization : undefined;
  const reasons: Record<typeof end, Notice[] | undefined> = {
    answered: unused && [{ kind: "noProposal" }],
    failed: fault && [{ text: fault.message }],
    stopped: [{ kind: "stopped" }],
    interrupted: [{ kind: "interrupted" }],
    revoked: undefined,
    settled: task.notice,
  };
  const why = reasons[end];
  return {
    ...withStep(task, step, { end, fault, text, needless, blamed, takenBack }),
    authorization: unused ? undefined : task.authorization,
    notice: why && unused ? [...why, { kind: "untouched", path: unused.path }] : why,
  };
}

function checkEnded(task: Task, { evidence }: EventOf<"checkEnded">, at: string): Partial<Task> {
  if (!evidence) return { runningCheck: undefined, notice: [{ kind: "checkStopped" }] };
  return {
    runningCheck: undefined,
    evidence: [...task.evidence, { ...evidence, at }],
    cutShort: task.cutShort.filter((check) => check !== evidence.check),
  };
}

function trialEnded(task: Task, { trial, made = {}, runs, why }: EventOf<"trialEnded">, at: string): Partial<Task> {
  const last = task.trials.at(-1);
  if (runs && last) return { isInTrial: false, trials: task.trials.with(-1, { ...last, runs }) };
  if (!trial) return { isInTrial: false, notice: [why ? { text: why } : { kind: "trialStopped" }] };
  return {
    isInTrial: false,
    trials: [...task.trials, { ...trial, at, steps: task.steps.length, changes: task.changes.length }],
    drafts: task.drafts.map((draft) =>
      draft.proposal.command ? { ...draft, proposal: { ...draft.proposal, preview: made[draft.path] } } : draft,
    ),
  };
}
