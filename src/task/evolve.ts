import { fileChangeOf } from "../contract/revision.ts";
import type { EventOf, TaskEvent } from "./events.ts";
import { draftChanged, draftMade, waitingFor, withDrafts } from "./evolve-drafts.ts";
import { commandRan, commandStarted, landed, landedEarly, undone, withFile, withWrite } from "./evolve-files.ts";
import { afterJob, withJob, withNewStep, withStep } from "./evolve-jobs.ts";
import { commented, withAnswers, withTick } from "./evolve-review.ts";
import { jobKinds } from "./job-kinds.ts";
import { stepOf } from "./jobs.ts";
import { notices } from "./notice.ts";
import type { DatedTrial } from "./state.ts";
import { fileState, lastApproved, type Task } from "./state.ts";
import type { Feedback } from "./values.ts";

/** These leave the screen as it is, so they neither outdate a click nor clear the notice. */
const quiet = new Set<TaskEvent["type"]>([
  "sent",
  "surveyed",
  "spent",
  "spendingAllowed",
  "toolsFailed",
  "called",
  "tried",
  "noteAdded",
  "watched",
  "draftChanged",
  "markedRead",
]);

export function evolve(task: Task, event: TaskEvent, at: string): Task {
  const kind = event.type === "jobStarted" ? event.kind : task.jobs.find(({ id }) => id === event.job)?.kind;
  if (quiet.has(event.type) || (kind && jobKinds[kind].isQuiet)) return { ...task, ...change(task, event, at) };
  // What went wrong in one job stays on screen while the others finish.
  const isFromJob = event.job !== undefined && event.type !== "jobStarted";
  const notice = isFromJob ? task.notice?.filter(({ job }) => job !== undefined && job !== event.job) : undefined;
  return { ...task, epoch: task.epoch + 1, notice, ...change(task, event, at) };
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
    case "jobStarted":
      return withJob(task, event, at);
    case "jobEnded":
      return afterJob(task, event);
    case "stepStarted":
      return withNewStep(task, event, at);
    case "sent":
    case "answered": {
      const { type, job, ...told } = event;
      return { ...withStep(task, job, told), ...(event.type === "answered" && withAnswers(task, event)) };
    }
    case "toolsFailed":
      return {
        ...withStep(task, event.job, { toolsFailed: true }),
        notice: [...(task.notice ?? []), { text: event.why, job: event.job }],
      };
    case "surveyed":
      return {
        survey: task.survey ?? event.survey,
        ...(event.uncommitted !== undefined && withFile(task, event.uncommitted, { uncommitted: true })),
      };
    case "outsideDismissed":
      return { dismissedOutside: { ...task.dismissedOutside, ...event.marks }, epoch: task.epoch };
    case "called":
      return withStep(task, event.job, { calls: [...(stepOf(task, event.job)?.calls ?? []), event.call] });
    case "tried":
      return withStep(task, event.job, { tried: [...(stepOf(task, event.job)?.tried ?? []), event.tried] });
    case "spent":
      return withStep(task, event.job, { usage: event.usage });
    case "spendingAllowed":
      return { spentWhenAllowed: event.spent };
    case "replied":
      return {
        reply: event.reply,
        notice: event.reply.kind === "unknown" ? [{ text: notices.noContract }] : task.notice,
      };
    case "dismissed":
      return { reply: undefined };
    case "contractRevised":
      return {
        reply: undefined,
        report: event.report ?? task.report,
        revisions: [...task.revisions, { ...event.revision, amendment: event.amendment, at }],
        shown: task.revisions.length,
      };
    case "approved":
      return approved(task, event, at);
    case "amendmentRejected":
      return {
        shown: task.approvals.at(-1)?.revision,
        refusals: [...task.refusals, { revision: task.shown ?? 0, reason: event.reason }],
      };
    case "draftMade":
      return draftMade(task, event);
    case "draftChanged":
      return draftChanged(task, event);
    case "draftsClosed":
      return withDrafts(task, waitingFor(event.step), { status: event.status });
    case "commented":
      return commented(task, event);
    case "commentsSent":
      return {
        threads: task.threads.map((each) => (event.threads.includes(each.id) ? { ...each, isSent: true } : each)),
      };
    case "threadsClosed":
      return { threads: task.threads.filter(({ id }) => !event.threads.includes(id)) };
    case "markedRead":
      return withTick(task, event);
    case "noteAdded":
      return { notes: [...task.notes, { text: event.text, steps: task.steps.length }] };
    case "feedbackAdded": {
      const { feedback } = fileState(task, event.path);
      const earlier = event.feedback.isRequest ? withoutDiagnoses(feedback) : feedback;
      return withFile(task, event.path, { feedback: [...earlier, event.feedback] });
    }
    case "applying":
      return {
        batch: { paths: event.paths, keep: event.keep },
        read: new Map([...task.read].filter(([path]) => !event.paths.includes(path))),
        lastBatch: task.isBatchUnfinished ? task.lastBatch : [],
        isBatchUnfinished: false,
      };
    case "commandStarted":
      return commandStarted(task, event);
    case "commandRan":
      return commandRan(task, event);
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
        notice: event.left?.map((path) => ({ text: notices.notUndone(path) })),
      };
    case "undone":
      return undone(task, event, at);
    case "cameBack": {
      const { stashedWrite } = fileState(task, event.path);
      return stashedWrite
        ? { ...withWrite(task, event.path, stashedWrite, at), notice: [{ text: notices.cameBack(event.path) }] }
        : {};
    }
    case "batchEnded":
      return { batch: undefined, notice: event.unmade ? [{ text: notices.unmade(event.unmade) }] : task.notice };
    case "checkEdited":
      return { commands: new Map(task.commands).set(event.check, event.command) };
    case "checked":
      return {
        evidence: [...task.evidence, { ...event.evidence, at }],
        cutShort: task.cutShort.filter((check) => check !== event.evidence.check),
      };
    case "outputsMarked": {
      const last = task.evidence.findLast(({ check }) => check === event.check);
      return {
        evidence: task.evidence.map((each) => (each === last ? { ...each, markedOutputs: event.paths } : each)),
      };
    }
    case "rehearsed":
      return rehearsed(task, event, at);
    case "triedOnProject":
      return {
        trials: task.trials.map((each) => (each === task.trials.at(-1) ? { ...each, runs: event.runs } : each)),
      };
    case "experimented": {
      const proof = { ...event.proof, isOver: event.isOver };
      const withProof = (trial: DatedTrial) => ({ ...trial, proof, blind: proof.seesDrafts ? undefined : trial.blind });
      return { trials: task.trials.map((trial) => (trial.job === event.trial ? withProof(trial) : trial)) };
    }
    case "reviewed":
      return { review: event.review };
    case "accepted":
      return { reply: undefined, acceptance: { ...event, at }, commitAsks: undefined };
    case "included":
      return {
        included: [...task.included.filter((path) => path !== event.path), ...(event.included ? [event.path] : [])],
      };
    case "committing":
      return { commitMessage: event.message, commitAsks: undefined };
    case "commitAsked":
      return { commitAsks: event.asks };
    case "committed":
      return { commit: event };
    case "abandoned":
      return { abandoned: true, leftAs: event.leftAs };
  }
}

/** A diagnosis is about a file's instruction, and does not outlast it. */
function approved(task: Task, { revision }: EventOf<"approved">, at: string): Partial<Task> {
  const [before, after] = [lastApproved(task), task.revisions[revision]];
  const files = new Map(task.files);
  for (const [path, file] of task.files) {
    if (fileChangeOf(before, path)?.change !== fileChangeOf(after, path)?.change)
      files.set(path, { ...file, feedback: withoutDiagnoses(file.feedback) });
  }
  return { reply: undefined, files, approvals: [...task.approvals, { revision, at }] };
}

const withoutDiagnoses = (feedback: Feedback[]) => feedback.filter(({ change }) => change === undefined);

function rehearsed(task: Task, { job, trial, made, lines }: EventOf<"rehearsed">, at: string): Partial<Task> {
  return {
    trials: [...task.trials, { ...trial, job, at, steps: task.steps.length, changes: task.changes.length }],
    drafts: task.drafts.map((draft) =>
      draft.status === "waiting" && draft.proposal.command
        ? { ...draft, proposal: { ...draft.proposal, preview: made[draft.path], ...lines?.[draft.path] } }
        : draft,
    ),
  };
}
