import { draftFor, failedCommand } from "./drafts.ts";
import type { EventOf } from "./events.ts";
import { waitingFor, withDrafts } from "./evolve-drafts.ts";
import { openWrite } from "./jobs.ts";
import { notices } from "./notice.ts";
import { type FileState, fileState, type Task, type Write } from "./state.ts";
import type { Author } from "./values.ts";

// How a file goes from a draft to a write, and back.

const isOurs = (by: Author) => by !== "manual route" && by !== "outside";

export function landed(task: Task, { path, after, by, job }: EventOf<"landed">, at: string): Partial<Task> {
  const { batch } = task;
  const [step, draft] = [openWrite(task, path), draftFor(task, path)];
  const { origin } = step ?? draft ?? {};
  if (!origin) return {};
  const mends = failedCommand(task) !== undefined && by !== "command" && fileState(task, path).writes.length > 0;
  const written = {
    batch: without(batch, path),
    ...withWrite(task, path, { ...origin, after, by, ...(mends && isOurs(by) && { mends }) }, at),
  };
  if (isOurs(by)) {
    const lastBatch = batch?.keep || task.isBatchUnfinished ? [...task.lastBatch, path] : [];
    const applied = withDrafts(task, (each) => each === draft, { status: "applied" });
    return { ...written, ...applied, lastBatch, notice: task.notice };
  }
  const say = notices[by === "manual route" ? "writtenByCline" : batch ? "changedInWrite" : "changedInStep"];
  return {
    ...written,
    // Half of a move must not be made once the other half is someone else's.
    ...(!step && draft && withDrafts(task, waitingFor(draft.step), { status: "set aside" })),
    lastBatch: [],
    notice: [{ text: say(path), job }],
  };
}

function without(batch: Task["batch"], path: string): Task["batch"] {
  const paths = batch?.paths.filter((each) => each !== path) ?? [];
  return paths.length ? { ...batch, paths } : undefined;
}

/** Once the job has ended, the disk says what the command wrote. The batch counts as unfinished until it has passed. */
export function commandStarted(task: Task, { job, step, keep }: EventOf<"commandStarted">): Partial<Task> {
  const paths = task.drafts.filter(waitingFor(step)).map(({ path }) => path);
  return {
    ...withDrafts(task, waitingFor(step), { run: undefined }),
    batch: { paths, keep, job },
    isBatchUnfinished: keep,
  };
}

export function commandRan(task: Task, { job, step, run }: EventOf<"commandRan">): Partial<Task> {
  return {
    ...withDrafts(task, waitingFor(step), { run }),
    ...(run.exitCode === 0 ? { isBatchUnfinished: false } : { notice: [{ text: notices.commandFailed, job }] }),
  };
}

export function landedEarly(task: Task, { path, after }: EventOf<"landedEarly">, at: string): Partial<Task> {
  const { watched } = fileState(task, path);
  if (!watched) return {};
  return {
    notice: [{ text: notices.changedEarly(path) }],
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
    notice: byHand ? [{ text: notices.takenBack(undo.path) }] : task.notice,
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

export const withFile = (task: Task, path: string, fields: Partial<FileState>) => ({
  files: new Map(task.files).set(path, { ...fileState(task, path), ...fields }),
});
