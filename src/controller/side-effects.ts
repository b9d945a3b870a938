import { messageOf } from "../errors.ts";
import type { TaskEvent } from "../task/events.ts";
import { isImplemented } from "../task/progress.ts";
import { fileState, isFinished, type Step, taskPaths, underReview } from "../task/state.ts";
import { isUncommitted } from "../workspace/git.ts";
import { changedSince, type Survey, survey, surveySchema } from "../workspace/survey.ts";
import type { OutsideChange } from "./live.ts";
import type { OpenTask } from "./open-task.ts";
import type { Problem } from "./ports.ts";

// What a step did besides its write: other files that changed, and new entries in the Problems view.

/** Notes the state of the whole project, to compare with later. A failure costs only that comparison. */
export async function takeSurvey(open: OpenTask, { id, path }: Step): Promise<void> {
  try {
    const untouched = path !== undefined && !fileState(open.task, path).writes.length;
    const [found, dirty] = await Promise.all([survey(open.target), untouched && isUncommitted(open.task.root, path)]);
    const stored = await open.put(JSON.stringify(found));
    await open.later(() =>
      open.record([{ type: "surveyed", step: id, survey: stored, uncommitted: dirty ? path : undefined }]),
    );
  } catch (error) {
    open.ports.log(`Changes outside the contract cannot be followed: ${messageOf(error)}`);
  }
}

export async function storedSurvey(open: OpenTask, hash: string): Promise<Survey> {
  return surveySchema.parse(JSON.parse(new TextDecoder().decode((await open.bytes(hash)) ?? undefined)));
}

/** During a step and its review, what changed beside that step. Otherwise, what changed beside the whole task. */
export async function outsideChanges(open: OpenTask): Promise<OutsideChange[]> {
  const { task } = open;
  if (!task.surveys || isFinished(task)) return [];
  const own = task.authorization?.path ?? underReview(task);
  const ofStep = own !== undefined || (task.steps.at(-1)?.route === "manual" && !isImplemented(task));
  const since = ofStep ? task.surveys.last : task.surveys.first;
  const ours = task.changes.map((change) => change.path);
  const expected = new Set(own === undefined ? [...ours, ...(ofStep ? [] : taskPaths(task))] : [own]);
  // Until a step has its own survey, the last one would blame it for the step before.
  if (own !== undefined && task.surveys.step !== task.steps.findLast((step) => step.path === own)?.id) return [];
  try {
    const changes = await changedSince(open.target, await storedSurvey(open, since));
    return changes.filter(({ path }) => !expected.has(path)).map((change) => ({ ...change, survey: since }));
  } catch (error) {
    open.ports.log(`Changes outside the contract cannot be followed: ${messageOf(error)}`);
    return [];
  }
}

const scans = new WeakMap<OpenTask, { again: boolean }>();

/** Refreshes `live.outside` in the background, with one scan at a time. */
export function scanOutside(open: OpenTask): void {
  const running = scans.get(open);
  if (running) running.again = true;
  if (running) return;
  const scan = { again: false };
  scans.set(open, scan);
  void outsideChanges(open).then((changes) => {
    scans.delete(open);
    open.live.outside = changes;
    open.loop.publish();
    if (scan.again) scanOutside(open);
  });
}

/** A problem that only moved to another line is not new. */
export function findNewProblems(open: OpenTask): void {
  const key = ({ path, severity, message }: Problem) => `${path}\0${severity}\0${message}`;
  const before = open.problemsBefore && Map.groupBy(open.problemsBefore, key);
  const now = before && underReview(open.task) !== undefined ? open.ports.editor.problems(open.task.root) : [];
  open.live.problems = now.filter((problem) => !before?.get(key(problem))?.pop());
}

/** Hands the new problems of the file under review to its next attempt. */
export function problemNotes({ task, live }: OpenTask, path: string): TaskEvent[] {
  if (path !== underReview(task) || !live.problems.length) return [];
  const lines = live.problems.slice(0, 30).map((p) => `${p.path}:${p.line}: ${p.severity}: ${p.message}`);
  return [
    { type: "noted", path, feedback: { text: `An earlier attempt caused these problems:\n${lines.join("\n")}` } },
  ];
}
