import type { Author, EventOf, TaskEvent } from "./events.ts";
import {
  type FileState,
  fileState,
  hasDrafts,
  type Notice,
  openWrites,
  type Step,
  type Task,
  type Write,
} from "./state.ts";

/** These arrive by themselves, so they neither outdate a view nor clear its notice. */
const bookkeeping = new Set<TaskEvent["type"]>(["sent", "surveyed", "spent", "toolsFailed", "called", "watched"]);

export function evolve(task: Task, event: TaskEvent, at: string): Task {
  if (bookkeeping.has(event.type)) return { ...task, ...change(task, event, at) };
  return { ...task, epoch: task.epoch + 1, notice: undefined, ...change(task, event, at) };
}

function change(task: Task, event: TaskEvent, at: string): Partial<Task> {
  switch (event.type) {
    case "started":
      return {
        request: event.request,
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
      const { step: id, kind, route, session, message, hashes, survey } = event;
      const basis = hashes && { hashes, survey };
      return { reply: undefined, steps: [...task.steps, { id, kind, route, session, at, message, basis }] };
    }
    case "sent": {
      const { prompt, model, rules, withoutTools } = event;
      return withStep(task, event.step, { prompt, model, rules, withoutTools });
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
        ...withStep(task, event.step, { path: event.path, origin: event.origin }),
        ...withFile(task, event.path, { status: "todo", undone: undefined, lifted: undefined, watched: undefined }),
      };
    }
    case "proposed":
      return proposed(task, event);
    case "closed":
      return closed(task, event);
    case "noted":
      return withFile(task, event.path, { feedback: [...fileState(task, event.path).feedback, event.feedback] });
    case "applying":
      return {
        applying: { paths: event.paths ?? task.proposals.map(({ path }) => path), keep: event.keep },
        lot: task.isLotCut ? task.lot : [],
        isLotCut: false,
      };
    case "commandStarted":
      return { generating: event.step, applying: { paths: [], keep: event.keep } };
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
      return withFile(task, event.path, { status: "kept", kept: event.hash, feedback: [] });
    case "skipped":
      return withFile(task, event.path, { status: "skipped", watched: undefined });
    case "reopened":
      return withFile(task, event.path, { status: "todo" });
    case "undoing":
      return { undoing: event.undo };
    case "undone":
      return undone(task, event, at);
    case "cameBack": {
      const { lifted } = fileState(task, event.path);
      return lifted
        ? { ...withWrite(task, event.path, lifted, at), notice: [{ kind: "cameBack", path: event.path }] }
        : {};
    }
    case "notWritten":
      return {
        applying: undefined,
        undoing: undefined,
        notice: task.notice,
        isLotCut: hasDrafts(task) && Boolean(task.applying?.paths.length),
      };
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
    case "included":
      return {
        included: [...task.included.filter((path) => path !== event.path), ...(event.included ? [event.path] : [])],
      };
    case "committing":
      return { commitMessage: event.message };
    case "committed":
      return { commit: event };
    case "abandoned":
      return { abandoned: true };
  }
}

function stepEnded(task: Task, { step, end, fault, text, needless }: EventOf<"stepEnded">): Partial<Task> {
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
    ...withStep(task, step, { end, fault, text, needless }),
    authorization: unused ? undefined : task.authorization,
    notice: why && unused ? [...why, { kind: "untouched", path: unused.path }] : why,
  };
}

/** Saving a hand edit leaves the screen as it is, so a click that the save interrupted still counts. */
function proposed(task: Task, { proposal, step }: EventOf<"proposed">): Partial<Task> {
  const { authorization, proposals, epoch, notice } = task;
  if (authorization && step === undefined) {
    const { others = [], ...own } = authorization;
    return {
      ...withStep(task, own.step, { proposal, offered: proposal.after }),
      authorization: undefined,
      proposals: [...proposals, { ...own, proposal }, ...others.map((other) => ({ ...own, ...other }))],
    };
  }
  const id = step ?? proposals[0]?.step;
  const edited = proposals.find((each) => each.step === id);
  return {
    ...withStep(task, id, { proposal }),
    proposals: proposals.map((each) => (each === edited ? { ...each, proposal } : each)),
    epoch,
    notice,
  };
}

function closed(task: Task, { why, step }: EventOf<"closed">): Partial<Task> {
  return {
    authorization: step === undefined ? undefined : task.authorization,
    proposals: task.proposals.filter((each) => (step === undefined ? each.isDraft : each.step !== step)),
    ...(why === "rejected" && withStep(task, step ?? task.proposals[0]?.step, { fate: "rejected" })),
  };
}

const isOurs = (by: Author) => by !== "manual route" && by !== "outside";

function landed(task: Task, { after, by, path: named }: EventOf<"landed">, at: string): Partial<Task> {
  const open = openWrites(task).find(({ path }) => path === (named ?? path));
  if (!open) return {};
  const { path, origin, step } = open;
  const { applying, authorization } = task;
  const left = applying?.paths.filter((each) => each !== path) ?? [];
  const kind = by === "manual route" ? "writtenByCline" : applying ? "changedInWrite" : "changedInStep";
  return {
    authorization: open === authorization ? undefined : authorization,
    // Half of a move must not be made once the other half is someone else's.
    proposals: task.proposals.filter((each) => (isOurs(by) ? each.path !== path : each.step !== step)),
    applying: left.length ? { ...applying, paths: left } : undefined,
    lot: applying?.keep && isOurs(by) ? [...task.lot, path] : [],
    ...(isOurs(by)
      ? { ...withStep(task, step, { fate: "applied" }), notice: task.notice }
      : { notice: [{ kind, path }] }),
    ...withWrite(task, path, { ...origin, after, by }, at),
  };
}

/** The disk then says what the command wrote. */
function commandEnded(task: Task, { run }: EventOf<"commandEnded">): Partial<Task> {
  const paths = task.proposals.filter(({ step }) => step === task.generating).map(({ path }) => path);
  return {
    ...withStep(task, task.generating, { run }),
    generating: undefined,
    applying: { paths, keep: task.applying?.keep && run?.exitCode === 0 },
    notice: run?.exitCode === 0 ? undefined : [{ kind: run ? "commandFailed" : "stopped" }],
  };
}

function landedEarly(task: Task, { path, after }: EventOf<"landedEarly">, at: string): Partial<Task> {
  const { watched } = fileState(task, path);
  if (!watched) return {};
  return {
    notice: [{ kind: "changedEarly", path }],
    ...withWrite(task, path, { ...watched, after, by: "outside" }, at),
  };
}

function withWrite(task: Task, path: string, write: Write, at: string): Partial<Task> {
  const { before, after, by } = write;
  return {
    changes: [...task.changes, { path, before, after, by, at }],
    ...withFile(task, path, {
      status: isOurs(by) ? "written" : "changed",
      writes: [...fileState(task, path).writes, write],
      undone: undefined,
      lifted: undefined,
      watched: undefined,
    }),
  };
}

function undone(task: Task, { undo, byHand }: EventOf<"undone">, at: string): Partial<Task> {
  const all = fileState(task, undo.path).writes;
  const [writes, lifted] = [all.slice(0, -undo.writes), byHand ? all.at(-1) : undefined];
  return {
    ...overturned(task, at),
    undoing: undefined,
    lot: [],
    notice: byHand ? [{ kind: "takenBack", path: undo.path }] : undefined,
    changes: [...task.changes, { path: undo.path, before: undo.from, after: undo.to, by: "undo", at }],
    ...withFile(task, undo.path, { status: "todo", writes, kept: undefined, undone: undo, lifted }),
  };
}

/** What was accepted is no longer there, so the task is open again. */
function overturned({ acceptance, commit, overturned }: Task, at: string): Partial<Task> | undefined {
  if (!acceptance) return undefined;
  const entry = { at, acceptedAt: acceptance.at, outcome: acceptance.outcome, commit: commit?.sha };
  return { acceptance: undefined, commit: undefined, overturned: [...overturned, entry] };
}

function checkEnded(task: Task, { evidence }: EventOf<"checkEnded">, at: string): Partial<Task> {
  if (!evidence) return { runningCheck: undefined, notice: [{ kind: "checkStopped" }] };
  return {
    runningCheck: undefined,
    evidence: [...task.evidence, { ...evidence, at }],
    cutShort: task.cutShort.filter((check) => check !== evidence.check),
  };
}

const withStep = (task: Task, id: string | undefined, fields: Partial<Step>) => ({
  steps: task.steps.map((step) => (step.id === id ? { ...step, ...fields } : step)),
});

const withFile = (task: Task, path: string, fields: Partial<FileState>) => ({
  files: new Map(task.files).set(path, { ...fileState(task, path), ...fields }),
});
