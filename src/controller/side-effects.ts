import type { TaskEvent } from "../task/events.ts";
import { fileState, isFinished, type Step, taskPaths, underReview } from "../task/state.ts";
import { standingOf } from "../workspace/git/standing.ts";
import { changedSince, type OutsideChange, survey } from "../workspace/git/survey.ts";
import { storedSurvey } from "./disk.ts";
import type { OpenTask } from "./open-task.ts";
import type { Problem } from "./ports.ts";

// What a step did besides its write: other files that changed, and new entries in the Problems view.

/** Notes the whole project once, to compare with later. A failure costs only that comparison. */
export async function takeSurvey(open: OpenTask, { id, path }: Step): Promise<void> {
  const { task, target } = open;
  const untouched = path !== undefined && !fileState(task, path).writes.length;
  const [stored, standing] = await Promise.all([
    task.survey
      ? undefined
      : survey(target, true)
          .then((found) => open.put(JSON.stringify(found)))
          .catch(open.log),
    untouched && standingOf(task.root, path),
  ]);
  const uncommitted = standing === "uncommitted" ? path : undefined;
  if (stored || uncommitted)
    await open.later(() => open.note([{ type: "surveyed", step: id, survey: stored, uncommitted }]));
}

/** What has changed since the task's first step, and is not the task's to write. */
export async function outsideChanges(open: OpenTask): Promise<OutsideChange[]> {
  const { task, disk } = open;
  if (!task.survey || isFinished(task)) return [];
  // Cline's own extension can also reach an ignored file, or one whose turn it is not.
  const isManual = task.steps.some(({ route }) => route === "manual");
  const isOutOfTurn = (path: string) => {
    const { status, kept, watched } = fileState(task, path);
    const now = disk.files.get(path);
    return (
      isManual && (status === "skipped" || (status === "kept" && now !== kept) || (watched && now !== watched.before))
    );
  };
  const own = new Set([...task.changes.map(({ path }) => path), ...taskPaths(task)]);
  const changes = await storedSurvey(open, task.survey)
    .then((first) => changedSince(open.target, first, isManual))
    .catch(open.log);
  return changes?.filter(({ path }) => !own.has(path) || isOutOfTurn(path)) ?? [];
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
