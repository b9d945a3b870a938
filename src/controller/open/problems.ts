import { isFinished, type Task, taskPaths, writtenPaths } from "../../task/state.ts";
import type { Live, ProblemsBefore } from "../live.ts";
import type { Editor, Problem } from "../ports.ts";
import { jsonProblem } from "./json-problem.ts";

// Which entries of the Problems view a task has brought. Most language servers look only at files that are open.

/** Call it before each write. */
export function noteProblems(task: Task, live: Live, editor: Editor): void {
  live.problemsBefore ??= { old: editor.problems(task.root), listed: new Set(), inTabs: [], notJson: new Set() };
  const before = live.problemsBefore;
  before.inTabs = editor.openFiles(task.root).flatMap(({ path, hasTab }) => (hasTab ? path : []));
  const written = writtenPaths(task);
  for (const path of taskPaths(task))
    if (!written.includes(path) && jsonProblem(task.root, path)) before.notJson.add(path);
}

/** A problem that only moved to another line is not new, and nor is one that came to light when its file was opened. */
export function newProblems(task: Task, { problemsBefore: before }: Live, editor: Editor): Problem[] {
  const written = writtenPaths(task);
  if (!before || !written.length || isFinished(task)) return [];
  const reported = editor.problems(task.root);
  const openedSince = new Set(editor.openFiles(task.root).map(({ path }) => path));
  for (const path of [...before.inTabs, ...written]) openedSince.delete(path);

  const fresh: Problem[] = [];
  for (const problem of unknownAmong(reported, before)) {
    const isOld = openedSince.has(problem.path) && !before.listed.has(keyOf(problem));
    (isOld ? before.old : fresh).push(problem);
  }
  for (const problem of fresh) before.listed.add(keyOf(problem));

  const hasError = (path: string) => reported.some((each) => each.path === path && each.severity === "error");
  const unchecked = written.filter((path) => !before.notJson.has(path) && !hasError(path));
  return [...fresh, ...unchecked.flatMap((path) => jsonProblem(task.root, path) ?? [])];
}

function unknownAmong(problems: Problem[], { old }: ProblemsBefore): Problem[] {
  const known = Map.groupBy(old, keyOf);
  return problems.filter((problem) => !known.get(keyOf(problem))?.pop());
}

const keyOf = ({ path, severity, message }: Problem) => `${path}\0${severity}\0${message}`;
