import { join } from "node:path";
import type { Log } from "../errors.ts";
import type { Contents } from "../store/contents.ts";
import { hasDiff, isOutdated, waitingDrafts } from "../task/drafts.ts";
import { surveysInUse } from "../task/progress.ts";
import {
  changedContent,
  type Disk,
  fileState,
  hashesOn,
  originOf,
  type Task,
  taskPaths,
  UNREADABLE,
} from "../task/state.ts";
import type { Basis, Hash } from "../task/values.ts";
import { fateOf } from "../text/fate.ts";
import { fingerprints, snapshot } from "../workspace/files/snapshot.ts";
import { changedSince } from "../workspace/git/changes.ts";
import { standingOf } from "../workspace/git/standing.ts";
import { type Survey, survey, surveySchema } from "../workspace/git/survey.ts";
import type { Target } from "../workspace/target.ts";

/** A task with its project and its stored contents. Nothing here can change the task or a project file. */
export interface ReadOnlyTask {
  readonly task: Task;
  readonly disk: Disk;
  readonly target: Target;
  readonly contents: Contents;
}

/** The task's own files. `wasGone` remembers the verdicts, each of which costs a diff and a call of git. */
export async function readFiles(open: ReadOnlyTask, wasGone: Map<string, boolean>): Promise<Omit<Disk, "drift">> {
  const { task } = open;
  const files = await fingerprints(task.root, taskPaths(task));
  const gone: string[] = [];
  for (const [path, now] of files) {
    const changed = changedContent(task, path);
    if (changed === undefined || now === changed) continue;
    const key = `${path}\0${fileState(task, path).status}\0${changed}\0${now}`;
    if (!wasGone.has(key)) wasGone.set(key, await isGone(open, path, changed, now).catch(() => true));
    if (wasGone.get(key)) gone.push(path);
  }
  return { files, gone };
}

/**
 * Whether a file has lost its change. A hand edit leaves it in place, and a checkout or a stash does not. Until the file
 * is kept, taking back a part of the change is such an edit too.
 */
async function isGone({ task, target, contents }: ReadOnlyTask, path: string, changed: Hash, now: Hash) {
  const origin = originOf(task, path);
  if (!origin || now === UNREADABLE) return false;
  if (now === origin.before || now === null || changed === null) return true;
  const { bytes } = await snapshot(task.root, path);
  const fate = fateOf(
    await contents.text(origin.before, origin.encoding),
    await contents.text(changed, origin.encoding),
    bytes ? await target.codec.decode(bytes, origin.encoding) : "",
  );
  if (fate === "in place") return false;
  const isKept = fileState(task, path).status === "kept";
  return (isKept && fate === "reverted") || (await standingOf(task.root, path)) === "committed";
}

/** Stores what a file holds now. What is no readable file has no content to store, and keeps its fingerprint. */
export async function storeFile({ task, disk, contents }: ReadOnlyTask, path: string): Promise<Hash> {
  const now = await snapshot(task.root, path).catch(() => undefined);
  if (now?.bytes) await contents.put(now.bytes);
  return now ? now.hash : (disk.files.get(path) ?? null);
}

/** The project as it is now, for a result to be about. If that cannot be noted, the result is stale from the start. */
export async function basisOf(open: ReadOnlyTask, log: Log): Promise<Basis> {
  return { hashes: hashesOn(open.task, open.disk), survey: (await storeSurvey(open).catch(log)) ?? "" };
}

export const storeSurvey = async ({ target, contents }: ReadOnlyTask, withIgnored = false) =>
  contents.put(JSON.stringify(await survey(target, withIgnored)));

export const storedSurvey = async (contents: Contents, hash: string): Promise<Survey> =>
  surveySchema.parse(JSON.parse(await contents.text(hash)));

/** A task that is over is not followed any further. */
export async function driftOf({ task, target, contents }: ReadOnlyTask, log: Log): Promise<Disk["drift"]> {
  if (task.commit || task.abandoned) return task.acceptance?.drift ?? {};
  const drift: Disk["drift"] = {};
  for (const hash of surveysInUse(task)) {
    const results = [...task.evidence, task.review, task.trials.at(-1)].filter((basis) => basis?.survey === hash);
    const besides = taskPaths(task).filter((path) => results.every((basis) => basis && path in basis.hashes));
    const changes = await storedSurvey(contents, hash)
      .then((earlier) => changedSince(target, earlier, { besides }))
      .catch(log);
    if (changes) drift[hash] = changes.map(({ path }) => path);
  }
  return drift;
}

/** The project as the model sees it: with the drafts in place, and the files that the developer chose for it. */
export function asModelSees({ task, disk, target, contents }: ReadOnlyTask): ReadOnlyTask {
  const waiting = waitingDrafts(task);
  const drafts = waiting
    .filter((draft) => hasDiff(draft) && !isOutdated(disk, draft))
    .map(({ path, proposal: { preview, after } }) => ({ path, after: preview ?? after }))
    .map(({ path, after }) => [path, after === null ? null : join(contents.folder, after)] as const);
  const chosen = task.revisions.flatMap((revision) => revision.chosen ?? []);
  const movedFrom = new Map(waiting.flatMap(({ path, origin }) => (origin.from ? [[path, origin.from.path]] : [])));
  return { task, disk, contents, target: { ...target, drafts: new Map(drafts), movedFrom, chosen } };
}
