import type { Author, EventOf, Proposal } from "./events.ts";
import { type FileState, fileState, type Step, type Task, type Write } from "./state.ts";

// How a file goes from a draft to a write, and back.

/** Saving a hand edit leaves the screen as it is, so a click that the save interrupted still counts. */
export function proposed(task: Task, event: EventOf<"proposed">): Partial<Task> {
  const { authorization, drafts, epoch, notice } = task;
  if (authorization && event.step === undefined) {
    const { others = [], pace, ...own } = authorization;
    const earlier = own.origin.draft
      ? task.steps.findLast((step) => step.path === own.path && step.proposal)
      : undefined;
    const proposal = earlier?.proposal ? following(earlier.proposal, event.proposal) : event.proposal;
    const made = [{ ...own, proposal }, ...others.map((other) => ({ ...own, ...other }))];
    // A repair takes the place of the draft that it repairs.
    const repaired = drafts.find(({ path }) => path === own.path);
    const rest = drafts.filter(({ step }) => step !== repaired?.step);
    return {
      ...withStep(task, own.step, { proposal, offered: proposal.after }),
      authorization: undefined,
      drafts: rest.toSpliced(
        repaired ? drafts.findIndex(({ step }) => step === repaired.step) : rest.length,
        0,
        ...made,
      ),
    };
  }
  const { proposal, step = drafts[0]?.step } = event;
  const edited = drafts.find((each) => each.step === step);
  return {
    ...withStep(task, step, { proposal }),
    drafts: drafts.map((each) => (each === edited ? { ...each, proposal } : each)),
    epoch,
    notice,
  };
}

/** A draft that starts from an earlier one still holds that one's hand edits and repairs. If it changes nothing, it is that one. */
function following(earlier: Proposal, next: Proposal): Proposal {
  const { edited, handEdits, repairedTest = next.repairedTest } = earlier;
  return next.after === earlier.after ? earlier : { ...next, edited, handEdits, repairedTest };
}

export function closed(task: Task, { why, step }: EventOf<"closed">): Partial<Task> {
  return {
    authorization: step === undefined ? undefined : task.authorization,
    drafts: task.drafts.filter((each) => (step === undefined ? task.pace === "all" : each.step !== step)),
    ...(why === "rejected" && withStep(task, step ?? task.drafts[0]?.step, { fate: "rejected" })),
  };
}

const isOurs = (by: Author) => by !== "manual route" && by !== "outside";

export function landed(task: Task, { after, by, path: named }: EventOf<"landed">, at: string): Partial<Task> {
  const { batch, authorization, drafts } = task;
  const open = [authorization ?? [], drafts].flat().find(({ path }) => path === (named ?? path));
  if (!open) return {};
  const { path, origin, step } = open;
  const kind = by === "manual route" ? "writtenByCline" : batch ? "changedInWrite" : "changedInStep";
  return {
    authorization: open === authorization ? undefined : authorization,
    // Half of a move must not be made once the other half is someone else's.
    drafts: drafts.filter((each) => (isOurs(by) ? each.path !== path : each.step !== step)),
    batch: without(batch, path),
    lastBatch: isOurs(by) && (batch?.keep || task.isBatchUnfinished) ? [...task.lastBatch, path] : [],
    ...(isOurs(by)
      ? { ...withStep(task, step, { fate: "applied" }), notice: task.notice }
      : { notice: [{ kind, path }] }),
    ...withWrite(task, path, { ...origin, after, by }, at),
  };
}

function without(batch: Task["batch"], path: string): Task["batch"] {
  const paths = batch?.paths.filter((each) => each !== path) ?? [];
  return paths.length ? { ...batch, paths } : undefined;
}

/** The disk then says what the command wrote. */
export function commandEnded(task: Task, { run }: EventOf<"commandEnded">): Partial<Task> {
  const paths = task.drafts.filter(({ step }) => step === task.generating).map(({ path }) => path);
  const hasPassed = run?.exitCode === 0;
  return {
    ...withStep(task, task.generating, { run }),
    generating: undefined,
    batch: { paths, keep: task.batch?.keep && hasPassed },
    isBatchUnfinished: task.batch?.keep && !hasPassed,
    notice: hasPassed ? undefined : [{ kind: run ? "commandFailed" : "stopped" }],
  };
}

export function landedEarly(task: Task, { path, after }: EventOf<"landedEarly">, at: string): Partial<Task> {
  const { watched } = fileState(task, path);
  if (!watched) return {};
  return {
    notice: [{ kind: "changedEarly", path }],
    ...withWrite(task, path, { ...watched, after, by: "outside" }, at),
  };
}

export function withWrite(task: Task, path: string, write: Write, at: string): Partial<Task> {
  const { before, after, by } = write;
  return {
    changes: [...task.changes, { path, before, after, by, at }],
    ...withFile(task, path, {
      status: isOurs(by) ? "written" : "changed",
      writes: [...fileState(task, path).writes, write],
      undone: undefined,
      stashedWrite: undefined,
      watched: undefined,
    }),
  };
}

export function undone(task: Task, { undo, byHand }: EventOf<"undone">, at: string): Partial<Task> {
  const all = fileState(task, undo.path).writes;
  const [writes, stashedWrite] = [all.slice(0, -undo.writes), byHand ? all.at(-1) : undefined];
  return {
    ...overturned(task, at),
    batch: without(task.batch, undo.path),
    lastBatch: [],
    isBatchUnfinished: false,
    notice: byHand ? [{ kind: "takenBack", path: undo.path }] : task.notice,
    changes: [...task.changes, { path: undo.path, before: undo.from, after: undo.to, by: "undo", at }],
    ...withFile(task, undo.path, {
      status: "todo",
      writes,
      kept: undefined,
      undone: { ...undo, origin: all.at(-undo.writes) },
      stashedWrite,
    }),
  };
}

/** What was accepted is no longer there, so the task is open again. */
function overturned({ acceptance, commit, overturned }: Task, at: string): Partial<Task> | undefined {
  if (!acceptance) return undefined;
  const entry = { at, acceptedAt: acceptance.at, outcome: acceptance.outcome, commit: commit?.sha };
  return { acceptance: undefined, commit: undefined, overturned: [...overturned, entry] };
}

export const withStep = (task: Task, id: string | undefined, fields: Partial<Step>) => ({
  steps: task.steps.map((step) => (step.id === id ? { ...step, ...fields } : step)),
});

export const withFile = (task: Task, path: string, fields: Partial<FileState>) => ({
  files: new Map(task.files).set(path, { ...fileState(task, path), ...fields }),
});
