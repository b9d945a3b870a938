import { messageOf } from "../errors.ts";
import type { Basis, Hash } from "../task/events.ts";
import { surveysInUse } from "../task/progress.ts";
import { type Disk, fileState, hashesOn, originOf, taskPaths, UNREADABLE } from "../task/state.ts";
import { fateOf } from "../text/overlay.ts";
import { snapshot } from "../workspace/files/snapshot.ts";
import { standingOf } from "../workspace/git/standing.ts";
import { changedSince, type Survey, survey, surveySchema } from "../workspace/git/survey.ts";
import type { OpenTask } from "./open-task.ts";

// What a task needs to know about the project besides its own files' hashes.

/** The project as it is now, for a result to be about. If that cannot be noted, the result is stale from the start. */
export async function basisOf(open: OpenTask): Promise<Basis> {
  const hashes = hashesOn(open.task, open.disk);
  try {
    return { hashes, survey: await open.put(JSON.stringify(await survey(open.target))) };
  } catch (error) {
    open.ports.log(`The project could not be surveyed: ${messageOf(error)}`);
    return { hashes, survey: "" };
  }
}

export async function storedSurvey(open: OpenTask, hash: string): Promise<Survey> {
  return surveySchema.parse(JSON.parse(new TextDecoder().decode((await open.bytes(hash)) ?? undefined)));
}

/** A task that is over is not followed any further. */
export async function driftOf(open: OpenTask): Promise<Disk["drift"]> {
  const { task } = open;
  if (task.commit || task.abandoned) return task.acceptance?.drift ?? {};
  const own = new Set(taskPaths(task));
  const drift: Disk["drift"] = {};
  for (const hash of surveysInUse(task)) {
    try {
      const changes = await changedSince(open.target, await storedSurvey(open, hash));
      drift[hash] = changes.map(({ path }) => path).filter((path) => !own.has(path));
    } catch (error) {
      open.ports.log(`A result could not be set against the project: ${messageOf(error)}`);
    }
  }
  return drift;
}

/**
 * Whether a file has lost its change. A hand edit leaves it in place, and a checkout or a stash does not. Until the file
 * is kept, taking back a part of the change is such an edit too.
 */
export async function isGone(open: OpenTask, path: string, changed: Hash, now: Hash): Promise<boolean> {
  const origin = originOf(open.task, path);
  if (!origin || now === UNREADABLE) return false;
  if (now === origin.before || now === null || changed === null) return true;
  try {
    const { bytes } = await snapshot(open.task.root, path);
    const [before, after] = [
      await open.text(origin.before, origin.encoding),
      await open.text(changed, origin.encoding),
    ];
    const fate = await fateOf(before, after, bytes ? await open.target.codec.decode(bytes, origin.encoding) : "");
    if (fate === "in place") return false;
    const isKept = fileState(open.task, path).status === "kept";
    return (isKept && fate === "reverted") || (await standingOf(open.task.root, path)) === "committed";
  } catch {
    return true;
  }
}
