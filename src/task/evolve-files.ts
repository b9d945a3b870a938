import type { Author, EventOf } from "./events.ts";
import { openWrites } from "./proposals.ts";
import { type FileState, fileState, type Step, type Task, type Write } from "./state.ts";

// How a file goes from a proposal to a write, and back.

/** Saving a hand edit leaves the screen as it is, so a click that the save interrupted still counts. */
export function proposed(task: Task, { proposal, step }: EventOf<"proposed">): Partial<Task> {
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

export function closed(task: Task, { why, step }: EventOf<"closed">): Partial<Task> {
  return {
    authorization: step === undefined ? undefined : task.authorization,
    proposals: task.proposals.filter((each) => (step === undefined ? each.isDraft : each.step !== step)),
    ...(why === "rejected" && withStep(task, step ?? task.proposals[0]?.step, { fate: "rejected" })),
  };
}

const isOurs = (by: Author) => by !== "manual route" && by !== "outside";

export function landed(task: Task, { after, by, path: named }: EventOf<"landed">, at: string): Partial<Task> {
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
export function commandEnded(task: Task, { run }: EventOf<"commandEnded">): Partial<Task> {
  const paths = task.proposals.filter(({ step }) => step === task.generating).map(({ path }) => path);
  return {
    ...withStep(task, task.generating, { run }),
    generating: undefined,
    applying: { paths, keep: task.applying?.keep && run?.exitCode === 0 },
    notice: run?.exitCode === 0 ? undefined : [{ kind: run ? "commandFailed" : "stopped" }],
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
      lifted: undefined,
      watched: undefined,
    }),
  };
}

export function undone(task: Task, { undo, byHand }: EventOf<"undone">, at: string): Partial<Task> {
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

export const withStep = (task: Task, id: string | undefined, fields: Partial<Step>) => ({
  steps: task.steps.map((step) => (step.id === id ? { ...step, ...fields } : step)),
});

export const withFile = (task: Task, path: string, fields: Partial<FileState>) => ({
  files: new Map(task.files).set(path, { ...fileState(task, path), ...fields }),
});
